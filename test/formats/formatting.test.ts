import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { format } from "prettier";
import { afterAll, describe, expect, test } from "vitest";
import { blockEditor } from "../../src/formats/blocks.ts";
import { essenceOf, formattersSkip, sameMeaning, sameValueMeaning } from "../../src/formats/formatting/index.ts";
import { stringifyToml } from "../../src/formats/toml-write.ts";

const ROOT = join(import.meta.dirname, "../..");
const BIOME = join(ROOT, "node_modules/@biomejs/biome/bin/biome");
const scratch = mkdtempSync(join(tmpdir(), "tackroom-formatting-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const PRETTIER_OPTIONS = [
  {},
  { proseWrap: "always", printWidth: 30, singleQuote: true, semi: false, useTabs: true, tabWidth: 4 },
  { proseWrap: "never", endOfLine: "crlf", trailingComma: "none", quoteProps: "consistent", arrowParens: "avoid" },
];
const BIOME_OPTIONS = [[], ["--javascript-formatter-quote-style=single", "--semicolons=as-needed", "--line-width=40"]];

const fence = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n`;
const essence = (name, text) => essenceOf(name, Buffer.from(text))?.toString();
const same = (name, a, b) => sameMeaning(name, Buffer.from(a), Buffer.from(b));

function expectOnlyFormatting(name, before, after) {
  expect(essence(name, after), `${name}: ${after}`).toBe(essence(name, before));
  expect(same(name, before, after), `${name}: ${after}`).toBe(true);
}

const SAMPLES = {
  "lists.md": "* one\n* two\n    + deep\n\n1) a\n1) b\n\ntext\n\n3. c\n7. d\n\n- [X] done\n- [ ] open\n",
  "headings.md": "Title\n=====\nPart\n---\n### Closed ###\n***\n_ _ _\n## C#\n",
  "inline.md": "__Bold__, *slanted* and ***both***; `` code `` and `a  b`, 2 * 3, snake_case, a\\\nbreak.\n",
  "links.md": "[a](<b.md> 'Title') [c](x?a=1&amp;b=2) [d][Ref] <https://example.com>\n\n[Ref]: <https://example.com>\n",
  "table.md": "Name|Use\n:-|-:\n`a`|reads - writes\nshort|\n",
  "wrapped.md": "> A long quoted line - with a dash, 1. a number and a # sign, that goes on\nlazily + further.\n",
  "false-list.md": "settings:\n      - first\n      - second\n",
  "chinese.md": "这是一个很长的句子，它会在任何两个字之间换行，而不需要空格。\n",
  "frontmatter.md":
    "---\nname:   'it''s'\ntools: [Read,Grep,   Glob, WebFetch, WebSearch]\nnote: >\n  folded\n  text\n---\nBody\n",
  "loose.md": "---\ndescription: Use when: asked\nglobs: *.ts\n---\n* Body\n",
  "fences.md": [
    fence("ts", "type A = 'first-long-member'|'second-long-member'\nconst f = x => ({'a':1.50})"),
    fence("json", "{'a':[1,2,],}"),
    fence("yaml", "a:   'b'\n---\nc: [1,2]"),
    fence("js", "this does not ( parse  "),
    fence("python", "if a:  \n    b( 'c' )"),
    "~~~css\nA{COLOR:#FFF}\n~~~\n",
    `\`\`\`\`markdown\n* b\n\n${fence("js", "c( 'd' )")}\`\`\`\`\n`,
    "> ```js\n> if (a) {b()}\n> ```\n",
    "1. Run\n   ```js\n   a( 'b' )\n   ```\n",
  ].join("\n"),
  "quoted-skill.md": fence("md", "---\nname: 'a'\n---\n* b"),
  "open-fence.md": "- a\n  ```sh\n  b\n\nc\n",
  "page.mdx": "import {A} from './a'\n\n* item\n\n<A b='c'   d={1.0} />\n",
  "data.json": '{"a":[1,2,{"b":1.50}],\n"c":"x  y"}',
  "data.jsonc": '{// why\n"a":[1,2,],\n"b":2 /* too */}',
  "data.json5": "{'a':.5,b:'c',}",
  "data.yaml": "---\n? a\n: 'b''c'\nd:   {e: 1,f: [x,y]}\ng: &h\n    - i\nj: *h\n",
  "numbers.js": "x = [0XAB, 1.50, .5, 5., 1.0E+10, 1e-07, 0.0, 10n, 5..toFixed(), /a/mig, new A];;",
  "strings.cjs": `'use strict'\nx = {'a': 'it\\'s', 'b-c': "say \\"hi\\"", 1: y => (y)}`,
  "operators.mjs": "const ok = a && (b && c)\n  // why\n  && (d % e * f)",
  "templates.js": "css`a{color:#FFF;margin:${b}}`; gql`query{a,b}`; html`<b   c='d'>e</b>`",
  "view.jsx": "x = <p title='&quot;a&quot;'>Some long words before <b>the bold part</b> and after it <i>too</i></p>",
  "types.ts": "interface A {a: 1, 'b': (string)}\ntype B = | 'a' | 'b'\nenum C {'d' = 1}\nconst e = <T,>(f: T) => <T>f",
  "style.css": "A:hover>b,[c=d] .E{COLOR:#FFF;margin:.50PX 1.0em!important;content:'a'}@media(min-width:1px){a{b:c}}",
  "style.scss": "@use 'a';$b:1px;// why\n.c{&:hover{@include d($b,2)}}",
  "style.less": "@a:1px;.b{.c();width:(@a*2)}",
  "page.html":
    "<!DOCTYPE html><ul><li>a<li CLASS='b  c' style='d:e' onclick=\"f('g')\">h<BR></ul><script>i('j')</script>",
  "view.vue": "<template><a :b=\"c+1\" @d='e( )'>{{f|g}}</a></template><script>export default {h:'i'}</script>",
  "query.graphql": "query A($b:Int,$c:Int){d(e:$b){f,g}}",
};

