// Reads raw requests as the model does: as text, without the escaping of JSON and XML.
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function unescapeXml(text) {
  return text.replace(/&(?:(amp|lt|gt|quot|apos)|#(\d{1,5}|x[\da-fA-F]{1,4}));/g, (_entity, name, code) =>
    name ? ENTITIES[name] : String.fromCharCode(Number(`0${code}`)),
  );
}

/** The form in which lines are compared. A text's own entities are undone too, so both sides end up the same. */
export function normal(text) {
  return unescapeXml(unescapeXml(text)).replace(/\s+/g, " ").trim();
}

/** A harness may put a tag on a text's first or last line. */
const withoutTags = (line) => line.replace(/^(<\/?[\w-]+( [^<>]*)?> ?)+|( ?<\/?[\w-]+>)+$/g, "");

/** A fence, a rule or a word alone is in too many texts to tell which one arrived. */
const isTelling = (line) => line.length >= 16 && /\p{L}/u.test(line);

/** A link whose file has moved is mended, and its line is still the same line. */
const withoutPaths = (line) => line.replace(/\]\([^():]*\)/g, "]()");

export const linesOf = (text) => text.split("\n").map(normal).map(withoutTags).map(withoutPaths).filter(isTelling);

/** Every string in a JSON text, and in JSON that a string holds, as a tool's result may. */
export function stringsOf(json) {
  const strings = [];
  try {
    JSON.parse(json, (_key, value) => {
      if (typeof value === "string") strings.push(...(/^\s*[[{]/.test(value) ? stringsOf(value) : [value]));
      return value;
    });
  } catch {
    return [json];
  }
  return strings;
}

export function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

export const occurrences = (text, part) => text.split(part).length - 1;

/** What some requests hold. Each repeats the conversation so far, so a count is the highest in any one of them. */
export function receivedIn(requests) {
  const texts = requests.map((raw) => stringsOf(raw).join("\n"));
  const counts = texts.map((text) => tally(linesOf(text)));
  const flat = texts.map(normal).map(withoutPaths);
  return {
    /** How often it is a whole line. */
    timesAsLine: (line) => Math.max(0, ...counts.map((each) => each.get(line) ?? 0)),
    timesAsPart: (part) => Math.max(0, ...flat.map((text) => occurrences(text, withoutPaths(part)))),
    has: (part) => flat.findLast((text) => text.includes(withoutPaths(part))) !== undefined,
  };
}
