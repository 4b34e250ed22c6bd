// Text measured in a terminal's cells. It is apart from terminal.ts, so that a command that lays nothing out loads less.

import { printable, withMarks } from "./terminal.ts";

// These take over 10 ms to load, and most output is piped or is plain ASCII.
const widthLibrary = (): typeof import("fast-string-width") => require("fast-string-width");
const wrapLibrary = (): typeof import("fast-wrap-ansi") => require("fast-wrap-ansi");

export function widthOf(text: string): number {
  const shown = printable(text);
  return /^[ -~]*$/.test(shown) ? shown.length : widthLibrary().default(shown);
}

const graphemes = (text: string): string[] => [...new Intl.Segmenter().segment(text)].map(({ segment }) => segment);

/** The first of the characters that together leave one cell for an ellipsis. */
function fitting(characters: readonly string[], width: number): string[] {
  let used = 0;
  const end = characters.findIndex((character) => {
    used += widthOf(character);
    return used >= width;
  });
  return characters.slice(0, end < 0 ? undefined : end);
}

/** As much of a plain line's start as fits, with its spacing kept. */
export function clip(text: string, width: number): string {
  return widthOf(text) <= width ? text : `${fitting(graphemes(text), width).join("")}…`;
}

/** As much of its end as fits. */
export function clipStart(text: string, width: number): string {
  return widthOf(text) <= width ? text : `…${fitting(graphemes(text).reverse(), width).reverse().join("")}`;
}

/** Plain text on one line of at most `width` cells. */
export function shorten(text: string, width: number): string {
  return clip(text.replace(/\s+/g, " ").trim(), width);
}

export function withoutLast(text: string): string {
  return graphemes(text).slice(0, -1).join("");
}

/** Breaks a line at spaces, and keeps its colours. A word that is too long stays whole, as it may be a path to copy. */
export function breakLine(text: string, width: number): string[] {
  return withMarks(wrapLibrary().wrapAnsi(printable(text, true), Math.max(1, width))).split("\n");
}
