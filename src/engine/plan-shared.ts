import { commentsLost } from "../formats/comments.ts";
import { FormatError, isObject } from "../formats/editor.ts";
import { decode, encode } from "../formats/text.ts";
import { editorFor, lenient } from "../harness/editors.ts";
import type { Notice } from "../model/notice.ts";
import type { DocumentFormat, Entry, Output } from "../render/context.ts";
import { fileState } from "../system/disk.ts";
import { compare, valueDigest } from "../system/hash.ts";
import { type Conflict, type Drift, WAYS_OUT } from "./changes.ts";
import { type Address, addressKey, EntryEditor } from "./entry-editor.ts";
import type { Location } from "./path-resolver.ts";
import type { Planning } from "./plan-owned.ts";
import type { EntryRecord, SharedRecord } from "./records.ts";

export type EntryOutput = Extract<Output, Entry>;

/** A file shared with the user, and what tackroom wants and last had in it. */
export interface SharedFile {
  readonly at: Location;
  readonly wanted: readonly EntryOutput[];
  readonly last: SharedRecord | undefined;
  /** Whether an entry that is no longer wanted is to stay all the same, as its item could not be read. */
  isHeld(entry: EntryRecord): boolean;
}

/** Plans the edits to tackroom's own entries in one file, and returns the record to keep. */
export function planShared(planning: Planning, file: SharedFile, notices: Notice[]): SharedRecord | undefined {
  const { at, wanted, last } = file;
  const items = [...new Set([...wanted, ...(last?.entries ?? [])].flatMap((entry) => entry.items))];
  const harnesses = [...new Set(wanted.flatMap((entry) => entry.harnesses))];
  const refuse = (cause: Conflict["cause"], message: string, line?: number): SharedRecord | undefined => {
    planning.findings.conflicts.push({ place: at.place, cause, line, message, items, harnesses });
    return last;
  };
  if (at.obstacle) return refuse("unsafe", at.obstacle);
  if ((planning.disk.kind(at.path) ?? "file") !== "file") return refuse("foreign", "is not a file. Move it aside.");
  try {
    return edit(planning, file, notices);
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return refuse(
      "unreadable",
      `${error.message.replace(/\.$/, "")}. Mend that and run again; nothing was written to it.`,
      error.line,
    );
  }
}

function edit(planning: Planning, file: SharedFile, notices: Notice[]): SharedRecord | undefined {
  const { at, wanted, last } = file;
  const syntax = last ? lenient(last.syntax) : "json";
  const format: DocumentFormat = wanted[0]?.format ?? { syntax, rejectsBom: false, seed: undefined };
  const editor = editorFor(format.syntax);
  const before = planning.disk.state(at.path);
  const { text, encoding } = before?.kind === "file" ? decode(before.bytes) : { text: "", encoding: "utf8" as const };
  if (!encoding.startsWith("utf8") && format.syntax !== "markdown" && wanted.length > 0) {
    throw new FormatError("is not saved as UTF-8, so the harness cannot read it");
  }
  if (encoding === "utf8-bom" && wanted.some((entry) => entry.format.rejectsBom)) {
    notices.push({
      level: "warning",
      message: `${at.place} starts with a byte order mark, which makes a harness reject it. Save it without one.`,
    });
  }

  const entryEditor = new EntryEditor(editor, { text, marks: before ? (last?.marks ?? []) : [] });
  const seeds = wanted.length > 0 && text.trim() === "" ? Object.entries(format.seed ?? {}) : [];
  for (const [key, value] of seeds) entryEditor.put({ at: [key] }, value);
  const { entries, drift, conflicts, overruled } = reconcile(planning, file, entryEditor);
  const seeded = seeds.length > 0 ? seeds.map(([key]) => key) : (last?.seeded ?? []);
  const value = entries.length === 0 ? editor.parse(entryEditor.draft().text) : undefined;
  if (isObject(value) && Object.keys(value).every((key) => seeded.includes(key))) {
    for (const key of Object.keys(value)) entryEditor.put({ at: [key] }, undefined);
  }

  const created = last ? last.created === true || (!before && entries.length > 0) : !before;
  const { text: result, marks } = entryEditor.draft();
  const vanishes = created && entries.length === 0 && /^\s*(\{\s*\}|\[\s*\])?\s*$/.test(result);
  if (vanishes ? before : result !== text) {
    const mode = before?.kind === "file" ? before.mode : planning.global ? 0o600 : 0o644;
    const lost = /^(markdown|ignore)$/.test(format.syntax)
      ? []
      : commentsLost(text, vanishes ? "" : result, format.syntax);
    const message = `${at.place}: comments inside tackroom's entries went with them. The old file is in the trash.`;
    if (lost.length > 0) notices.push({ level: "warning", message });
    const after = vanishes ? undefined : fileState(encode(result, encoding), mode);
    planning.findings.changes.push({
      path: at.path,
      before,
      after,
      ...(before && { care: overruled || lost.length > 0 ? "trash" : "flush" }),
    });
  }
  planning.findings.drift.push(...drift);
  planning.findings.conflicts.push(...conflicts);
  if (entries.length === 0) return undefined;
  return {
    syntax: wanted.length > 0 ? format.syntax : (last?.syntax ?? format.syntax),
    ...(created && { created }),
    ...(seeded.length > 0 && { seeded }),
    ...(marks.length > 0 && { marks }),
    entries: entries.sort((a, b) => compare(addressKey(a), addressKey(b))),
  };
}

