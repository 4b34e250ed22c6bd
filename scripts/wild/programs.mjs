// Runs git and the built command, with a scratch home and an environment built from nothing.
import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

const GIT_SETTINGS = [
  // A repository's own config can name programs for these two, and for filters, which only our own copies meet.
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "user.name=wild",
  "user.email=wild@example.com",
].flatMap((setting) => ["-c", setting]);

export function programsFor({ cli, path, cache, timeout, signal }, folder) {
  const [home, temp] = [join(folder, "home"), join(folder, "tmp")];
  for (const each of [home, temp]) mkdirSync(each, { recursive: true });
  const env = {
    PATH: path,
    HOME: home,
    TMPDIR: temp,
    XDG_CACHE_HOME: cache,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ALLOW_PROTOCOL: "file",
    GIT_OPTIONAL_LOCKS: "0",
  };
  // Only against a hang: `prove` starts a harness more than once, and stops each run by itself.
  const limitMs = Math.max(600, 4 * timeout) * 1000;
  // Never synchronous, as the stub server answers from this process.
  const run = (program, args, cwd) =>
    new Promise((resolve) => {
      const options = { cwd, env, signal, timeout: limitMs, maxBuffer: 1 << 30 };
      execFile(program, args, options, (error, stdout, stderr) => resolve({ error, stdout, stderr })).stdin.end();
    });
  const failure = (what, { error, stderr }) => new Error(`${what} failed: ${stderr.trim() || error?.message}`);

  return {
    async git(cwd, ...args) {
      const result = await run("git", [...GIT_SETTINGS, ...args], cwd);
      if (result.error) throw failure(`git ${args[0]}`, result);
      return result.stdout;
    },
    /** The command's JSON. Exit 1 means findings, which are measured; any other failure throws. */
    async tackroom(cwd, ...args) {
      const result = await run(process.execPath, [cli, ...args, "--json"], cwd);
      if (!result.stdout.startsWith("{")) throw failure(`tackroom ${args[0]}`, result);
      const answer = JSON.parse(result.stdout);
      if (result.error && result.error.code !== 1)
        throw failure(`tackroom ${args[0]}`, { ...result, stderr: answer.error?.message ?? result.stderr });
      return answer;
    },
  };
}
