import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { jsonEditor } from "../../src/formats/json.ts";
import { draftOf, joined, refusal, saved, values } from "./arbitraries.ts";
import { treeProperties } from "./tree-properties.ts";

const editor = jsonEditor("jsonc");

function read(text) {
  const outsideStrings = (pattern) => new RegExp(`("(?:[^"\\\\]|\\\\.)*")|${pattern.source}`, "gs");
  const plain = text
    .replace(outsideStrings(/\/\/[^\r\n]*|\/\*.*?\*\//), "$1")
    .replace(outsideStrings(/,(?=\s*[\]}])/), "$1");
  return plain.trim() === "" ? {} : JSON.parse(plain);
}

/** Any whitespace and comments between any two tokens. */
function untidy(gaps, trailingCommas) {
  const container = (open, members, close) =>
    fc
      .tuple(members, trailingCommas, gaps)
      .map(([all, comma, gap]) => `${open}${all.join(",")}${comma && all.length > 0 ? "," : ""}${gap}${close}`);
  const spaced = (inner) => fc.tuple(gaps, inner, fc.oneof(fc.constant(""), gaps)).map((parts) => parts.join(""));
  const object = (inner) => {
    const pairs = fc.uniqueArray(fc.tuple(fc.constantFrom("a", "b", "c", "名"), gaps, spaced(inner)), {
      selector: ([key]) => key,
    });
    return container(
      "{",
      pairs.map((all) => all.map(([key, gap, value]) => `${gap}"${key}":${value}`)),
      "}",
    );
  };
  const scalar = fc.constantFrom("1.50", '"x // y"', '"\\u00e9,]"', "true");
  const nested = (inner) =>
    fc.oneof(scalar, object(inner), container("[", fc.array(spaced(inner), { maxLength: 2 }), "]"));
  return spaced(object(nested(nested(scalar)))).map((text) => `${text}\n`);
}

const tidy = fc
  .tuple(untidy(fc.constant(""), fc.constant(false)), fc.constantFrom("", "  ", "    ", "\t"))
  .map(([text, unit]) => `${JSON.stringify(JSON.parse(text), null, unit)}\n`);

describe("strict JSON", () => {
  const documents = fc.oneof(
    tidy,
    untidy(joined([" ", "\t", "\n", "\n  "], 2), fc.constant(false)),
    joined([" ", "\n"], 3),
  );
  const strictly = (text) => (text.trim() === "" ? {} : JSON.parse(text));
  treeProperties({
    editor: jsonEditor("json"),
    documents: saved(documents),
    values: values({ nulls: true }),
    read: strictly,
  });
});

describe("JSON with comments", () => {
  const gaps = joined([" ", "\n", "\n\t", "\n\t", ' // a, "b" }\n', "/* ], */", "/* x\n y */"], 2);
  const documents = saved(fc.oneof({ weight: 9, arbitrary: untidy(gaps, fc.boolean()) }, gaps));
  treeProperties({ editor, documents, values: values({ nulls: true }), read });
});

test.each([
  ["", '{\n  "s": {\n    "x": [\n      1\n    ]\n  }\n}\n'],
  ['{\n\t"a": 1\n}', '{\n\t"a": 1,\n\t"s": {\n\t\t"x": [\n\t\t\t1\n\t\t]\n\t}\n}'],
  ['{\r\n    "s": {}\r\n}\r\n', '{\r\n    "s": {\r\n        "x": [\r\n            1\r\n        ]\r\n    }\r\n}\r\n'],
  [
    '{\n  "s": {\n    "a": 1, // why\n  },\n}',
    '{\n  "s": {\n    "a": 1, // why\n    "x": [\n      1,\n    ],\n  },\n}',
  ],
  ['{"a":1}', '{"a":1,"s":{"x":[1]}}'],
  ['{ "a": 1 }', '{ "a": 1, "s": { "x": [1] } }'],
  ['{\n  "s": {"a": 1}\n}', '{\n  "s": {"a": 1, "x": [1]}\n}'],
])("follows the habits of %j", (text, expected) => {
  expect(editor.set(draftOf(text), ["s", "x"], [1]).text).toBe(expected);
});

