import type { Json } from "../../editor.ts";
import type { Language } from "../languages.ts";

/** The meaning of code inside another text. Code that does not parse stands for itself. */
export type ReadEmbedded = (language: Language, code: string) => Json;

/** Gives equal values for texts that differ only in formatting, and throws if the text does not parse. */
export type Reader = (text: string, embedded: ReadEmbedded) => Json;

export function collapseSpace(text: string): string {
  return text.replace(/[ \t\n]+/g, " ");
}

/** Prettier trims every line, even in code that it does not format. */
export function withoutTrailingSpace(text: string): string {
  return text.replace(/(?<![ \t])[ \t]+$/gm, "");
}
