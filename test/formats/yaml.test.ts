import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { parseYaml } from "../../src/formats/yaml.ts";
import { yamlListEditor as editor } from "../../src/formats/yaml-list.ts";
import { stringifyYaml } from "../../src/formats/yaml-write.ts";
import {
  damaged,
  draftOf,
  expectSame,
  holds,
  hostileText,
  joined,
  refusal,
  saved,
  toCrlf,
  values,
} from "./arbitraries.ts";

const customTags = [{ tag: "tag:yaml.org,2002:js", resolve: (source) => ({ $js: source }) }];
const read = (text, version = "1.2") => parse(text, { version, customTags, logLevel: "error" });
const members = fc.oneof(
  values({ nulls: true }),
  hostileText.map((code) => ({ env: { KEY: { $js: code } } })),
);

describe("documents", () => {
  test("what stringifyYaml writes reads the same in YAML 1.1 and 1.2", () => {
    holds(
      fc.property(members, (value) => {
        const text = stringifyYaml(value);
        for (const result of [parseYaml(text), read(text), read(text, "1.1")]) expectSame(result, value);
      }),
    );
  });

  test("it writes block style, quoting only where it must", () => {
    expect(stringifyYaml({ a: "Reads, then writes", b: [{ c: "no", d: [] }], e: "x\ny\u2028" })).toBe(
      'a: Reads, then writes\nb:\n  - c: "no"\n    d: []\ne: "x\\ny\\u2028"\n',
    );
  });

  test("a very long key survives", () => {
    const value = [{ ["k".repeat(2000)]: { a: 1 } }];
    expect(read(stringifyYaml(value))).toEqual(value);
  });

  test("blank text is null, and modest aliases are followed", () => {
    expect([parseYaml(""), parseYaml("# note\n"), parseYaml("a: &x [1]\nb: *x")]).toEqual([
      null,
      null,
      { a: [1], b: [1] },
    ]);
  });

  const levels = Array.from({ length: 30 }, (_, at) => `k${at + 1}: &a${at + 1} [*a${at}, *a${at}]\n`);
  test.each([
    ["a: 1\nb: 2\na: 3\n", 3],
    ["a: 1\nb: x: y\n", 2],
    [`k0: &a0 x\n${levels.join("")}`, undefined],
    ["&a [*a]", undefined],
    ["a\n---\nb\n", undefined],
  ])("refuses bad text, case %#", (text, line) => {
    expect(refusal(() => parseYaml(text))).toEqual({ line, message: expect.any(String) });
  });
});

