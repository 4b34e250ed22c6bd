export interface Reference {
  readonly variable: string;
  readonly fallback: string | undefined;
}

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

export const PROJECT_ROOT = "${CLAUDE_PROJECT_DIR}";

/** The text with each harness's variable for the project's root in the one spelling. */
export function withProjectRoot(text: string): string {
  return text.replace(
    /\$\{(?:(?:CLAUDE|GEMINI)_PROJECT_DIR(?::-[^}]*)?|workspace(?:Folder|Root|Path))\}/g,
    () => PROJECT_ROOT,
  );
}

/** Literal text and `${VAR}` references, in order. */
export function splitReferences(text: string): (string | Reference)[] {
  const parts: (string | Reference)[] = [];
  let from = 0;
  for (const match of text.matchAll(REFERENCE)) {
    if (match.index > from) parts.push(text.slice(from, match.index));
    parts.push({ variable: match[1] ?? "", fallback: match[2] });
    from = match.index + match[0].length;
  }
  if (from < text.length) parts.push(text.slice(from));
  return parts;
}

export function referencesIn(texts: readonly (string | undefined)[]): Reference[] {
  return texts.flatMap((text) => splitReferences(text ?? "").filter((part) => typeof part !== "string"));
}

/** One harness's own syntax would reach the others' servers as the secret itself. */
export function referenceFault(text: string): string | undefined {
  const foreign = /\$?\{env:(\w+)\}/.exec(text);
  return foreign ? `has ${foreign[0]}; write \${${foreign[1]}}, which tackroom translates for each harness` : undefined;
}
