type Part = "ours" | "base" | "theirs";

/** The text as each side of a merge has it; undefined where git left no conflict in it. */
export function sidesOf(text: string): [ours: string, theirs: string] | undefined {
  if (!text.includes("<<<<<<< ") || markerAt(text) < 0) return undefined;
  const sides: [string, string] = ["", ""];
  // Markers that were committed can end up inside the next conflict.
  const open: Part[] = [];
  for (const line of text.split(/(?<=\n)/)) {
    const part = open.at(-1);
    if (/^<{7} /.test(line)) open.push("ours");
    else if (part === "ours" && /^\|{7}(\s|$)/.test(line)) open[open.length - 1] = "base";
    else if (part && part !== "theirs" && /^={7}\r?\n/.test(line)) open[open.length - 1] = "theirs";
    else if (part === "theirs" && /^>{7} /.test(line)) open.pop();
    else {
      if (open.every((each) => each === "ours")) sides[0] += line;
      if (open.every((each) => each === "theirs")) sides[1] += line;
    }
  }
  return open.length === 0 ? sides : undefined;
}

/** The offset of the first conflict, or -1. */
export function conflictAt(text: string): number {
  return sidesOf(text) ? markerAt(text) : -1;
}

/** The offset of the first marker that opens a conflict, whole or not, or -1. */
export function markerAt(text: string): number {
  return text.search(/^<{7} /m);
}

/** Whether `text` can be a merge of two versions: each of its lines is from one, and it keeps all that they share. */
export function isMergeOf(text: string, ours: string, theirs: string): boolean {
  // A JSON list moves its commas as it grows.
  const linesOf = (each: string): Set<string> => new Set(each.split("\n").map((line) => line.replace(/,?\r?$/, "")));
  const [merged, a, b] = [linesOf(sidesOf(text)?.join("\n") ?? text), linesOf(ours), linesOf(theirs)];
  return (
    [...merged].every((line) => a.has(line) || b.has(line)) && [...a].every((line) => !b.has(line) || merged.has(line))
  );
}
