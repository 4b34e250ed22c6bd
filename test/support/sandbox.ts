import { execFileSync, spawn, spawnSync } from "node:child_process";
import { lstatSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { snapshot, write } from "./files.ts";
import { bareEnvironment, IS_WINDOWS } from "./machine.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/cli.cjs");
export const OBSERVED = ["claude", "codex", "gemini", "copilot", "opencode", "pi", "dsh"];
export const ALL = [...OBSERVED, "cursor", "antigravity", "codebuddy", "vscode"];
/** Observed too. They are slow to start, so of the suite on real harnesses they get the conformance and a few more tests. */
export const FURTHER = ["qwen", "droid", "kilo", "cline", "continue"];
/** The options that run a command where no link can be made. */
export const NO_LINKS = { preload: join(ROOT, "test/released/trouble.cjs"), env: { TROUBLE: "no-links" } };
export const harnesses = (...keys) => `harnesses = ${JSON.stringify(keys.flat())}\n`;

/**
 * A scratch home and project, with an environment built from nothing in which git reaches only local folders.
 * It is removed after the test; outside a test, pass `cleanUp: afterAll`.
 */
export function sandbox(files = {}, { cleanUp = onTestFinished, name = "project" } = {}) {
  const top = realpathSync.native(mkdtempSync(join(tmpdir(), "tackroom-test-")));
  cleanUp(() => rmSync(top, { recursive: true, force: true, maxRetries: 3 }));
  const home = write(join(top, "home"), {});
  const project = write(join(top, name), files);
  const env = bareEnvironment(home, write(join(top, "tmp"), {}));
  const command = (words, { cwd = project, env: more = {}, preload = undefined } = {}) => [
    process.execPath,
    [...(preload ? ["--require", preload] : []), CLI, ...(typeof words === "string" ? words.split(" ") : words)],
    { cwd, env: { ...env, ...more, ...(IS_WINDOWS && "HOME" in more && { USERPROFILE: more.HOME }) } },
  ];
  const result = (code, stdout, stderr) => ({ code, stdout, stderr, text: stdout + stderr });

  /** Runs the built command. `words` is a list, or text that is split at spaces. */
  const run = (words, options = {}) => {
    const [program, args, settings] = command(words, options);
    const { status, stdout, stderr } = spawnSync(program, args, {
      ...settings,
      input: options.input,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    return result(status, stdout, stderr);
  };
  const gitIn =
    (cwd) =>
    (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd,
        env,
        encoding: "utf8",
        stdio: "pipe",
      }).trim();
  /** Makes a folder a repository, with all that is in it committed. */
  const repoAt = (folder) => {
    const git = gitIn(folder);
    const commit = (changes = {}) => {
      write(folder, changes);
      git("add", "--all");
      git("commit", "--quiet", "--allow-empty", "--message", "change");
      return git("rev-parse", "HEAD");
    };
    git("init", "--quiet", "--initial-branch=main");
    return { folder, url: pathToFileURL(folder).href, git, commit, first: commit() };
  };

  return {
    top,
    home,
    project,
    env,
    run,
    /** Like `run`, and throws unless the command exits 0. */
    ok(words, options = {}) {
      const outcome = run(words, options);
      if (outcome.code !== 0) throw new Error(`tackroom ${words} exited ${outcome.code}:\n${outcome.text}`);
      return outcome;
    },
    /** The command's `--json` object, with its exit code as `code`. */
    json(words, options = {}) {
      const { code, stdout } = run([...(typeof words === "string" ? words.split(" ") : words), "--json"], options);
      return { ...JSON.parse(stdout), code };
    },
    /** Starts the command without waiting for it. */
    start(words, options = {}) {
      const child = spawn(...command(words, options));
      const output = { stdout: "", stderr: "" };
      for (const stream of ["stdout", "stderr"]) {
        child[stream].on("data", (chunk) => {
          output[stream] += chunk;
        });
      }
      const ended = new Promise((settle) =>
        child.on("close", (code) => settle(result(code, output.stdout, output.stderr))),
      );
      return { child, output, ended };
    },
    /** What a server prints when it is started from its entry in a harness's config. */
    server: ({ command: program, args }, more = {}) =>
      execFileSync(program, args, { cwd: project, env: { ...env, ...more }, encoding: "utf8" }),
    write: (changes) => write(project, changes),
    read: (path) => readFileSync(join(project, path), "utf8"),
    has: (path) => lstatSync(join(project, path), { throwIfNoEntry: false }) !== undefined,
    tree: () => snapshot(project),
    gitIn,
    initGit: () => repoAt(project),
    repo: (contents, folder = "catalog") => repoAt(write(join(top, folder), contents)),
  };
}
