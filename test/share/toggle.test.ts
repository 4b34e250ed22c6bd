import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { skill, snapshot, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { everything, LIVED_IN } from "../support/setups.ts";

const cells = (box, id) => box.json("list").items.find(({ kind, name }) => `${kind}/${name}` === id).harnesses;

describe("disable and enable", () => {
  test.each(["skill/tidy", "agent/checker", "command/greet", "rule/style", "mcp/db", "hook/guard"])(
    "take %s out of every harness, and put it back as it was",
    (id) => {
      const box = sandbox({ ...everything(), ...LIVED_IN });
      box.ok("apply");
      const on = box.tree();
      box.ok(`disable ${id}`);
      expect(box.read("tackroom.lock")).not.toContain(id);
      const outputs = Object.entries(box.tree()).filter(([path]) => !/^\.?tackroom/.test(path));
      expect(outputs.filter((entry) => new RegExp(`\\b${id.split("/")[1]}\\b`).test(entry.join(" ")))).toEqual([]);
      expect(cells(box, id).claude.state).toBe("disabled");
      box.ok(`enable ${id}`);
      const sorted = (tree) => Object.entries(tree).map(([path, text]) => [path, [...text].sort().join("")]);
      // An entry may come back at another position in its file.
      expect(sorted(box.tree()).filter(([path]) => path !== "tackroom.lock")).toEqual(
        sorted(on).filter(([path]) => path !== "tackroom.lock"),
      );
      expect(box.read("tackroom.toml")).toBe(everything()["tackroom.toml"]);
    },
  );

  test("keep a line that the user has commented", () => {
    const config = `${harnesses("claude")}[mcp.a]\ncommand = "a"\nenabled = true # on purpose\n`;
    const box = sandbox({ "tackroom.toml": config });
    for (const verb of ["disable", "enable"]) box.ok(`${verb} mcp/a`);
    expect(box.read("tackroom.toml")).toBe(config);
  });

  test("rename an unmanaged skill's file, as a renamed folder would still load", () => {
    const box = sandbox({ "tackroom.toml": harnesses("claude"), ".claude/skills/own/SKILL.md": skill("own") });
    expect(box.json("remove skill/own").error.code).toBe("unmanaged_item");
    box.ok("disable skill/own");
    expect(Object.keys(snapshot(join(box.project, ".claude/skills/own")))).toEqual(["SKILL.md.disabled"]);
    box.write({ ".claude/skills/own/SKILL.md.disabled": skill("own", "Edited while off.") });
    box.ok("enable skill/own");
    expect(box.read(".claude/skills/own/SKILL.md")).toContain("Edited while off.");
  });

  test("switch a natively installed plugin in the harness's settings", () => {
    const settings = '{\n\t"enabledPlugins": { "linear@official": true }\n}';
    const box = sandbox({ "tackroom.toml": harnesses("claude"), ".claude/settings.json": settings });
    expect(cells(box, "plugin/linear@official").claude.state).toBe("unmanaged");
    box.ok("disable plugin/linear@official");
    expect(box.read(".claude/settings.json")).toBe(settings.replace("true", "false"));
  });

  test("show a hold in the harness's own config, and leave it", () => {
    const box = sandbox(everything(["claude", "gemini"]));
    const held = '{"skills":{"disabled":["tidy"]}}';
    write(box.home, { ".gemini/settings.json": held });
    box.ok("apply");
    expect(cells(box, "skill/tidy")).toMatchObject({
      claude: { state: "installed" },
      gemini: { state: "held", reason: expect.stringContaining("~/.gemini/settings.json") },
    });
    expect(box.ok("enable skill/tidy").stdout).toContain("is still");
    expect(readFileSync(join(box.home, ".gemini/settings.json"), "utf8")).toBe(held);
  });
});

describe("undo", () => {
  test("goes back one change at a time, tackroom.toml and the lock included", () => {
    const box = sandbox({ ...everything(), ...LIVED_IN });
    const trees = ["apply", "disable mcp/db", "remove skill/tidy", "uninstall"].map((command) => {
      const before = box.tree();
      box.ok(command);
      return [command, before];
    });
    for (const [command, before] of trees.toReversed()) {
      expect(box.json("undo").undone).toBe(command);
      expect(box.tree()).toEqual(before);
    }
    expect(box.json("undo")).toMatchObject({ code: 2, error: { code: "nothing_to_undo" } });
  });

  test("refuses when a file has changed since", () => {
    const box = sandbox(everything(["claude"]));
    box.ok("apply");
    box.write({ ".mcp.json": `${box.read(".mcp.json")}\n` });
    const before = box.tree();
    expect(box.json("undo")).toMatchObject({ code: 2, error: { code: "changed_since" }, changed: [".mcp.json"] });
    expect(box.tree()).toEqual(before);
  });
});

test("a removed item goes to the trash, from which old and excess batches are emptied", () => {
  needs("links");
  const box = sandbox(everything(["claude"]));
  const trash = join(box.home, ".local/state/tackroom/trash");
  const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().replaceAll(":", ".");
  write(trash, {
    [`${daysAgo(1)} p 1 5/kept`]: "",
    [`${daysAgo(2)} p 1 ${600 << 20}/huge`]: "",
    [`${daysAgo(31)} p 1 5/old`]: "",
  });
  box.ok("remove agent/checker");
  expect(box.has(".tackroom/agents/checker.md")).toBe(false);
  const files = Object.entries(snapshot(trash)).filter(([, state]) => state !== "folder");
  expect(files.map(([path]) => path.replace(/^[^/]+\//, ""))).toEqual(["kept", ".tackroom/agents/checker.md"]);
});
