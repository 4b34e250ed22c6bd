import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { tomlEditor as editor, tomlLine } from "../../src/formats/toml.ts";
import { stringifyToml } from "../../src/formats/toml-write.ts";
import { draftOf, expectSame, holds, objectsOf, refusal, saved, toCrlf, values } from "./arbitraries.ts";
import { treeProperties } from "./tree-properties.ts";

const HEADERS = ["[a]", "[b] # why", "[a.b]", '  [ a . "c" ]', "[b.a.c]", "[[c]]", "[c.a]", "[[a.a]]", "[other]"];
const KEYS = ["a", "b", "c", "\tc", "a.b", "a.c", "b . 'a'.c", '"名"'];
const VALUES = [
  "0x10",
  '"x # y"',
  "'x'",
  "[]",
  "[ ]",
  "[1,2,]",
  "[\n]",
  '[\n  "x", # ,]\n  "y" # z\n]',
  "[ # none\n]",
  "{}",
  "{ }",
  "{a=1}",
  "{ a.b = 1, c = [], a.c = {} }",
  "[{ a = 1 }]",
];
const pairs = fc
  .tuple(fc.constantFrom(...KEYS), fc.constantFrom(...VALUES), fc.constantFrom("", "", "  ", " # [a]"))
  .map(([key, value, tail]) => `${key} = ${value}${tail}`);
const lines = fc.oneof(pairs, pairs, fc.constantFrom(...HEADERS), fc.constantFrom("", "", " ", "# note", "#:schema x"));

function isValid(text) {
  try {
    return Boolean(parse(text));
  } catch {
    return false;
  }
}

const documents = saved(
  fc
    .array(lines, { maxLength: 12 })
    .map((all) => all.reduce((text, line) => (isValid(`${text}${line}\n`) ? `${text}${line}\n` : text), "")),
);

treeProperties({ editor, documents, values: values({ nulls: false }), read: (text) => parse(text) });

const SERVER = { command: "npx", env: { A: "b" } };
const TABLE = '[s.x]\ncommand = "npx"\nenv = { A = "b" }';
const INLINE = '{ command = "npx", env = { A = "b" } }';

test.each([
  ["", `${TABLE}\n`],
  ["a = 1", `a = 1\n\n${TABLE}`],
  ["[s.a]\nk = 1\n# off = 2\n\n# Next\n[t]\n", `[s.a]\nk = 1\n# off = 2\n\n${TABLE}\n\n# Next\n[t]\n`],
  ["s = { a = 1 }\n", `s = { a = 1, x = ${INLINE} }\n`],
  ["s.a.k = 1\nz = 2\n", `s.a.k = 1\ns.x = ${INLINE}\nz = 2\n`],
  ["[s]\na = { k = 1 }\n", `[s]\na = { k = 1 }\nx = ${INLINE}\n`],
  [
    "[s.x] # mine\ncommand = 'old' # why\n\n[s.x.env]\nB = 1\n",
    '[s.x] # mine\ncommand = "npx" # why\n\n[s.x.env]\nA = "b"\n',
  ],
])("sets a table in %j as a person would", (text, expected) => {
  expect(editor.set(draftOf(text), ["s", "x"], SERVER).text).toBe(expected);
  if (text.includes("\n")) expect(editor.set(draftOf(toCrlf(text)), ["s", "x"], SERVER).text).toBe(toCrlf(expected));
});

test.each([
  ["# Title\n\n# About t\n[t]\n", ["k"], "# Title\n\nk = false\n\n# About t\n[t]\n"],
  ["#:schema x\n[t]\n", ["k"], "#:schema x\n\nk = false\n[t]\n"],
  ['[t]\n  a = """\n# text"""\n\n[u]\n', ["t", "k"], '[t]\n  a = """\n# text"""\n  k = false\n\n[u]\n'],
  ["a = 1\n", ["skills", "pdf", "enabled"], "a = 1\n\n[skills.pdf]\nenabled = false\n"],
])("sets a key in %j as a person would", (text, path, expected) => {
  expect(editor.set(draftOf(text), path, false).text).toBe(expected);
});

