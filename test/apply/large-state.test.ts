import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { write } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const CONFIG = ".config/tackroom/tackroom.toml";
const SERVERS = `${harnesses("claude")}[mcp.a]\ncommand = "a"\n[mcp.b]\ncommand = "b"\n`;
const history = (length) => ({ '"}]\\': [{ display: `$& \\" {[ ${"x".repeat(length)}\\` }] });

test.each([
  ["with the history last", (projects) => JSON.stringify({ mcpServers: { own: { command: "x" } }, projects }, null, 2)],
  [
    "with no servers yet, and CRLF",
    (projects) => JSON.stringify({ a: "{", projects }, null, "\t").replaceAll("\n", "\r\n"),
  ],
  ["on one line", (projects) => JSON.stringify({ projects, more: [projects], mcpServers: {} })],
])("a large ~/.claude.json %s is edited as a small one is, and comes back as it was", (_name, state) => {
  const [small, large] = [7, 300_000].map((length) => {
    const box = sandbox();
    const read = () => readFileSync(join(box.home, ".claude.json"), "utf8");
    write(box.home, { [CONFIG]: SERVERS, ".claude.json": state(history(length)) });
    box.ok("apply --global");
    box.ok("status --global");
    const applied = read();
    box.ok("uninstall --global --yes");
    expect(read() === state(history(length))).toBe(true);
    return applied.replace(/x{7,}/g, (run) => String(run.length === length));
  });
  expect(large).toBe(small);
  expect(Object.keys(JSON.parse(large).mcpServers)).toEqual(expect.arrayContaining(["a", "b"]));
});

test("undo brings back every byte of files that the journal holds in several pieces", () => {
  const noise = (length) => Buffer.from(Array.from({ length }, (_, at) => (at * at + (at >> 9)) % 256));
  const box = sandbox({
    "tackroom.toml": 'harnesses = ["codex"]\n',
    ".tackroom/skills/a/SKILL.md": "---\nname: a\ndescription: Has data.\n---\nRead it.\n",
    ".tackroom/skills/a/long.bin": noise(700_001),
    ".tackroom/skills/a/empty.bin": "",
  });
  box.ok("apply");
  const before = box.tree();
  box.ok("remove skill/a --yes");
  expect(box.has(".agents/skills/a")).toBe(false);
  box.ok("undo");
  expect(box.tree()).toEqual(before);
});
