import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, sep } from "node:path";
import { IS_WINDOWS, needs } from "./machine.ts";

export const skill = (name, body = "Do it.") => `---\nname: ${name}\ndescription: About ${name}.\n---\n${body}\n`;
export const prose = (body = "Do it.") => `---\ndescription: Some help.\n---\n${body}\n`;
export const link = (target) => ({ link: target });

export function makeLink(target, path) {
  needs("links");
  symlinkSync(target, path);
}

/** Text and bytes are written as they are, `link()` makes a link, null removes, and any other value becomes JSON. */
export function write(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    rmSync(path, { force: true, recursive: true });
    if (content === null) continue;
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content.link === "string") makeLink(content.link, path);
    else
      writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
    if (typeof content === "string" && content.startsWith("#!")) chmodSync(path, 0o755);
  }
  return folder;
}

/** Writes a Node script that starts by its name. On Windows it gets a batch file beside it, as npm gives it. */
export function program(folder, name, source) {
  const batch = IS_WINDOWS && { [`${name}.cmd`]: `@node "%~dp0${name}" %*\r\n` };
  return write(folder, { [name]: `#!/usr/bin/env node\n${source}`, ...batch });
}

/** Every folder, link and file with its mode and bytes, by path. `.git` is left out. Windows has no modes. */
export function snapshot(
  folder,
  describe = (path, stat) => `${IS_WINDOWS ? 644 : (stat.mode & 0o777).toString(8)} ${readFileSync(path, "latin1")}`,
) {
  const tree = {};
  const visit = (inner) => {
    for (const name of readdirSync(join(folder, inner))) {
      if (name === ".git") continue;
      const place = inner ? `${inner}/${name}` : name;
      const path = join(folder, place);
      const stat = lstatSync(path);
      tree[place] = stat.isDirectory()
        ? "folder"
        : stat.isSymbolicLink()
          ? `-> ${readlinkSync(path).replaceAll(sep, "/")}`
          : describe(path, stat);
      if (stat.isDirectory()) visit(place);
    }
  };
  visit("");
  return tree;
}

/** Differs once a file is written, even with the same bytes. */
export const stamps = (folder) => snapshot(folder, (_path, stat) => `${stat.ino} ${stat.ctimeMs}`);
