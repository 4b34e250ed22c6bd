const MAX_GLOBS = 1000;

/** `*.{ts,tsx}` as one glob for each choice. A glob that would give too many stays whole, so that none of it is lost. */
export function expandBraces(glob: string): string[] {
  if (!glob.includes("{")) return [glob];
  const { expand } = require("brace-expansion") as typeof import("brace-expansion");
  // The result is a glob again, and no shell's word: its escapes and ranges stay, and `${` starts no variable.
  const pattern = glob
    .replace(/(?<=[{,])\s+|\s+(?=[,}])/g, "")
    .replace(/[\\.]/g, "\\$&")
    .replaceAll("${", "\0{");
  const globs = expand(pattern, { max: MAX_GLOBS + 1 });
  return globs.length > MAX_GLOBS ? [glob] : [...new Set(globs)].map((each) => each.replaceAll("\0", "$"));
}