test("comments outside a removed entry stay", () => {
  const text = "# top\n[s.x]\na = 1 # inside\n\n# between\n[t]\nk = 1 # beside\n\n[s.x.env]\nb = 2\n# below\n";
  const result = editor.unset(editor.unset(draftOf(text), ["s", "x"]), ["t", "k"]);
  expect(result.text).toBe("# top\n\n# between\n[t]\n# beside\n# below\n");
});

test("a member joins an array of tables after the last member's sub-tables", () => {
  const text = "[[h]]\na = 1\n[[h.run]]\nb = 2\n\n[t]\n";
  expect(editor.append(draftOf(text), ["h"], { a: 2 }).text).toBe(text.replace("[t]", "[[h]]\na = 2\n\n[t]"));
  expect(refusal(() => editor.append(draftOf(text), ["h"], 1))?.message).toMatch(/only tables/);
});

test("dates read as their text, and prose reads the same with CRLF", () => {
  expect(editor.parse('a = 1979-05-27\r\nb = """\r\nx\r\ny"""\r\n')).toEqual({ a: "1979-05-27", b: "x\ny" });
});

test("names such as constructor are ordinary keys", () => {
  const text = "[constructor]\ntoString = 1\n[__proto__]\npolluted = 1\n";
  expect(JSON.stringify(editor.parse(text))).toBe('{"constructor":{"toString":1},"__proto__":{"polluted":1}}');
  expect({}.polluted).toBeUndefined();
});

test("errors give the line", () => {
  expect(refusal(() => editor.parse("a = 1\n\na = 2\n"))?.line).toBe(3);
  expect(refusal(() => editor.set(draftOf("\ns = 1\n"), ["s", "x"], 1))).toEqual({
    message: '"s" is not a set of keys',
    line: 2,
  });
  expect(refusal(() => editor.set(draftOf(""), ["a"], null))?.message).toMatch(/null/);
  expect(refusal(() => editor.parse(`a = ${"[".repeat(50_000)}${"]".repeat(50_000)}`))?.message).toMatch(/too deeply/);
});

test.each([
  [["s", "x"], 2],
  [["s", "x", "args", 1], 5],
  [["s", "x", "missing"], 2],
  [["s"], 2],
  [["h", 1, "a", "b"], 9],
  [["missing"], undefined],
])("finds the line of %j", (path, line) => {
  expect(tomlLine("k = 1\n[s.x]\nargs = [\n  1,\n  2,\n]\n[[h]]\n[[h]]\na.b = 1\n", path)).toBe(line);
});

test("any value survives stringifyToml", () => {
  holds(
    fc.property(objectsOf(values({ nulls: false })), (value) => {
      expectSame(parse(stringifyToml(value)), value);
      expectSame(editor.parse(stringifyToml(value)), value);
    }),
  );
});

test("stringifyToml writes prose over several lines, and keys before tables", () => {
  expect(stringifyToml({ t: { k: 1 }, prompt: 'Say "hi".\nThen stop.\n' })).toBe(
    'prompt = """\nSay "hi".\nThen stop.\n"""\n\n[t]\nk = 1\n',
  );
});

test("a new document is the same whether its tables are written at once or one by one", () => {
  const entry = fc.record({ key: fc.constantFrom("x", "y z", "w"), value: objectsOf(values({ nulls: false })) });
  holds(
    fc.property(fc.uniqueArray(entry, { minLength: 1, selector: ({ key }) => key }), (given) => {
      const entries = given.map(({ key, value }) => ({ at: ["servers", key], isMember: false, value }));
      const oneByOne = entries.reduce((draft, { at, value }) => editor.set(draft, at, value), draftOf(""));
      expect(editor.writeAll(entries)).toEqual(oneByOne);
    }),
  );
});