test.each([
  ["json", '{\n"a": 1 // why\n}', 2, /comments are not allowed/],
  ["json", '{\n"a": 1,\n}', 2, /trailing comma/],
  ["json-comments", '{\n"a": [1, // x, y\n// z, w\n]}', 2, /trailing comma/],
  ["json-comments", '{\n"a": }', 2, /value is missing/],
  ["jsonc", '{\n"a": 1\n"b": 2}', 3, /comma is missing/],
  ["jsonc", '{"a": "C:\\dir"}', 1, /backslash/],
  ["jsonc", "{}\n{}", 2, /more text/],
  ["jsonc", "[".repeat(100_000), undefined, /nested too deeply/],
])("%s refuses broken text, case %#", (syntax, text, line, message) => {
  expect(refusal(() => jsonEditor(syntax).parse(text))).toEqual({ line, message: expect.stringMatching(message) });
});

test("the last of a repeated key counts, and removing the key removes each", () => {
  const text = '{"a": 1, "b": 2, "a": 3}';
  expect(editor.parse(text)).toEqual({ a: 3, b: 2 });
  expect(editor.set(draftOf(text), ["a"], 4).text).toBe('{"a": 1, "b": 2, "a": 4}');
  expect(editor.unset(draftOf(text), ["a"]).text).toBe('{"b": 2}');
});

test("a lone string is a list only while it has company", () => {
  const draft = editor.append(draftOf('{"files": "A\\u002emd"}'), ["files"], "B.md");
  expect(draft.text).toBe('{"files": ["A\\u002emd", "B.md"]}');
  expect(editor.removeAt(draft, ["files"], 1)).toEqual(draftOf('{"files": "A\\u002emd"}'));
});

test("comments that the user put in and around our entry stay", () => {
  const added = editor.set(draftOf("{}"), ["s", "x"], { a: 1 });
  const text = added.text.replace('"x"', '// above\n    "x"').replace("1", `1 // a lone " ${"within ".repeat(9)}`);
  const replaced = editor.set({ ...added, text }, ["s", "x"], { a: 2 });
  expect(replaced.text).toBe(text.replace("1", "2"));
  expect(editor.unset(replaced, ["s", "x"]).text).toBe('{\n  "s": {\n    // above\n  }\n}');
});

test("our container goes even if the user has already deleted the entry", () => {
  const { marks } = editor.set(draftOf('{"a": 1}'), ["s", "x"], 1);
  const draft = editor.unset({ text: '{"a": 1, "b": 2, "s": {}}', marks }, ["b"]);
  expect(editor.unset(draft, ["s", "x"])).toEqual(draftOf('{"a": 1}'));
});

test("marks do not depend on the order of edits or on line ends", () => {
  const marks = (text, keys) => keys.reduce((draft, key) => editor.set(draft, [key, "x"], 1), draftOf(text)).marks;
  expect(marks("\n", ["a", "b"])).toEqual(marks("\r\n", ["b", "a"]));
});

test("a new document is the same whether its entries are written at once or one by one", () => {
  const editor = jsonEditor("json");
  const value = fc.jsonValue({ maxDepth: 2 }).map((each) => JSON.parse(JSON.stringify(each)));
  const entry = fc.record({ table: fc.constantFrom("a", "b"), key: fc.constantFrom("x", "y", "z"), value });
  const isMember = ({ table }) => table === "a";
  fc.assert(
    fc.property(
      fc.uniqueArray(entry, { minLength: 1, selector: (each) => (isMember(each) ? each : each.key) }),
      (given) => {
        const entries = given.map((each) => ({
          at: [each.table, each.key],
          isMember: isMember(each),
          value: each.value,
        }));
        const oneByOne = entries.reduce(
          (draft, each) => editor[each.isMember ? "append" : "set"](draft, each.at, each.value),
          { text: "", marks: [] },
        );
        expect(editor.writeAll(entries)).toEqual(oneByOne);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
