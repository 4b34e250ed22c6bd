// The ways in which a Markdown text points at a file or names an item. Patterns find what may be such a reference. The
// parser is slow, so it is asked only about one that is to change.

import { unescape as percentDecoded } from "node:querystring";

interface Span {
  readonly start: number;
  readonly written: string;
}

export interface PathReference extends Span {
  /** `mention` is a path in prose, or a code span that is all path. `variable` follows one for the skill's folder. */
  readonly form: "link" | "import" | "mention" | "variable";
  /** Relative, and decoded. */
  readonly path: string;
}

export interface NameReference extends Span {
  readonly form: "name";
  /** What the words around it say that it is. `call` is a skill or a command. */
  readonly kind: "skill" | "agent" | "command" | "mcp" | "call" | "any";
}

type TextReference = PathReference | NameReference;

const RELATIVE = String.raw`\.\.?/[\w./@+-]*[\w/]`;
/** Each with a piece that a text must have, which is far quicker to look for than the pattern. */
const PATHS: readonly (readonly [PathReference["form"], piece: string, RegExp])[] = [
  ["link", "](", /\]\(\s*(?:<([^<>\n#?]+)|((?:[^\s()<>#?]|\([^\s()]*\))+))/dg],
  ["link", "]:", /^ {0,3}\[[^\]\n]+\]:[ \t]*(?:<([^<>\n#?]+)|([^\s<>#?]+))/dgm],
  ["link", "=", /\b(?:href|src)=["']([^"'\n#?]+)/dg],
  ["import", "@", /@(?<=(?:^|\s)@)([\w./@+-]*\w)/dg],
  ["variable", "}", new RegExp(String.raw`(?:\$\{CLAUDE_SKILL_DIR\}|\{baseDir\})"?/(${RELATIVE})`, "dg")],
  ["mention", "./", new RegExp(String.raw`(?=\.)(?<=^|[\s\x60"'*]|(?<!\])\()(${RELATIVE})`, "dg")],
];

export function pathReferencesIn(text: string): PathReference[] {
  const found = new Map<number, PathReference>();
  for (const [form, piece, pattern] of PATHS) {
    if (!text.includes(piece)) continue;
    for (const match of text.matchAll(pattern)) {
      const group = match[1] === undefined ? 2 : 1;
      const [written = "", start = 0] = [match[group], match.indices?.[group]?.[0]];
      if (found.has(start) || /^([/\\~$]|[\w+.-]+:)/.test(written)) continue;
      const path = form === "link" ? percentDecoded(written.replace(/\\(?=[^\w\s])/g, "")) : written;
      if (!/\p{C}/u.test(path)) found.set(start, { form, start, written, path });
    }
  }
  return [...found.values()];
}

const START = String.raw`(?<=^|[\s\x60("'*[|=])`;
const END = String.raw`(?![\w/-]|[.:]\w)`;
const NOUN = String.raw`[\x60*"']{0,3} (?:sub-?)?(skill|agent|command)\b`;
const NAMES = new RegExp(
  [
    String.raw`(?<=\bmcp__)(?<server>[\w-]+?)(?=__|(?![\w-]))`,
    String.raw`(?<=${START}/)(?<call>[a-z][\w-]*(?::[\w-]+)*)${END}`,
    String.raw`${START}@?(?:agent-(?=[\w-]+:))?(?<qualified>[a-z][\w-]*(?::[a-z][\w-]*)+)${END}`,
    String.raw`(?<=\b(?:subagent_type|agent_type)"?[:=] ?["'\x60]?)(?<agent>[\w-]+)${END}`,
    // A plain word before "skill" is most often just a word.
    String.raw`${START}(?<described>(?<=[\x60*"'])[a-z][\w-]*|[a-z]\w*(?:-\w+)+)(?=${NOUN})`,
  ].join("|"),
  "dgi",
);

/** Far quicker than `NAMES`, and true of each text in which that finds something. */
const MAY_NAME = /mcp__|_type|(?:^|[\s`("'*[|=])\/[a-z]|[\w-]:[a-z]| (?:sub-?)?(?:skill|agent|command)\b/i;

export function nameReferencesIn(text: string): NameReference[] {
  if (!MAY_NAME.test(text)) return [];
  return [...text.matchAll(NAMES)].map((match): NameReference => {
    const [group, written = ""] = Object.entries(match.groups ?? {}).find(([, value]) => value !== undefined) ?? [];
    const start = match.indices?.groups?.[group ?? ""]?.[0] ?? 0;
    const noun = new RegExp(`^${NOUN}`, "i").exec(text.slice(start + written.length, start + written.length + 20))?.[1];
    const kind = { server: "mcp", call: "call", agent: "agent" }[group ?? ""] ?? noun?.toLowerCase() ?? "any";
    return { form: "name", start, written, kind: kind as NameReference["kind"] };
  });
}

/** A path as a reference of this form must spell it. */
export function spelledAs({ form }: PathReference, path: string): string {
  if (form === "link")
    return path.replace(
      /[\s()<>#?%]/g,
      (char) =>
        `%${Buffer.from(char)
          .toString("hex")
          .replace(/..(?=.)/g, "$&%")}`,
    );
  return form === "import" ? path.replaceAll(" ", "\\ ") : path;
}

/** Tells a real reference from a code sample that only looks like one. */
export function referenceTest(text: string): (reference: TextReference) => boolean {
  let typeAt: ((offset: number) => string) | undefined;
  return ({ form, start, written }) => {
    // A harness fills in a variable wherever it stands.
    if (form === "variable") return true;
    typeAt ??= parsed(text);
    const type = typeAt(start);
    if (form === "link") return ["link", "image", "definition", "html"].includes(type);
    if (form === "import") return type === "text";
    const isWholeSpan = text[start - 1] === "`" && /^(#[^`\s]*)?`/.test(text.slice(start + written.length));
    return type === "inlineCode" ? form === "name" || isWholeSpan : type === "text" || type === "html";
  };
}

/** The text with each real reference that `replacement` answers for replaced. Every other byte stays. */
export function withReplaced<R extends TextReference>(
  text: string,
  references: readonly R[],
  replacement: (reference: R) => string | undefined,
  inSample: (reference: R, replacement: string) => void = () => {},
  isReal = referenceTest(text),
): string {
  let [result, from] = ["", 0];
  for (const reference of references.toSorted((a, b) => a.start - b.start)) {
    const { start, written } = reference;
    const now = start < from ? undefined : replacement(reference);
    if (now === undefined || now === written) continue;
    if (isReal(reference)) [result, from] = [result + text.slice(from, start) + now, start + written.length];
    else inSample(reference, now);
  }
  return result + text.slice(from);
}

const MOST_KEPT = 32;
const recent = new Map<string, (offset: number) => string>();

/** An item's texts are asked about once for each folder that they go to, one after another. */
function parsed(text: string): (offset: number) => string {
  const known = recent.get(text);
  if (known) return known;
  if (recent.size >= MOST_KEPT) recent.clear();
  const typeAt = loadParser().nodeTypes(text);
  recent.set(text, typeAt);
  return typeAt;
}

/** It is a bundle of its own, which is loaded on first use. See "imports" in package.json. */
function loadParser(): typeof import("./markdown-links.ts") {
  const require = process.getBuiltinModule("node:module").createRequire(import.meta.filename);
  return require("#markdown");
}
