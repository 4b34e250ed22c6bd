// The `skills` command keeps no sources: its lock says where each installed skill came from, but not at which commit.

import { posix } from "node:path";
import { scan } from "../../engine/scan.ts";
import type { JsonObject } from "../../formats/editor.ts";
import { installKey } from "../../harness/names.ts";
import { SHARED_SKILLS } from "../../kinds/skill/item.ts";
import { githubUrl, isUrl, OWNER_AND_REPO } from "../../sources/address.ts";
import type { ForeignItem, ForeignSetup, Upstream } from "./foreign.ts";
import { type Reader, tableOf, textOf } from "./reader.ts";

const LOCK = "skills-lock.json";

export function readSkillsLock(reader: Reader): ForeignSetup {
  const { scope, disk, known } = reader.site;
  const { found } = scan(scope, disk, [...known.values()], {}, ["skill"]);
  const items = Object.entries(tableOf(reader.document(LOCK).skills)).flatMap(([name, value]) => {
    const copies = found.filter((each) => installKey(each) === installKey({ kind: "skill", name }));
    const copy = copies.find(({ place }) => place.startsWith(`${SHARED_SKILLS}/`)) ?? copies[0];
    const upstream = upstreamOf(name, tableOf(value));
    if (!copy && !upstream)
      return reader.leave(LOCK, "it is not installed, and its source is not git.", `skill/${name}`);
    if (!copy) return [{ kind: "skill", name, place: LOCK, isFetched: true, upstream } as const];
    const remarks = upstream ? [] : ["its source is not git, so it is your own copy now, and gets no updates."];
    const read = (): ForeignItem => ({
      ...reader.prose("skill", copy.name, copy.place),
      isFetched: true,
      upstream,
      remarks,
    });
    return reader.attempt(copy.place, read, `skill/${name}`);
  });
  return { targets: undefined, items, manifests: [LOCK] };
}

function upstreamOf(name: string, entry: JsonObject): Upstream | undefined {
  const [source = "", rev, file] = [entry.sourceUrl ?? entry.source, entry.ref, entry.skillPath].map(textOf);
  const isShort = entry.sourceType === "github" && OWNER_AND_REPO.test(source);
  if (!isShort && !(["github", "gitlab", "git"].includes(String(entry.sourceType)) && isUrl(source))) return undefined;
  const repository = { git: isShort ? githubUrl(source) : source, ...(rev && { rev }) };
  const folder = file === undefined ? "." : posix.dirname(file);
  // Older locks give no path, so the usual folder is tried too.
  const subdirs = folder === "." ? [".", "skills"] : [posix.dirname(folder), folder];
  const sources = subdirs.map((subdir) => ({ ...repository, ...(subdir !== "." && { subdir }) }));
  return { name: folder === "." ? name : posix.basename(folder), sources };
}
