// A project as each released format stored it. These fixtures are never regenerated: a new format gets a new one.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { needs } from "../support/machine.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";

describe("a project with a lock of format 1", () => {
  const stored = () => {
    needs("links");
    const box = sandbox();
    cpSync(join(ROOT, "test/fixtures/formats/lock-1"), box.project, { recursive: true, verbatimSymlinks: true });
    return box;
  };

  test("applies with no conflict, and keeps its pin and files although the source is out of reach", () => {
    const box = stored();
    const { sources } = JSON.parse(box.read("tackroom.lock"));
    const { conflicts, notices } = box.json("apply");
    expect(conflicts).toEqual([]);
    expect(notices.filter(({ level }) => level === "error").map(({ item }) => item)).toEqual(["agent/helper"]);
    expect(JSON.parse(box.read("tackroom.lock")).sources).toEqual(sources);
    expect(box.read(".claude/agents/helper.md")).toContain("Help.");
    expect(box.read(".codex/agents/checker.toml")).toContain("gpt-6.1-sol");
  });

  test("uninstalls to the bytes that it had before", () => {
    const box = stored();
    box.ok("uninstall");
    expect(
      Object.fromEntries(Object.entries(box.tree()).filter(([path]) => !/^\.?tackroom(\/|\.toml|$)/.test(path))),
    ).toEqual({
      ".codex": "folder",
      ".codex/config.toml": expect.stringMatching(/^\d+ # mine\nmodel = "x"$/),
      ".mcp.json": expect.stringMatching(/^\d+ \{ \}$/),
      "AGENTS.md": expect.stringMatching(/^\d+ Mine\.\n$/),
    });
  });

  test.each([
    [(text) => text.replace('"format": 1', '"format": 99'), /tackroom\.lock: format 99 is newer/],
    [(text) => text.replace('  "owned"', '<<<<<<< HEAD\n  "owned"'), /tackroom\.lock:6: holds a merge conflict/],
  ])("is left alone once it is newer or damaged (%#)", (edit, message) => {
    const box = stored();
    box.write({ "tackroom.lock": edit(box.read("tackroom.lock")) });
    const before = box.tree();
    expect(box.run("apply")).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(box.tree()).toEqual(before);
  });
});
