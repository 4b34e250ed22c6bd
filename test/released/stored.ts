import { createHash } from "node:crypto";
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { link, snapshot, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";

/** Lays a fixture of test/fixtures/formats/ over a sandbox, and fills in the placeholders that its README lists. */
export function stored(name, box = sandbox()) {
  const fixture = join(ROOT, "test/fixtures/formats", name);
  const placed = (text) => {
    if (/@(top|uid)@/.test(text)) needs("Unix paths");
    return text.replaceAll("@top@", box.top).replaceAll("@uid@", process.getuid?.());
  };
  const list = join(fixture, "hashes.json");
  const hashes = (existsSync(list) ? JSON.parse(readFileSync(list, "utf8")) : []).map((text) =>
    createHash("sha256").update(placed(text)).digest("hex"),
  );
  const filled = (text) =>
    placed(text).replace(/@(hash|short)(\d+)@/g, (_whole, form, at) => hashes[at].slice(0, form === "hash" ? 32 : 8));
  const copy = (place) => {
    const path = join(fixture, place);
    const stat = lstatSync(path);
    const target = filled(place).replaceAll("dot-git", ".git");
    if (stat.isDirectory()) for (const inner of readdirSync(path)) copy(join(place, inner));
    else if (stat.isSymbolicLink()) write(box.top, { [target]: link(filled(readlinkSync(path))) });
    else if (path !== list) {
      write(box.top, { [target]: filled(readFileSync(path, "utf8")) });
      chmodSync(join(box.top, target), stat.mode & 0o100 ? 0o755 : 0o644);
    }
  };
  copy("");
  return box;
}

/** The text of each file and link below a folder, but for the paths that `except` matches. */
export function filesIn(folder, except = /^$/) {
  const tree = snapshot(folder, (path) => readFileSync(path, "utf8"));
  return Object.fromEntries(Object.entries(tree).filter(([path, text]) => text !== "folder" && !except.test(path)));
}