describe("patch lists", () => {
  const ITEMS = [
    "- id: a # why\n  config:\n    k: !!js process.env.K ?? ''\n    # off: 1\n",
    "-\n  name: '名 # x'\n",
    "- text: |\n    - no item\n    # no comment\n\n",
    "- text: |+\n    kept\n\n",
    "- !custom { a: [1,\n    2] }\n",
    '- "x\n  - y"\n',
    "- - 1\n  - 2\n",
    "-\n",
    "# note\n",
    "\n",
  ];
  const block = fc
    .tuple(joined(ITEMS, 4), fc.constantFrom("", "  "))
    .map(([text, indent]) => text.replace(/^(?=.)/gm, indent));
  const flow = fc.constantFrom(
    "[]\n",
    "  []\n",
    "[ ]\n",
    "[] # none\n",
    "[]\n  # none\n",
    "[\n]\n",
    "[a, 'b]', ]\n",
    "[\n  { id: a }, # ,]\n  b#c\n]\n",
  );
  const documents = saved(
    fc
      .tuple(
        fc.constantFrom("", "", "# head\n", "---\n", "%YAML 1.2\n--- # c\n"),
        fc.oneof(block, block, flow),
        fc.constantFrom("", "", "# tail\n", "...\n"),
      )
      .map((parts) => parts.join("")),
  );
  const additions = fc.array(fc.tuple(members, members, fc.nat()), { minLength: 1, maxLength: 3 });

  function removeAll(start, count, wanted) {
    return wanted.reduce(
      (draft, [, , pick], at) => editor.removeAt(draft, [], count + (pick % (wanted.length - at))),
      start,
    );
  }

  test("members go in, change, and come out in any order without a trace", () => {
    holds(
      fc.property(documents, additions, fc.boolean(), (text, wanted, convert) => {
        const theirs = editor.parse(text);
        const ours = (draft) => read(draft.text).slice(theirs.length);
        let draft = wanted.reduce((at, [value]) => editor.append(at, [], value), draftOf(text));
        expectSame(
          ours(draft),
          wanted.map(([value]) => value),
        );
        draft = wanted.reduce((at, [, next], index) => editor.replaceAt(at, [], theirs.length + index, next), draft);
        expectSame(read(draft.text), [...theirs, ...wanted.map(([, next]) => next)]);
        const checkOut = convert ? toCrlf : String;
        expect(removeAll({ ...draft, text: checkOut(draft.text) }, theirs.length, wanted)).toEqual(
          draftOf(checkOut(text)),
        );
      }),
    );
  });

  test("many edits at once give what they give singly", () => {
    const changes = fc.array(fc.tuple(fc.nat(5), fc.option(members, { nil: undefined })), { maxLength: 5 });
    holds(
      fc.property(documents, fc.array(members, { maxLength: 3 }), changes, (text, added, wanted) => {
        const changed = wanted.filter(([index]) => index < editor.parse(text).length);
        const singly = [...new Map(changed)]
          .sort(([a], [b]) => b - a)
          .reduce(
            (at, [index, value]) =>
              value === undefined ? editor.removeAt(at, [], index) : editor.replaceAt(at, [], index, value),
            added.reduce((at, value) => editor.append(at, [], value), draftOf(text)),
          );
        const edits = [...new Map(changed)].map(([step, value]) => ({ step, value }));
        edits.push(...added.map((value) => ({ step: undefined, value })));
        expect(editor.editMany(draftOf(text), [], edits)).toEqual(singly);
      }),
    );
  });

  test("any member of the user's can be replaced or removed", () => {
    holds(
      fc.property(documents, fc.nat(), (text, pick) => {
        const theirs = editor.parse(text);
        fc.pre(theirs.length > 0);
        const index = pick % theirs.length;
        expect(editor.parse(editor.replaceAt(draftOf(text), [], index, { a: 1 }).text)).toEqual(
          theirs.with(index, { a: 1 }),
        );
        expect(read(editor.removeAt(draftOf(text), [], index).text)).toHaveLength(theirs.length - 1);
      }),
    );
  });

  test("damaged text gives nothing worse than a FormatError", () => {
    holds(
      fc.property(damaged(documents), (text) => {
        refusal(() => expect(editor.parse(editor.append(draftOf(text), [], "ours").text).at(-1)).toBe("ours"));
      }),
    );
  });

  test("[] becomes a block list, and comes back even without marks", () => {
    const { text } = editor.append(draftOf("# mine\n[]\n"), [], { id: "a", key: { $js: "process.env.K ?? ''" } });
    expect(text).toBe("# mine\n- id: a\n  key: !!js process.env.K ?? ''\n");
    expect(editor.removeAt(draftOf(text), [], 0).text).toBe("# mine\n[]\n");
  });

  test("what the user adds to a file that we made stays, and the file stays a list", () => {
    const draft = editor.append(draftOf(""), [], { id: "a" });
    expect(editor.removeAt({ ...draft, text: `${draft.text}- id: b\n` }, [], 0).text).toBe("- id: b\n");
    expect(editor.removeAt({ ...draft, text: `# mine\n${draft.text}` }, [], 0).text).toBe("# mine\n[]\n");
  });

  test("unknown tags are read past", () => {
    expect(editor.parse("- !a x\n- !!b [1]\n- !c { k: 1 }\n")).toEqual(["x", [1], { k: 1 }]);
  });

  test("keys, and documents that are no list, are refused", () => {
    expect(refusal(() => editor.set(draftOf("[]"), ["a"], 1))?.message).toMatch(/no keys/);
    for (const text of ["a: 1", "null", "{}"])
      expect(refusal(() => editor.parse(text))?.message).toMatch(/must be a list/);
  });
});
