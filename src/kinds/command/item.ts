import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import type { ProseItem } from "../../model/item.ts";
import { descriptionOf, parseDocument, requireBody } from "../shared/item-document.ts";

export interface Command extends ProseItem {
  readonly kind: "command";
  /** Its namespace stays a subfolder where the harness reads those. */
  readonly keepsFolder?: boolean | undefined;
  /** Its text is in one harness's own placeholders, and is not translated. */
  readonly verbatim?: boolean | undefined;
  /** How a harness that lists it as a skill labels it for people. */
  readonly labels?: { readonly title: string; readonly summary: string };
  /** By harness, frontmatter to write as it is. */
  readonly native?: Readonly<Record<string, JsonObject>> | undefined;
}

export function commandFrom(name: string, bytes: Buffer, origin: string): Command {
  const document = parseDocument(bytes, origin);
  const hint = document.fields["argument-hint"];
  // `argument-hint: [file]` is a list to YAML, but text to its author.
  const bracketed = Array.isArray(hint) && { "argument-hint": `[${hint.map(hintWord).join(", ")}]` };
  const fields = { ...document.fields, ...bracketed };
  return {
    kind: "command",
    name,
    origin,
    ...descriptionOf(document, name, false),
    fields,
    body: requireBody(document),
  };
}

function hintWord(word: Json): string {
  return isObject(word) ? Object.entries(word).flat().join(": ") : String(word);
}