describe("formatting changes neither the essence nor the meaning", () => {
  test.each(Object.entries(SAMPLES))("Prettier on %s", async (name, text) => {
    for (const options of PRETTIER_OPTIONS) {
      expectOnlyFormatting(name, text, await format(text, { filepath: name, ...options }));
    }
  });

  test.each(BIOME_OPTIONS.map((options) => [options]))("Biome with %j", (options) => {
    const cwd = mkdtempSync(join(scratch, "biome-"));
    // By default, and always in a fence, Biome rewrites frontmatter as prose, which does change the meaning.
    writeFileSync(join(cwd, "biome.json"), JSON.stringify({ markdown: { parser: { frontmatter: true } } }));
    const samples = Object.entries(SAMPLES).filter(([name]) => name !== "quoted-skill.md");
    for (const [name, text] of samples) writeFileSync(join(cwd, name), text);
    spawnSync(process.execPath, [BIOME, "format", "--write", ...options, "."], { cwd });
    const read = (name) => readFileSync(join(cwd, name), "utf8");
    expect(read("numbers.js")).not.toBe(SAMPLES["numbers.js"]);
    for (const [name, text] of samples) expectOnlyFormatting(name, text, read(name));
  });

  test("in the Markdown of a TOML or .mdc file", async () => {
    const bodies = Object.entries(SAMPLES).flatMap(([name, text]) => (name.endsWith(".md") ? [text] : []));
    const toml = (prompt) => stringifyToml({ description: "It's `a`", prompt: prompt.trim() });
    for (const body of [...bodies, 'Say "a" * \\d, then """ and \'\'\'', "One *short* line that is wrapped in two"]) {
      for (const options of PRETTIER_OPTIONS) {
        const formatted = await format(body, { parser: "markdown", ...options });
        expectOnlyFormatting("a.toml", toml(body), toml(formatted));
        expectOnlyFormatting("a.mdc", body, formatted);
      }
    }
  });
});

