// The tools join their sources into files such as CLAUDE.md. What a person wrote there is what remains without them.

import { posix } from "node:path";
import type { EditSet } from "../../engine/edits.ts";
import { parseFrontmatter } from "../../formats/frontmatter.ts";
import type { Found } from "../../kinds/shared/found.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import type { Notice } from "../../model/notice.ts";
import type { Place } from "../../model/paths.ts";
import { factsOf } from "../../render/facts.ts";
import { trimLines } from "../../render/prose.ts";
import { fileState } from "../../system/disk.ts";
import type { ForeignItem, ForeignSetup } from "./foreign.ts";
import type { Reader } from "./reader.ts";

/** Blank lines part paragraphs, except in fenced code. */
function paragraphsOf(text: string): string[] {
  return text.match(/(?:^[ \t]*(```|~~~)[\s\S]*?^[ \t]*\1.*\n?|^.*\S.*\n?)+/gm)?.map((each) => each.trimEnd()) ?? [];
}

const linesOf = (text: string): string[] => text.split("\n").flatMap((line) => line.trim() || []);

/** What a file has beside the sources' texts; undefined where the tool did not generate it. */
function remainderOf(text: string, sources: readonly string[], boilerplate: readonly RegExp[]): string | undefined {
  const bare = boilerplate.reduce((each, pattern) => each.replace(pattern, ""), text);
  if (bare !== text && bare.trim() === "") return "";
  const here = new Set(linesOf(bare));
  const joined = sources
    .map(linesOf)
    .filter((lines) => lines.filter((line) => here.has(line)).length * 2 >= lines.length);
  const known = new Set(joined.flat());
  if (known.size === 0) return undefined;
  // A source that is there whole is cut out, so that a line which was added right after it stays alone.
  const whole = sources
    .map(trimLines)
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
  const rest = whole.reduce(
    (each, source) => each.replace(`\n${source}\n`, "\n\n"),
    `\n${parseFrontmatter(bare).body}\n`,
  );
  const paragraphs = paragraphsOf(rest);
  const isOwn = (paragraph = ""): boolean => linesOf(paragraph).some((line) => !known.has(line));
  // One changed point of a list is no reason to say the others twice.
  const withoutKnownPoints = (paragraph: string): string =>
    /```|~~~/.test(paragraph)
      ? paragraph
      : paragraph.replace(/^[-*] .*(\n(?! )|$(?!\n))/gm, (point) => (known.has(point.trim()) ? "" : point)).trimEnd();
  return paragraphs
    .filter((each, index) => isOwn(each) || (/^#+ .*$/.test(each) && isOwn(paragraphs[index + 1])))
    .map(withoutKnownPoints)
    .join("\n\n");
}

/** Writes each AGENTS.md from its sources, and takes the sources' text out of the other files. Gives the places that it changed. */
export function moveInstructions(
  edits: EditSet,
  reader: Reader,
  { boilerplate = [], folders = [], packages = [] }: ForeignSetup,
  items: readonly ForeignItem[],
  held: readonly Found[],
): { places: Place[]; notices: Notice[] } {
  const { scope, disk } = reader.site;
  const sources = items.flatMap(({ kind, body }) => (kind === "rule" || kind === "instructions" ? (body ?? []) : []));
  const wanted = items.filter(({ kind }) => kind === "instructions");
  const rules = new Set(held.flatMap(({ kind, place }) => (kind === "rule" ? [place] : [])));
  const candidates = new Set([
    ...wanted.map(({ name }) => name),
    ...[".", ...folders, ...packages].map((folder) => posix.join(folder, INSTRUCTIONS_FILE)),
    ...held.flatMap(({ kind, place }) => (kind === "instructions" ? [place] : [])),
    ...rules,
  ]);
  const [places, notices]: [Place[], Notice[]] = [[], []];
  const facts = factsOf(scope, disk);
  for (const place of sources.length > 0 ? candidates : []) {
    reader.attempt(place, () => {
      const parts = wanted.flatMap(({ name, body = "" }) => (name === place ? trimLines(body) || [] : []));
      const path = reader.path(place);
      // A link shows another file, which has its own turn.
      if (parts.length === 0 && disk.kind(path) !== "file") return;
      const present = disk.kind(disk.realPath(path)) && reader.text(place) ? facts.usersText(place) : "";
      const own = remainderOf(present, sources, boilerplate);
      if (parts.length === 0 && (own === undefined || (rules.has(place) && own !== ""))) return;
      const text = (own === undefined ? [trimLines(present), ...parts] : [...parts, own]).filter(Boolean).join("\n\n");
      edits.put(path, text === "" ? undefined : fileState(`${text}\n`));
      places.push(place);
      const where = parts.length > 0 ? "That is now at its end" : "Only that is left in it";
      if (own)
        notices.push({ level: "warning", message: `${place} had text that its sources lack. ${where}: read it over.` });
    });
  }
  return { places, notices };
}
