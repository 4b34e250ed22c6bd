import { execFileSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { ROOT, scratch, untilStopped, withPeak, writeFiles } from "../measure.mjs";
import { text } from "../workload.mjs";

export const many = (length, make) => Array.from({ length }, (_, at) => make(at));
export const config = (more) => [
  "tackroom.toml",
  `harnesses = ["claude", "codex", "opencode", "cursor", "gemini", "copilot"]\n${more}`,
];

/** Entries go among the user's own, which is more work than a new file is. */
export const OWN_FILES = [
  ["AGENTS.md", text("Instructions", 2000)],
  [".mcp.json", '{\n  "mcpServers": {}\n}\n'],
  [".claude/settings.json", '{\n  "model": "opus"\n}\n'],
  [".codex/config.toml", 'model = "gpt-5"\n'],
  [".gitignore", "node_modules\n"],
  [".tackroom/tests/echo.toml", '[[steps]]\nshell = "echo hello"\nexpect = "ran"\n'],
];

/** A new project, with functions that run and measure commands in it. */
export function projectOf(files) {
  const { top, env: bare } = scratch();
  const PATH = [join(top, "bin"), join(ROOT, ".harnesses/bin"), bare.PATH].join(delimiter);
  const env = { ...bare, PATH, TMUX_TMPDIR: top, LANG: "C.UTF-8" };
  writeFiles(env.HOME, [[".gitconfig", "[user]\nname = bench\nemail = bench@example.com\n"]]);
  const cwd = writeFiles(join(top, "project"), files);
  const git = (words) => execFileSync("git", words.split(" "), { cwd, env, stdio: "pipe" });
  return {
    top,
    cwd,
    env,
    git,
    commit: () => ["init", "add --all", "commit -m Change"].forEach(git),
    measure(words) {
      // Without the plan's cache, `status` plans in full.
      const cache = words === "status" ? { XDG_CACHE_HOME: join(top, "no-cache") } : {};
      return { words, ...withPeak(["--yes", ...words.split(" ")], { cwd, env: { ...env, ...cache } }) };
    },
    /** For a command that runs until it is stopped: the time is that of `use`. */
    measureUse: async (words, use) => ({ words, ...(await untilStopped(words.split(" "), { cwd, env }, use)) }),
  };
}
