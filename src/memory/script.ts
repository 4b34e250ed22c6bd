import { statSync } from "node:fs";
import { resolve } from "node:path";
import { errorCode, messageOf, suggestion, TackroomError } from "../model/errors.ts";
import { GRAMMAR, type Syntax, VERB_NAMES, type VerbName } from "../model/memory-grammar.ts";
import { resultOf } from "../model/result.ts";
import { inline } from "./text.ts";
import { runVerb } from "./verbs/index.ts";
import type { Answer } from "./verbs/request.ts";

// `tackroom memory` for a machine that has only Node. Projects commit it, so it does without the command's parser.

const COMMON = {
  "--cwd <dir>": "run as if started in this folder",
  "--json": "print one JSON object",
  "--yes": "accepted, though nothing here asks",
};

export interface Printed {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

type Reply = Omit<Answer<object>, "fields"> & { readonly fields: object };

const asksForHelp = (word: string): boolean => word === "--help" || word === "-h";
const usage = (message: string): TackroomError => new TackroomError("usage", `${message} See --help.`);

export async function runScript(words: readonly string[], cwd: string): Promise<Printed> {
  const json = words.includes("--json");
  const print = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  try {
    const { fields, lines, finding } = await run(words[0] === "memory" ? words.slice(1) : words, cwd);
    const stdout = json ? print(resultOf(fields, finding)) : `${lines().join("\n")}\n`;
    return { code: finding ? 1 : 0, stdout, stderr: "" };
  } catch (error) {
    const code = error instanceof TackroomError ? error.code : errorCode(error) ? "io_error" : "internal_error";
    const message = messageOf(error);
    return json
      ? { code: 2, stdout: print({ ok: false, error: { code, message } }), stderr: "" }
      : { code: 2, stdout: "", stderr: `error: ${inline(message)}\n` };
  }
}

async function run(words: readonly string[], start: string): Promise<Reply> {
  const name = VERB_NAMES.find((each) => each.split(" ").every((word, index) => words[index] === word));
  const helping: Reply = { fields: {}, lines: () => help(name, words[0]) };
  if (!name) {
    if (words.length === 0 || words.some(asksForHelp)) return helping;
    const typed = words.slice(0, 2).filter((word) => !word.startsWith("-"));
    throw usage(`unknown command "${typed.join(" ")}". ${suggestion(typed.join(" "), VERB_NAMES)}`);
  }
  const syntax: Syntax = GRAMMAR[name];
  const { args, options } = parse(words.slice(name.split(" ").length), Object.keys({ ...syntax.options, ...COMMON }));
  if (options.help) return helping;
  if (args.length !== (syntax.args ? 1 : 0)) throw usage(`\`${name}\` takes ${syntax.args ?? "no argument"}.`);
  const cwd = resolve(start, String(options.cwd ?? "."));
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TackroomError("bad_cwd", `${cwd}: no such folder.`);
  }
  return runVerb(name, { cwd, env: process.env, id: args[0] ?? "", options });
}

/** Node's own parser refuses a value that starts with a dash, as a list or a flag's name in a title does. */
function parse(words: string[], flags: readonly string[]): { args: string[]; options: Record<string, unknown> } {
  const args: string[] = [];
  const options: Record<string, unknown> = {};
  const names = flags.map((flag) => flag.split(" ")[0] ?? "");
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (asksForHelp(word)) return { args, options: { help: true } };
    if (!word.startsWith("-")) {
      args.push(word);
      continue;
    }
    const [name = "", attached] = word.split(/=(.*)/s);
    const flag = flags[names.indexOf(name)];
    if (flag === undefined) throw usage(`unknown option "${name}". ${suggestion(name, names)}`);
    const key = name.replace(/^--(no-)?/, "").replace(/-(\w)/g, (_dash, letter: string) => letter.toUpperCase());
    const takesValue = flag.includes("<");
    const value = takesValue ? (attached ?? words.shift()) : !name.startsWith("--no-");
    if (value === undefined) throw usage(`${name} needs a value.`);
    if (!takesValue && attached !== undefined) throw usage(`${name} takes no value.`);
    options[key] = flag.endsWith("...>") ? [...((options[key] ?? []) as string[]), value] : value;
  }
  return { args, options };
}

function help(name: VerbName | undefined, group: string | undefined): string[] {
  const columns = (rows: readonly (readonly [string, string])[]): string[] => {
    const width = Math.max(...rows.map(([term]) => term.length));
    const fits = new RegExp(`\\S.{0,${75 - width}}(?= |$)`, "g");
    return rows.flatMap(([term, text]) =>
      (text.match(fits) ?? []).map((line, index) => `  ${(index === 0 ? term : "").padEnd(width)}  ${line}`),
    );
  };
  if (name) {
    const { args = "", summary, options }: Syntax = GRAMMAR[name];
    const rows = Object.entries({ ...options, ...COMMON }).map(([flag, text]): [string, string] =>
      flag.endsWith("...>") ? [flag.replace("...>", ">"), `${text} (repeatable)`] : [flag, text],
    );
    return [`${name} ${args}`.trim(), summary, "", ...columns(rows)];
  }
  const inGroup = VERB_NAMES.filter((each) => each.startsWith(`${group} `));
  const rows = (inGroup.length > 0 ? inGroup : VERB_NAMES).map((each) => [each, GRAMMAR[each].summary] as const);
  return ["The project's memory. Each command takes --help.", "", ...columns(rows)];
}
