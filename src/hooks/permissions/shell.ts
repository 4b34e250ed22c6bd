// All that a shell line would run and redirect, as far as its text shows.

import { resolve } from "node:path";
import { expand as expandBraces } from "brace-expansion";
import { type Command, parse, type Redirection, type Word, type WordPart } from "unbash";
import { innerOf } from "./wrappers.ts";

export interface SimpleCommand {
  /** Without quotes. What cannot be known, such as `$(date)`, stays as written. */
  readonly argv: readonly string[];
  /** As written, with assignments and redirections. */
  readonly source: string;
  readonly cwd: string;
  /** What it is given to read, where the line holds that. */
  readonly input: string | undefined;
}

export interface ShellLine {
  /** With each command that another would start, as `timeout 9 make` does `make`. */
  readonly commands: SimpleCommand[];
  /** The absolute paths of redirections. */
  readonly reads: string[];
  readonly writes: string[];
  /** Each pipeline, and each whole script, as written. */
  readonly compounds: string[];
  /** The scripts that did not parse. */
  readonly unparsed: string[];
  /** Whether it is only commands of fixed words, so that it does just what it shows. */
  isPlain: boolean;
}

/** What one shell knows at one point. */
interface State {
  cwd: string;
  readonly variables: Map<string, string>;
  readonly source: string;
  readonly depth: number;
}

type Node = { readonly type?: string; readonly [key: string]: unknown };

const DEEPEST = 20;
const PLAIN_NODES = /^(Script|Statement|AndOr|Pipeline|Command|Word|Literal|SingleQuoted|DoubleQuoted)$/;
const OWN_SHELL = /^(Subshell|CommandExpansion|ProcessSubstitution)$/;

export function readShellLine(text: string, cwd: string, variables: Readonly<Record<string, string>>): ShellLine {
  const line: ShellLine = { commands: [], reads: [], writes: [], compounds: [], unparsed: [], isPlain: true };
  readScript(line, text, { cwd, variables: new Map(Object.entries(variables)), source: text, depth: 0 });
  return line;
}

function readScript(line: ShellLine, text: string, outer: State): void {
  line.compounds.push(text);
  try {
    if (outer.depth > DEEPEST) throw new RangeError("It is nested too deeply.");
    visit(line, parse(text), { ...outer, variables: new Map(outer.variables), source: text, depth: outer.depth + 1 });
  } catch {
    line.unparsed.push(text);
  }
}

function visit(line: ShellLine, value: unknown, outer: State, input?: string): void {
  if (typeof value !== "object" || value === null) return;
  const node = value as Node;
  const type = node.type ?? "";
  const isApart = OWN_SHELL.test(type) || typeof node.source === "string";
  const state = isApart
    ? { ...outer, variables: new Map(outer.variables), source: String(node.source ?? outer.source) }
    : outer;
  if (type !== "" && (!PLAIN_NODES.test(type) || node.background)) line.isPlain = false;
  if (Array.isArray(node.errors) && node.errors.length > 0) line.unparsed.push(state.source);
  if (type === "Pipeline") {
    visitPipeline(line, node, state);
    return;
  }
  if (type === "For") {
    const values = ((node.wordlist ?? []) as Word[]).flatMap((word) => wordsOf(word, state));
    state.variables.set((node.name as Word).value, values.join(" "));
  }
  // The parser works out some of a node's parts only when asked, and `toJSON` asks for all.
  const whole = typeof node.toJSON === "function" ? (node.toJSON() as Node) : node;
  for (const child of Object.values(whole)) visit(line, child, state);
  if (type === "Redirect") addRedirection(line, node as unknown as Redirection, state);
  if (type === "Command") addCommand(line, node as unknown as Command, state, input);
}

function visitPipeline(line: ShellLine, node: Node, state: State): void {
  line.compounds.push(state.source.slice(Number(node.pos), Number(node.end)));
  let input: string | undefined;
  for (const command of node.commands as Node[]) {
    visit(line, command, state, input);
    const last = line.commands.at(-1);
    const [program = "", ...words] = last?.argv ?? [];
    const printed = words.filter((word) => !/^-[neE]+$|^%s(\\n)?$/.test(word)).join(" ");
    input = /^(echo|printf)$/.test(program)
      ? printed.replaceAll("\\n", "\n")
      : program === "cat"
        ? last?.input
        : undefined;
  }
}

function addRedirection(line: ShellLine, redirection: Redirection, state: State): void {
  if (redirection.type !== "Redirect" || !redirection.target) return;
  const { operator, target } = redirection;
  if (operator.endsWith("&") && /^(\d+-?|-)$/.test(target.value)) return;
  const paths = wordsOf(target, state).map((word) => resolve(state.cwd, word));
  if (operator.includes("<")) line.reads.push(...paths);
  if (operator.includes(">")) line.writes.push(...paths);
}

function addCommand(line: ShellLine, command: Command, state: State, piped: string | undefined): void {
  const [argv, pieces] = [
    [] as string[],
    [...command.prefix, ...(command.name ? [command.name] : []), ...command.suffix],
  ];
  let input = piped;
  for (const piece of pieces) {
    if (piece.type === "Word") argv.push(...wordsOf(piece, state));
    else if (piece.type === "HereDoc") input = piece.body.text;
    else if (piece.type === "HereString") input = piece.target && wordsOf(piece.target, state).join(" ");
    else if (piece.type === "Assignment" && piece.value.type === "Word")
      state.variables.set(piece.name, wordsOf(piece.value, state).join(" "));
  }
  if (argv.length === 0) return;
  if (/^(cd|pushd)$/.test(argv[0] ?? ""))
    state.cwd = resolve(
      state.cwd,
      argv.slice(1).find((word) => !word.startsWith("-")) ?? state.variables.get("HOME") ?? ".",
    );
  const source = state.source.slice(command.pos, command.end);
  const add = (words: readonly string[], depth: number): void => {
    if (depth > DEEPEST) throw new RangeError("It is nested too deeply.");
    line.commands.push({ argv: words, source, cwd: state.cwd, input });
    for (const inner of innerOf(words, input)) {
      line.isPlain = false;
      if (typeof inner === "string") readScript(line, inner, state);
      else if (inner.length > 0) add(inner, depth + 1);
    }
  };
  add(argv, 0);
}

/** The words that one word becomes. */
function wordsOf(word: Word, { cwd, variables }: State): string[] {
  let splits = false;
  const textOf = (part: WordPart, isQuoted: boolean): string => {
    if (part.type === "DoubleQuoted" || part.type === "LocaleString")
      return part.parts.map((inner) => textOf(inner, true)).join("");
    if ("value" in part) return part.value;
    const name = /^\$\{?(\w+)\}?$/.exec(part.text)?.[1];
    const known = name === "PWD" || /^(\$\(pwd\)|`pwd`)$/.test(part.text) ? cwd : variables.get(name ?? "");
    splits ||= known !== undefined && !isQuoted;
    return known ?? part.text;
  };
  const joined = word.parts?.map((part) => textOf(part, false)).join("") ?? word.value;
  const text = /^~(\/|$)/.test(word.text) ? (variables.get("HOME") ?? "~") + joined.slice(1) : joined;
  const words = word.parts?.some(({ type }) => type === "BraceExpansion") ? expandBraces(text, { max: 1000 }) : [text];
  return splits ? words.flatMap((each) => each.split(/\s+/)).filter(Boolean) : words;
}