interface Reconciled {
  readonly entries: EntryRecord[];
  readonly drift: Drift[];
  readonly conflicts: Conflict[];
  /** Whether force replaced something of the user's. */
  overruled: boolean;
}

function reconcile(
  { force, releasing }: Planning,
  { at, wanted, last, isHeld }: SharedFile,
  entryEditor: EntryEditor,
): Reconciled {
  const result: Reconciled = { entries: [], drift: [], conflicts: [], overruled: false };
  const records = new Map<string, EntryRecord>();
  for (const entry of last?.entries ?? []) {
    // Only a crash or a merge leaves two records for one entry.
    if (!records.has(addressKey(entry)) || valueDigest(entryEditor.found(entry) ?? null) === entry.hash)
      records.set(addressKey(entry), entry);
  }
  const { place } = at;
  const named = ({ at: keys, member }: Address): string =>
    `"${[...keys, ...(member ? [member.split(" ").at(-1)] : [])].join(".")}"`;

  for (const entry of wanted) {
    const { items, harnesses, member } = entry;
    const record = records.get(addressKey(entry));
    records.delete(addressKey(entry));
    const hash = valueDigest(entry.value);
    const found = entryEditor.found(entry);
    const foundHash = found === undefined ? undefined : valueDigest(found);
    const ours = foundHash === undefined || foundHash === record?.hash;
    if (foundHash !== hash && !ours && !force) {
      const cause = record ? "edited" : "foreign";
      result.conflicts.push({ place, cause, items, harnesses, message: `${named(entry)} ${WAYS_OUT[cause]}` });
      if (record) result.entries.push(record);
      continue;
    }
    if (foundHash !== hash) {
      entryEditor.put(entry, entry.value);
      result.overruled ||= !ours;
      result.drift.push({ place, state: found === undefined ? "missing" : "stale", items, harnesses });
    }
    // An entry that the user wrote, and that happens to be right, stays theirs.
    const signed = entry.format.syntax === "markdown" || JSON.stringify(entry.value).includes("tackroom");
    if (record || ours || force || signed)
      result.entries.push({ items, at: entry.at, ...(member && { member }), hash });
  }

  for (const record of records.values()) {
    const found = entryEditor.found(record);
    const owners = { place, items: record.items, harnesses: [] };
    if (isHeld(record)) result.entries.push(record);
    else if (found !== undefined && (valueDigest(found) === record.hash || force)) {
      entryEditor.put(record, undefined);
      result.overruled ||= valueDigest(found) !== record.hash;
      result.drift.push({ ...owners, state: "orphaned" });
    } else if (found !== undefined) {
      result.conflicts.push({
        ...owners,
        cause: "edited",
        message: `${named(record)} ${releasing ? WAYS_OUT.released : WAYS_OUT.orphaned}`,
      });
      if (!releasing) result.entries.push(record);
    }
  }
  return result;
}
