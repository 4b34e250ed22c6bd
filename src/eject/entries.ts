// What becomes of tackroom's entries in the files that it shares with the user.

import { EntryEditor } from "../engine/entry-editor.ts";
import { isObject, type Json } from "../formats/editor.ts";
import { editorFor, lenient } from "../harness/editors.ts";
import { EJECTED_WORD } from "../model/ejected.ts";
import type { Path } from "../model/paths.ts";
import type { Entry } from "../render/context.ts";
import type { Placed, Site } from "./site.ts";
import { withoutAdvice, withoutMarkers } from "./wording.ts";

/** Makes each entry the user's own. `native` has the values that replace some. */
export function releaseEntries(site: Site, native: ReadonlyMap<Placed, Json>): void {
  const byFile = new Map<Path, Map<string, Placed & Entry>>();
  for (const output of site.outputs) {
    if (output.kind !== "entry") continue;
    const entries = byFile.get(output.path) ?? new Map<string, Placed & Entry>();
    byFile.set(output.path, entries.set(JSON.stringify([output.at, output.member]), output));
  }
  for (const [path, byAddress] of byFile) {
    const entries = [...byAddress.values()];
    const syntax = lenient(entries[0]?.format.syntax ?? "json");
    site.files.rewrite(path, (text) => {
      if (syntax === "markdown" || syntax === "ignore")
        return withoutMarkers(
          text,
          entries.flatMap(({ at }) => at),
        );
      const editor = new EntryEditor(editorFor(syntax), text);
      for (const entry of entries) {
        const found = editor.found(entry);
        if (found === undefined) continue;
        const value = native.get(entry) ?? released(found, entry.member, site.name);
        if (JSON.stringify(value) !== JSON.stringify(found)) editor.put(entry, value);
      }
      return editor.draft().text;
    });
  }
}

/** An entry is known by its `member`, so that changes: a later set-up would find this one in the way of its own. */
function released(value: Json, member: string | undefined, name: string): Json {
  if (Array.isArray(value)) return value.map((each) => released(each, member, name));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, released(each, member, name)]));
  if (typeof value !== "string") return value;
  const text = withoutMarkers(value, []);
  if (member?.startsWith("tackroom-")) return text.replaceAll(member, member.replace("tackroom", name));
  if (member === undefined || !text.endsWith(` ${member}`)) return withoutAdvice(text, name);
  return `${withoutAdvice(text, name)} ${EJECTED_WORD}`;
}
