import { expect, test } from "vitest";
import { prose, skill } from "../support/files.ts";
import { RUNNABLE } from "../support/machine.ts";
import { markdown, toml } from "../support/parse.ts";
import { harnesses, NO_LINKS, sandbox } from "../support/sandbox.ts";

function applied(files, more = "") {
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex", "gemini") + more, ...files });
  box.ok("apply");
  return { ...box, edit: (place, old, now) => box.write({ [place]: box.read(place).replace(old, () => now) }) };
}

const AGENT = "---\r\n# Ask first.\r\ndescription: Reviews.\r\n---\r\nUse the Bash tool.\r\n\r\nBe brief.\r\n";

test("an edit of a translated agent reaches its source and the other harnesses, and undo brings it back", () => {
  const box = applied({ ".tackroom/agents/a.md": AGENT });
  box.edit(".codex/agents/a.toml", "Be brief.", "Be thorough.");
  box.edit(".codex/agents/a.toml", '"Reviews."', '"Reviews diffs."\nmodel = "gpt-6.1-sol"');
  box.edit(".gemini/agents/a.md", "Use the", "Always use the");
  const edited = box.tree();
  expect(box.json("apply").conflicts[0].message).toContain("`tackroom adopt agent/a` takes the edit");
  expect(box.json("adopt agent/a")).toMatchObject({ code: 0, adopted: ["agent/a"], conflicts: [] });
  expect(box.read(".tackroom/agents/a.md")).toBe(
    AGENT.replace("brief", "thorough").replace("Reviews", "Reviews diffs").replace("Use", "Always use"),
  );
  expect(toml(box.read("tackroom.toml"))["agent-frontmatter"]).toEqual({ codex: { a: { model: "gpt-6.1-sol" } } });
  expect(box.read(".claude/agents/a.md")).toContain("Be thorough.");
  expect(box.json("status").clean).toBe(true);
  box.ok("undo");
  expect(box.tree()).toEqual(edited);
});

test("a skill's edited, added and deleted files reach its source, without the extra instructions", () => {
  const box = applied(
    { ".tackroom/skills/s/SKILL.md": skill("s", "One.\n\nTwo."), ".tackroom/skills/s/old.md": "Old" },
    '[skills.s]\ninstructions = "EXTRA"\n',
  );
  box.edit(".agents/skills/s/SKILL.md", "One.", "First.");
  box.write({ ".agents/skills/s/old.md": null, ".agents/skills/s/run.sh": "#!/bin/sh\n" });
  box.ok("adopt s");
  expect(box.read(".tackroom/skills/s/SKILL.md")).toBe(skill("s", "First.\n\nTwo."));
  expect([box.has(".tackroom/skills/s/old.md"), box.tree()[".tackroom/skills/s/run.sh"]]).toEqual([
    false,
    `${RUNNABLE} #!/bin/sh\n`,
  ]);
  expect(box.json("status").clean).toBe(true);
});

test.each([".agents", ".claude"])("where links fail, an edit of the copy in %s reaches the source", (folder) => {
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex"), ".tackroom/skills/s/SKILL.md": skill("s") });
  box.ok("apply", NO_LINKS);
  box.write({ [`${folder}/skills/s/SKILL.md`]: skill("s", "Do it well.") });
  box.ok("adopt s", NO_LINKS);
  for (const each of [".tackroom", ".agents", ".claude"])
    expect(box.read(`${each}/skills/s/SKILL.md`)).toBe(skill("s", "Do it well."));
  expect(box.json("status", NO_LINKS).clean).toBe(true);
});

test("a command's placeholders come back in the source's form, beside a change of the source's own", () => {
  const box = applied({ ".tackroom/commands/c.md": prose("Fix $ARGUMENTS.\n\nStep one.\n\nStep two.") });
  box.edit(".gemini/commands/c.toml", "Step one.", "Look at !{git log} and {{args}}.");
  box.edit(".tackroom/commands/c.md", "Step two.", "The last step.");
  box.ok("adopt command/c");
  expect(markdown(box.read(".claude/commands/c.md")).body).toBe(
    "Fix $ARGUMENTS.\n\nLook at !`git log` and $ARGUMENTS.\n\nThe last step.",
  );
});

test("an edit of a rule's block, and of a server's entry, reaches the source", () => {
  const box = applied({ ".tackroom/rules/r.md": "Use tabs.\n" }, '[mcp.docs]\nurl = "https://example.com/v1" # ours\n');
  box.edit("AGENTS.md", "Use tabs.", "Use spaces.");
  box.edit(".mcp.json", "v1", "v2");
  box.ok("adopt rule/r mcp/docs");
  expect(box.read(".tackroom/rules/r.md")).toBe("Use spaces.\n");
  expect(box.read("tackroom.toml")).toContain('url = "https://example.com/v2" # ours');
  expect(box.read(".codex/config.toml")).toContain("v2");
  expect(box.json("status").clean).toBe(true);
});

test("two edits of the same words change nothing", () => {
  const box = applied({ ".tackroom/agents/a.md": AGENT });
  box.edit(".codex/agents/a.toml", "brief", "kind");
  box.edit(".claude/agents/a.md", "brief", "harsh");
  const before = box.tree();
  expect(box.run("adopt agent/a")).toMatchObject({ code: 1, text: expect.stringContaining("its edit was not taken") });
  expect(box.tree()).toEqual(before);
});

test("an edited item from a git source becomes your own, and one that was not edited is refused", () => {
  const box = applied({});
  box.ok([
    "add",
    box.repo({ "skills/s/SKILL.md": skill("s", "Theirs."), "skills/s/more.md": "More" }).url,
    "--all",
    "--yes",
  ]);
  expect(box.json("adopt skill/s")).toMatchObject({ code: 2, error: { code: "unknown_item" } });
  box.edit(".agents/skills/s/SKILL.md", "Theirs.", "Ours.");
  expect(box.ok("adopt skill/s").stdout).toContain("it is now your own");
  expect([box.read(".tackroom/skills/s/SKILL.md"), box.read(".tackroom/skills/s/more.md")]).toEqual([
    skill("s", "Ours."),
    "More",
  ]);
  expect(box.json("status").clean).toBe(true);
});
