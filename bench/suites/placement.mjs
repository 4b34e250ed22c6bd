import { join } from "node:path";
import { CLI, medians, row, scratch, timed, writeFiles } from "../measure.mjs";

const KEYS = Array.from({ length: 40 }, (_, index) => `h${index}`);

/** A plan for 40 harnesses that each choose among three folders, two of them shared, against one folder each. */
export default function placement() {
  const trial = (foldersOf) => {
    const { top, env } = scratch();
    const manifests = KEYS.map((key, index) => {
      const section = (kind) => ({ project: foldersOf(index).map((folder) => `${folder}/${kind}`) });
      const manifest = { name: key, skills: section("skills"), agents: section("agents") };
      return [`.config/tackroom/harnesses/${key}.yaml`, JSON.stringify(manifest)];
    });
    writeFiles(env.HOME, manifests);
    const cwd = writeFiles(join(top, "project"), [
      ["tackroom.toml", `harnesses = ${JSON.stringify(KEYS)}\n`],
      [".tackroom/skills/pdf/SKILL.md", "---\nname: pdf\ndescription: Reads PDFs.\n---\nRead it.\n"],
      [".tackroom/agents/lead.md", "---\ndescription: Leads.\n---\nLead.\n"],
    ]);
    return () => timed([process.execPath, CLI, "apply", "--dry-run"], { cwd, env }).ms;
  };
  const { choice, single } = medians(11, {
    choice: trial((index) => [`own${index}`, `shared${index}`, `shared${(index * 7 + 3) % 40}`]),
    single: trial((index) => [`own${index}`]),
  });
  const detail = `${choice.toFixed(0)} ms and ${single.toFixed(0)} ms`;
  return [
    row("A plan for 40 harnesses with three folders each, against one each", choice / single, { atMost: 2, detail }),
  ];
}
