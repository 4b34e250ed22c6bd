// Many edits at once give the bytes that the same edits give one by one.
import fc from "fast-check";
import { expect, test } from "vitest";
import { blockEditor } from "../../src/formats/blocks.ts";
import { jsonEditor } from "../../src/formats/json.ts";
import { tomlEditor } from "../../src/formats/toml.ts";

const server = (word) => ({ command: word, args: [word, "--stdio"] });
const reshaped = (word) =>
  word.startsWith("new") ? { url: word, headers: { a: word } } : { ...server(word), env: { A: word } };
const JSONC = jsonEditor("jsonc");
const CASES = [
  ["JSON", JSONC, ["servers"], server, '{\n  "model": "x"\n}\n'],
  ["JSON with comments", JSONC, ["servers"], server, '{\r\n\t"servers": {\r\n\t\t"own": 1, // mine\r\n\t},\r\n}'],
  ["JSON on one line", JSONC, ["a", "b"], server, '{"a":{"b":{"s":1}},"z":2}'],
  ["a JSON list", JSONC, ["deny"], String, '{\n  "deny": [\n    "own"\n  ]\n}\n', true],
  ["TOML", tomlEditor, ["mcp"], server, 'a = 1\n\n[mcp.own]\ncommand = "x"\n\n# Mine.\n[mcq]\nb = 2'],
  ["TOML with other keys", tomlEditor, ["mcp"], reshaped, '[mcp.own]\ncommand = "x"\n\n# Mine.\n[mcq]\nb = 2\n'],
  ["TOML with CRLF", tomlEditor, ["mcp"], reshaped, "a = 1\r\nb = 2"],
  ["a TOML list", tomlEditor, ["deny"], String, 'deny = ["own"] # mine\n', true],
  ["marked blocks", blockEditor("html"), [], String, "# Mine"],
];

test.each(CASES)("in %s", (_name, editor, container, contentOf, text, isList = false) => {
  const single = (draft, { step, value }) => {
    if (step === undefined) return editor.append(draft, container, value);
    if (isList)
      return value ? editor.replaceAt(draft, container, step, value) : editor.removeAt(draft, container, step);
    return value ? editor.set(draft, [...container, step], value) : editor.unset(draft, [...container, step]);
  };
  const added = (prefix, length) =>
    Array.from({ length }, (_, at) => ({
      step: isList ? undefined : `${prefix}${at}`,
      value: contentOf(`${prefix}${at}`),
    }));
  const fates = fc.array(fc.constantFrom("stays", "changes", "goes", "goes", "goes"), { minLength: 3, maxLength: 14 });
  fc.assert(
    fc.property(fates, fc.nat(5), (each, more) => {
      const first = added("s", each.length);
      const filled = editor.editMany({ text, marks: [] }, container, first);
      expect(filled).toEqual(first.reduce(single, { text, marks: [] }));

      const steps = (fate) => each.flatMap((one, at) => (one === fate ? [isList ? at + 1 : `s${at}`] : []));
      const edits = [
        ...steps("changes").map((step) => ({ step, value: contentOf(`new ${step}`) })),
        ...added("t", more),
        ...steps("goes")
          .map((step) => ({ step, value: undefined }))
          .reverse(),
      ];
      expect(editor.editMany(filled, container, edits)).toEqual(edits.reduce(single, filled));

      const all = first.map(({ step }, at) => ({ step: step ?? at + 1, value: undefined }));
      expect(editor.editMany(filled, container, all).text).toBe(text);
    }),
    { seed: 7, numRuns: 40 },
  );
});