describe("a change of meaning is found", () => {
  test.each([
    ["a.md", fence("python", "if a:\n    b()\n    c()"), fence("python", "if a:\n    b()\nc()")],
    ["a.md", fence("sh", "cat <<E\n a\nE"), fence("sh", "cat <<E\na\nE")],
    ["a.md", fence("sh", "echo '$a'"), fence("sh", 'echo "$a"')],
    ["a.md", fence("js", "(a+b)*c"), fence("js", "a+b*c")],
    ["a.md", fence("js", "a ( b"), fence("js", "a b")],
    ["a.md", fence("yaml", "a:\n  b: 1"), fence("yaml", "a:\nb: 1")],
    ["a.md", "Run `a  b`.", "Run `a b`."],
    ["a.md", "- a\n  - b", "- a\n- b"],
    ["a.md", "- a", "1. a"],
    ["a.md", "1. a", "2. a"],
    ["a.md", "a part", "apart"],
    ["a.md", "a\n\nb", "a\nb"],
    ["a.md", "> a", "a"],
    ["a.md", "[a](b_c.md)", "[a](b*c.md)"],
    ["a.md", "Edit *.ts", "Edit _.ts"],
    ["a.md", "---\na: true\n---\n", "---\na: 'true'\n---\n"],
    ["a.md", "---\na: b\n---\n", "---\na: b\n"],
    ["a.js", "'a b'", "'a  b'"],
    ["a.js", "f(`a b`)", "f(`a  b`)"],
    ["a.js", "() => { return a }", "() => { return\na }"],
    ["a.js", "a; b", "a b"],
    ["a.js", "x = [a, , b]", "x = [a, b]"],
    ["a.js", "x = '1.50'", "x = '1.5'"],
    ["a.js", "// a part", "// apart"],
    ["a.jsx", "<p>a <b/></p>", "<p>a<b/></p>"],
    ["a.ts", "type A = (b | c)[]", "type A = b | c[]"],
    ["a.json", '{"a":"1"}', '{"a":1}'],
    ["a.json", '{"a":1}', '{"a":1,}'],
    ["a.json", '{"a":1}', "{a:1}"],
    ["a.yaml", "a: |\n  b\n  c", "a: |\n  b c"],
    ["a.toml", 'a = "b c"', 'a = "b  c"'],
    ["a.toml", 'a = """\n- b\n  - c"""', 'a = """\n- b\n- c"""'],
    ["a.css", "a .b{c:d}", "a.b{c:d}"],
    ["a.css", "a :hover{c:d}", "a:hover{c:d}"],
    ["a.css", ".A{c:'d e'}", ".a{c:'d e'}"],
    ["a.html", "<pre>a\n b</pre>", "<pre>a\nb</pre>"],
    ["a.html", "<b>a</b> c", "<b>a c</b>"],
    ["a.graphql", "{ a b }", "{ ab }"],
    ["a.py", "a = 1", "a  = 1"],
  ])("by the parsers, in %s: %j and %j", (name, a, b) => {
    expect([same(name, a, b), same(name, b, a)]).toEqual([false, false]);
  });

  test.each([
    ["a.md", "Stop, then go.", "Stop then go."],
    ["a.md", "Use (a) or b", "Use a or b"],
    ["a.md", "Try at most 3.", "Try at most 5."],
    ["a.md", "Never", "never"],
    ["a.md", "---\na: b, c\n---\n", "---\na: b c\n---\n"],
    ["a.md", "Use --force", "Use -force"],
    ["a.md", "## a", "### a"],
    ["a.md", "- [ ] a", "- [x] a"],
    ["a.md", "[a](b.md)", "[a](../b.md)"],
    ["a.md", fence("python", "a - b"), fence("python", "a + b")],
    ["a.md", fence("sh", "# rm a"), fence("sh", "rm a")],
    ["a.md", `${fence("js", "a")}b, c`, `${fence("js", "a")}b c`],
    ["a.js", "a - b", "a + b"],
    ["a.js", "a || b", "a && b"],
    ["a.js", "x = 10", "x = 100"],
    ["a.json", '"1.10.0"', '"1.1.0"'],
    ["a.json", '"a; b"', '"a b"'],
    ["a.toml", 'a = "b, c"', 'a = "b c"'],
  ])("by the essence too, in %s: %j and %j", (name, a, b) => {
    expect(essence(name, a)).not.toBe(essence(name, b));
    expect(same(name, a, b)).toBe(false);
  });
});

