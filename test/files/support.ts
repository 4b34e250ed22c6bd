import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { write } from "../support/files.ts";

export const HOOK = '[hooks.guard]\nevent = "PreToolUse"\ncommand = "exit 0"\nfail-closed = true\n';
export const server = (name, command = name) => `[mcp.${name}]\ncommand = "${command}"\n`;

/** All that git would commit now, as one text. */
export function staged(box, folder = box.project) {
  const git = box.gitIn(folder);
  git("add", "--all");
  return git("diff", "--cached", "--text", git("hash-object", "-t", "tree", "/dev/null"));
}

/** A clone with a home of its own, and the options that run a command in it. */
export function cloneOf(box, from, settings = [], name = "clone") {
  const folder = join(box.top, name);
  box.gitIn(box.top)("clone", "--quiet", ...settings.flatMap((each) => ["--config", each]), from, folder);
  const home = write(join(box.top, `${name}-home`), {});
  return { folder, home, git: box.gitIn(folder), at: { cwd: folder, env: { HOME: home } } };
}

export function trashOf({ home }) {
  const trash = join(home, ".local/state/tackroom/trash");
  const files = readdirSync(trash, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return files.map((each) => readFileSync(join(each.parentPath, each.name), "utf8")).join("\n");
}
