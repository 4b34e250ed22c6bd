import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { link, skill, snapshot, write } from "../support/files.ts";
import { ALL, harnesses, sandbox } from "../support/sandbox.ts";
import { SERVERS } from "../support/setups.ts";
import { denials, GUARD, guard, traces } from "./support.ts";

const SETUP = {
  "tackroom.toml": harnesses(ALL) + SERVERS + guard("hooks/guard.sh", "fail-closed = true"),
  "AGENTS.md": "Use tabs.\n",
  "skills/tidy/SKILL.md": skill("tidy"),
  "hooks/guard.sh": GUARD,
  "profiles/work.toml": 'harness = "claude"\n',
};

test.each(["a folder", "a link into dotfiles"])("the global set-up, as %s, is ejected and undone", (form) => {
  const box = sandbox();
  const env = { XDG_STATE_HOME: join(box.top, "state"), XDG_CACHE_HOME: join(box.top, "cache") };
  const dotfiles = join(box.top, "dotfiles");
  write(form === "a folder" ? join(box.home, ".config/tackroom") : dotfiles, SETUP);
  if (form !== "a folder") write(box.home, { ".config/tackroom": link(dotfiles) });
  box.ok("apply --global", { env });
  const before = [snapshot(box.home), snapshot(write(dotfiles, {}))];

  expect(box.json("eject --global", { env })).toMatchObject({ code: 0, folder: "~/.config/agent-files" });
  expect(traces(box.home)).toEqual(["", "/profiles", "/profiles/work.toml"].map((end) => `.config/tackroom${end}`));
  expect(snapshot(dotfiles)).toEqual(before[1]);
  expect(readFileSync(join(box.home, ".claude/CLAUDE.md"), "utf8")).toBe("Use tabs.\n");
  expect(readFileSync(join(box.home, ".claude/skills/tidy/SKILL.md"), "utf8")).toBe(skill("tidy"));
  const settings = join(box.home, ".claude/settings.json");
  expect(["ls", "touch forbidden"].map((command) => denials(box, command, { settings }))).toEqual([[], ["Not here."]]);

  box.ok("undo --global", { env });
  expect([snapshot(box.home), snapshot(dotfiles)]).toEqual(before);
  expect(box.json("status --global", { env })).toMatchObject({ code: 0, clean: true });
});