test("the essence stays as locks have recorded it", () => {
  const text = `---\nname: 'a'\n---\n## It's\n\n1. _Do_ \`this\`, (now).\n\n${fence("js", "f('a', 0.50);")}`;
  expect(essence("a.md", text)).toBe('name:aIt"s##*Do*this,(now).jsfa.5');
  expect(essence("a.toml", 'a = """\n- b"""\nc = 1')).toBe('a="bc=1');
});

test("other types and binary content have no essence", () => {
  for (const name of ["a.py", "a.sh", "a.txt", "md", "a.md/LICENSE"]) expect(essence(name, "a")).toBeUndefined();
  expect(essence("a.md", "a\0")).toBeUndefined();
  expect(essenceOf("a.md", Buffer.from([0xe9]))).toBeUndefined();
  expect(["a.mdc", "b/a.toml", "a.md"].map(formattersSkip)).toEqual([true, true, false]);
});

test("in a value, only strings of several lines are Markdown", () => {
  expect(sameValueMeaning({ a: ["* b\n* c"], d: 1 }, { d: 1, a: ["- b\n- c\n"] })).toBe(true);
  expect(sameValueMeaning({ a: "- b\n  - c" }, { a: "- b\n- c" })).toBe(false);
  expect(sameValueMeaning({ a: "*b*", c: "\n" }, { a: "_b_", c: "\n" })).toBe(false);
  expect(sameValueMeaning({ a: "b\n" }, { a: "b\n", c: null })).toBe(false);
});

describe("marked blocks", () => {
  const editor = blockEditor("html");
  const withBlocks = (content) =>
    editor.set(editor.set({ text: "* Mine\n", marks: [] }, ["a"], content), ["b"], "x").text;

  test.each([
    "* a\n* b",
    "1. a\n   * b\n     * c",
    "a|b\n-|-\n1|2",
    "> a",
    "- a\n\n  ```sh\n  ls\n  ```",
    "```js\na\n```",
    "@AGENTS.md",
  ])("are found after Prettier, when one ends with %j", async (content) => {
    for (const options of PRETTIER_OPTIONS) {
      const blocks = editor.parse(await format(withBlocks(content), { parser: "markdown", ...options }));
      expect(Object.keys(blocks)).toEqual(["a", "b"]);
      expectOnlyFormatting("x.md", content, blocks.a);
    }
  });

  test.each(["  ", "    ", "        ", "\t"])("are found when an older Prettier indents the end by %j", (indent) => {
    const text = withBlocks("- a\n  - b");
    const indented = text.replace("<!-- tackroom:end a", `${indent}$&`);
    expect(editor.parse(indented)).toEqual({ a: "- a\n  - b", b: "x" });
    expect(editor.set({ text: indented, marks: [] }, ["a"], "c").text).toBe(withBlocks("c"));
    expectOnlyFormatting("x.md", text, indented);
  });

  test("may quote their own end marker in indented code", () => {
    const content = "    <!-- tackroom:end a -->\n\nmore";
    expect(editor.parse(withBlocks(content)).a).toBe(content);
  });
});

describe("the runtime files", () => {
  const runtime = join(ROOT, "dist/runtime");
  const read = (folder, name) => readFileSync(join(folder, name), "utf8");

  test("are left alone by Biome", () => {
    const cwd = join(scratch, "runtime");
    cpSync(runtime, cwd, { recursive: true });
    execFileSync(process.execPath, [BIOME, "check", "--write", "--unsafe", "--error-on-warnings", "."], {
      cwd,
      stdio: "pipe",
    });
    for (const name of readdirSync(runtime)) expect(read(cwd, name), name).toBe(read(runtime, name));
  });

  test.each(readdirSync(runtime))("%s means the same after Prettier", async (name) => {
    const text = read(runtime, name);
    expectOnlyFormatting(name, text, await format(text, { filepath: name }));
  });
});
