import { expect } from "vitest";
import { expectKept, type Fact } from "./record.ts";

/** Fields whose values a program compares, so that the value is promised as well as the type. */
const CHOICES = new Set(
  `action activation cause change class code enforcement hook installsAs kind layout level of origin outcome resolution
  result rule scope source stage state status topic type`.split(/\s+/),
);
/** Objects whose keys are names of the user's, or of harnesses. */
const MAPS = /^\.(items\[\]\.harnesses|mcp|mcp\.\*\.(env|headers))$/;
/** Objects in a harness's own format. */
const FOREIGN = /\.(request|payload|reply|rewrite)$/;
const COMMAND = /^(memory (task|decision|section) \w+|(capsule|memory|hook|worktree|profile|status-hooks) \w\S*|\S+)/;

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "list" : typeof value);

/** A fact for each field. Those at the top must be in this very result, and deeper ones in any under the heading. */
export function shapeOf(heading, label, value, path = ""): Fact[] {
  const field = (key, inner) => {
    const type = typeOf(inner);
    const isChoice = CHOICES.has(key) && type === "string" && /^[a-z_-]+$/.test(inner);
    const own = [heading, path || label, isChoice ? `${key}=${inner}` : `${key}:${type}`];
    if (type === "list") return [own, ...inner.flatMap((each) => field(`${key}[]`, each))];
    if (type !== "object" || FOREIGN.test(`${path}.${key}`)) return [own];
    return [own, ...shapeOf(heading, label, inner, `${path}.${key}`)];
  };
  // A list may be empty in one result, so what it holds is asked of the heading too.
  return Object.entries(value)
    .filter(([, inner]) => inner !== undefined)
    .flatMap(([key, inner]) => field(MAPS.test(path) ? "*" : key, inner))
    .map(([, at, word]) => [heading, at === label && word.includes("[]") ? "." : at, word])
    .filter(([, , word]) => !word.endsWith("[]:object"));
}

/**
 * Runs commands with `--json`, checks how each ends, and notes its shape; `kept` compares all with the record `name`.
 * A step's words are split at spaces, `{word}` stands for `names.word`, and a ` # note` tells like steps apart.
 */
export function scenario(name) {
  const facts: Fact[] = [];
  const names = {};
  const note = (text, code, { code: exit, stdout, stderr }) => {
    expect(stdout, `${text}: ${stderr}`).toMatch(/^\{/);
    const { ok, error, ...data } = JSON.parse(stdout);
    const ending = code.error ? { ok: false, error: { code: code.error, message: expect.any(String) } } : { ok: true };
    expect({ exit, ok, error }, `${text}: ${error?.message}`).toMatchObject({ exit: code.exit, ...ending });
    const [heading] = COMMAND.exec(text);
    const label = `(${text.slice(heading.length).trim()})`;
    facts.push([heading, label, `exit=${[exit, code.error].filter((each) => each !== undefined).join(",")}`]);
    facts.push(...shapeOf(heading, label, data));
    return data;
  };
  const wordsOf = (text) => {
    const [own, ...passed] = text.replace(/ # .*/, "").split(" -- ");
    return [`${own} --json`, ...passed]
      .join(" -- ")
      .split(" ")
      .map((word) => word.replace(/\{(\w+)\}/, (whole, key) => names[key] ?? whole));
  };
  const on = (box) => {
    const step = (code, text, options) => note(text, code, box.run(wordsOf(text), options));
    return {
      works: (text, options = {}) => step({ exit: 0 }, text, options),
      finds: (error, text, options = {}) => step({ exit: 1, error }, text, options),
      refuses: (error, text, options = {}) => step({ exit: 2, error }, text, options),
    };
  };
  return { on, names, note, kept: () => expectKept(name, facts) };
}
