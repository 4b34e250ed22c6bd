import { writeFiles } from "../measure.mjs";
import { text } from "../workload.mjs";
import { config, many, OWN_FILES, projectOf } from "./project.mjs";

const COMMANDS = [
  ...["index", "index --check", "new extra", "list", "equip large", "capabilities large"],
  ...["apply large", "remove large", "agent helper large", "remove-agent helper", "delete extra"],
];

/** A capsule with this many reference files, skills and servers. */
function capsule(name, size) {
  const parts = many(size, (at) => `${name}-${at}`);
  const head = {
    name,
    "when-to-use": `Work on ${name}.`,
    status: "stable",
    files: { required: ["role.md"], recommended: parts.map((part) => `files/${part}.md`) },
    capabilities: {
      mcp: Object.fromEntries(parts.map((part) => [part, `capabilities/mcp/${part}.json`])),
      skills: parts.map((part) => `capabilities/skills/${part}`),
    },
  };
  const fields = Object.entries(head).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  const files = parts.flatMap((part) => [
    [`files/${part}.md`, text(part, 2000)],
    [`capabilities/mcp/${part}.json`, JSON.stringify({ command: "node", args: [part] })],
    [
      `capabilities/skills/${part}/SKILL.md`,
      `---\nname: ${part}\ndescription: About ${part}.\n---\n${text(part, 2000)}`,
    ],
  ]);
  return [["capsule.md", `---\n${fields.join("")}---\n`], ["role.md", text(name, 500)], ...files].map(
    ([path, content]) => [`registry/capsules/${name}/${path}`, content],
  );
}

/** Both the registry and its largest capsule grow. */
export function onRegistry(scale) {
  const { cwd, measure } = projectOf([...OWN_FILES, config("")]);
  measure("capsule init registry");
  writeFiles(cwd, [...many(100 * scale, (at) => capsule(`c${at}`, 1)).flat(), ...capsule("large", 30 * scale)]);
  return COMMANDS.map((words) => measure(`capsule ${words} --registry registry`));
}
