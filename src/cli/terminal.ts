const { env } = process;

// Colours are written as private-use marks, so that every real escape code in a line is known to be a user's text.
const MARKS = { reset: 0, bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
const MARK_BASE = 0x10ff00;
const MARK = /[\u{10ff00}-\u{10ff24}]/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it is there to find
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour's code starts with one
const COLOUR_CODE = /\x1b\[(\d+)m/g;

type Paint = (text: string) => string;
const paint =
  (code: number): Paint =>
  (text) =>
    String.fromCodePoint(MARK_BASE + code) + text + String.fromCodePoint(MARK_BASE + MARKS.reset);

export const bold: Paint = paint(MARKS.bold);
export const dim: Paint = paint(MARKS.dim);
export const red: Paint = paint(MARKS.red);
export const green: Paint = paint(MARKS.green);
export const yellow: Paint = paint(MARKS.yellow);
export const cyan: Paint = paint(MARKS.cyan);

export function hasColour(stream: NodeJS.WriteStream): boolean {
  if (env.NO_COLOR) return false;
  return env.FORCE_COLOR ? env.FORCE_COLOR !== "0" : Boolean(stream.isTTY) && env.TERM !== "dumb";
}

/** Text that cannot act on a terminal: control characters are spelled out. Colours are kept only where asked. */
export function printable(text: string, colour = false): string {
  return text
    .replace(CONTROLS, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replace(MARK, (mark) => (colour ? `\x1b[${(mark.codePointAt(0) ?? 0) - MARK_BASE}m` : ""));
}

/** Takes back the colours of `printable(text, true)`. A code that has no mark ends a colour. */
export function withMarks(text: string): string {
  return text.replace(COLOUR_CODE, (_whole, code: string) =>
    String.fromCodePoint(MARK_BASE + (Object.values(MARKS).find((each) => each === Number(code)) ?? MARKS.reset)),
  );
}

export function write(stream: NodeJS.WriteStream, text: string | Uint8Array): void {
  // A reader such as `head` may stop early.
  if (stream.listenerCount("error") === 0) stream.on("error", () => {});
  stream.write(text);
}

export function printLines(lines: readonly string[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length > 0) write(stream, `${printable(lines.join("\n"), hasColour(stream))}\n`);
}

export function printJson(value: object): void {
  const text = JSON.stringify(value, null, 2).replace(
    /[\x7f-\x9f]/g,
    (char) => `\\u00${char.charCodeAt(0).toString(16)}`,
  );
  write(process.stdout, `${text}\n`);
}

let progressShown = false;

/** On a terminal each message replaces the last. A passing one is shown nowhere else. */
export function progress(message: string, isPassing = false): void {
  if (isPassing && !process.stderr.isTTY) return;
  progressShown = Boolean(process.stderr.isTTY);
  const line = printable(message.replaceAll("\n", " "));
  write(process.stderr, progressShown ? `\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}` : `${line}\n`);
}

export function clearProgress(): void {
  if (progressShown) write(process.stderr, "\r\x1b[K");
  progressShown = false;
}

export function columns(): number {
  return process.stdout.columns || Number(env.COLUMNS) || 80;
}
