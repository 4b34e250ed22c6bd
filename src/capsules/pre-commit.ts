import { basename, join, resolve } from "node:path";
import type { Change } from "../engine/changes.ts";
import { blockEditor } from "../formats/blocks.ts";
import { assetPath } from "../system/assets.ts";
import { fileState, liveDisk } from "../system/disk.ts";
import { askGit } from "../system/git.ts";
import { isInside, toPosix } from "../system/paths.ts";
import type { Env } from "../system/programs.ts";
import { inFile } from "../system/read.ts";
import { shQuoted } from "../system/shell.ts";

const EARLIER = "pre-commit.before-tackroom";
const SHELL = /^#! ?\S*\/(env +)?(ba|da|z|k)?sh\b.*\n/;

export interface HookPlan {
  readonly state: "installed" | "added" | "chained" | "present" | "skipped";
  readonly note: string;
  readonly changes: readonly Change[];
}

/** Makes the folder a repository where it is in none. */
export function ensureRepository(folder: string, env: Env): void {
  if (askGit(folder, env, ["rev-parse", "--git-dir"]) === undefined) askGit(folder, env, ["init", "--quiet"]);
}

/** Plans the hook that checks each commit. */
export function planHook(folder: string, env: Env): HookPlan {
  const ask = (...args: string[]): string | undefined => askGit(folder, env, ["rev-parse", ...args]);
  const [hooks, common, top] = [ask("--git-path", "hooks"), ask("--git-common-dir"), ask("--show-toplevel")].map(
    (path) => path && liveDisk.realPath(resolve(folder, path)),
  );
  const prefix = ask("--show-prefix");
  const skipped = (why: string): HookPlan => ({
    state: "skipped",
    note: `No pre-commit hook was installed, as ${why}. Run \`tackroom capsule index --check\` before each commit.`,
    changes: [],
  });
  if (!hooks || !common || !top || prefix === undefined) return skipped("git could not be run here");
  if (!isInside(common, hooks) && !isInside(top, hooks))
    return skipped("core.hooksPath is shared with other repositories");
  if (/\p{Cc}/u.test(prefix)) return skipped("the folder's name holds a control character");

  const path = join(hooks, "pre-commit");
  const before = liveDisk.state(path);
  const id = `capsules ./${prefix}`;
  const script = checkScript(`./${prefix}`, isInside(common, hooks));
  const editor = blockEditor("hash");
  const withBlock = (text: string): string =>
    inFile(path, "invalid_hook", () => editor.set({ text, marks: [] }, [id], script).text);
  const write = (text: string, mode = 0o755): Change => ({ path, before, after: fileState(text, mode), care: "flush" });
  if (before === undefined)
    return {
      state: "installed",
      note: "A pre-commit hook checks each commit.",
      changes: [write(withBlock("#!/bin/sh\n"))],
    };

  const text = before.kind === "file" ? before.bytes.toString() : "";
  const runs = before.kind === "file" && ((before.mode & 0o100) !== 0 || process.platform === "win32");
  const shebang = runs && Buffer.from(text).equals(before.bytes) ? SHELL.exec(text)?.[0] : undefined;
  if (before.kind === "file" && shebang !== undefined) {
    const known = text.includes(`tackroom:begin ${id}\n`);
    // First, as the hook's own lines may end in `exit` or `exec`.
    const result = known ? withBlock(text) : shebang + withBlock("") + text.slice(shebang.length);
    const changes = result === text ? [] : [write(result, before.mode)];
    if (known) return { state: "present", note: "The pre-commit hook checks each commit.", changes };
    return { state: "added", note: "Your pre-commit hook now checks the registry first.", changes };
  }
  const earlier = join(hooks, EARLIER);
  if (liveDisk.kind(earlier)) return skipped(`${basename(path)} is no shell script, and ${EARLIER} is taken`);
  const chain = `\nearlier="$(dirname "$0")/${EARLIER}"\nif [ -x "$earlier" ]; then exec "$earlier" "$@"; fi\n`;
  return {
    state: "chained",
    note: `The pre-commit hook checks the registry, then runs your own, which is now ${EARLIER}.`,
    changes: [{ path: earlier, before: undefined, after: before }, write(withBlock("#!/bin/sh\n") + chain)],
  };
}

/** An editor's git often has another PATH, so a hook that stays on this machine also knows where tackroom was. */
function checkScript(registry: string, isPrivate: boolean): string {
  const check = `capsule index --check --staged --registry ${shQuoted(registry)} || exit 1`;
  const [node, cli] = [process.execPath, assetPath("dist/cli.cjs")].map((path) => shQuoted(toPosix(path)));
  return [
    `if [ ! -d ${shQuoted(`${registry}capsules`)} ]; then`,
    "  : # This branch has no registry.",
    "elif command -v tackroom >/dev/null 2>&1; then",
    `  tackroom ${check}`,
    ...(isPrivate ? [`elif [ -f ${cli} ]; then`, `  ${node} ${cli} ${check}`] : []),
    "else",
    `  echo "tackroom is not on PATH, so the registry cannot be checked." >&2; exit 1`,
    "fi",
  ].join("\n");
}
