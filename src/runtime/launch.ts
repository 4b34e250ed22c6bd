import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { splitReferences } from "../formats/references.ts";
import type { LaunchSpec } from "../model/launch-spec.ts";
import { expandHome } from "../system/paths.ts";

/** Starts the server that the last argument names, on this process's own stdin and stdout. */
export function main(): void {
  const name = process.argv.at(-1);
  const spec = JSON.parse(readFileSync(join(import.meta.dirname, "servers", `${name}.json`), "utf8")) as LaunchSpec;
  const root = spec.plugin && join(import.meta.dirname, spec.plugin);
  const project = spec.root ? join(import.meta.dirname, spec.root) : process.env.CLAUDE_PROJECT_DIR || process.cwd();
  const given: NodeJS.ProcessEnv = {
    ...process.env,
    CLAUDE_PROJECT_DIR: project,
    ...(root && { PLUGIN_ROOT: root, CLAUDE_PLUGIN_ROOT: root }),
  };
  const expand = (text: string): string =>
    splitReferences(text)
      .map((part) => (typeof part === "string" ? part : given[part.variable] || (part.fallback ?? "")))
      .join("");
  const env = { ...given, ...Object.fromEntries(Object.entries(spec.env).map(([key, text]) => [key, expand(text)])) };
  const [command, args] = [expand(spec.command), spec.args.map(expand)];
  const cwd = spec.cwd ? resolve(project, expandHome(expand(spec.cwd), homedir())) : spec.root && project;
  const options = { env, cwd, stdio: "inherit" } as const;
  const { spawn } = process.getBuiltinModule("node:child_process");
  // On Windows, npx and its like are batch files, which only cmd can start.
  const child =
    process.platform === "win32" && !/\.exe$|^node$/i.test(command)
      ? spawn([command, ...args].map(quoteForCmd).join(" "), { ...options, shell: true })
      : spawn(command, args, options);
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  child.on("exit", (code) => process.exit(code ?? 1));
  child.on("error", (error) => {
    const cause = cwd && !existsSync(cwd) ? `there is no folder ${cwd}` : error.message;
    console.error(`tackroom: the server "${name}" could not start: ${cause}`);
    process.exit(1);
  });
}

function quoteForCmd(word: string): string {
  return /^[\w@./\\:=-]+$/.test(word) ? word : `"${word.replaceAll('"', '""').replaceAll("%", '"^%"')}"`;
}

if (require.main === module) main();
