import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onRegistry } from "../growth/capsules.mjs";
import { withAgents } from "../growth/fleet.mjs";
import { onFirstFormat, onMemory } from "../growth/memory.mjs";
import { config, many } from "../growth/project.mjs";
import { asSource, onSetup } from "../growth/setup.mjs";
import { ROOT, row } from "../measure.mjs";
import { text, WORKLOADS } from "../workload.mjs";

const rule = (at) =>
  `---\npaths: ["src/area-${at}/**"]\n---\n${text(`Rule ${at}`, 300).replaceAll(".\n", ` in area ${at}.\n`)}`;

/** Each gives the files of a project, at a scale of 1 or 10. */
const PROJECTS = {
  "300 items": (scale) => WORKLOADS.tackroom(scale),
  "50 servers": (scale) => [
    config(many(50 * scale, (at) => `[mcp.s${at}]\ncommand = "node"\nargs = ["${at}"]\n`).join("")),
  ],
  "30 hooks": (scale) => [
    config(many(30 * scale, (at) => `[hooks.h${at}]\nevent = "Stop"\ncommand = "echo ${at}"\n`).join("")),
  ],
  "100 rules": (scale) => [config(""), ...many(100 * scale, (at) => [`.tackroom/rules/rule-${at}.md`, rule(at)])],
  "100 permission rules": (scale) => [
    config(`[permissions]\ndeny = ${JSON.stringify(many(100 * scale, (at) => `Bash(tool-${at} *)`))}\n`),
  ],
  "30 packages": (scale) => [
    config('packages = ["packages/*"]\n[permissions]\ndeny = ["Read(.env)"]\n[mcp.db]\ncommand = "db"\n'),
    ...many(30 * scale, (at) => [`packages/p${at}/AGENTS.md`, text(`Package ${at}`, 500)]),
  ],
  "files of 200 kB": (scale) => [
    config(""),
    ["AGENTS.md", text("Instructions", 2e5 * scale)],
    [".tackroom/skills/long/SKILL.md", `---\nname: long\ndescription: Long.\n---\n${text("Long", 2e5 * scale)}`],
    [".tackroom/agents/long.md", `---\nname: long\ndescription: Long.\n---\n${text("Long", 2e5 * scale)}`],
  ],
};

const inEveryWay = (files) => async (scale) => [
  ...(await onSetup(files(scale))),
  ...asSource(files(scale)),
  ...(await withAgents(files(scale))),
];
const TRIALS = [
  ...Object.entries(PROJECTS).map(([name, files]) => [name, inEveryWay(files)]),
  ["100 capsules", onRegistry],
  ["1,000 memory records", onMemory],
  ["2,500 records in format 1", onFirstFormat],
];

/** The generated reference lists every command. `profile` only groups others, and `conformance` reads no set-up. */
const COMMANDS = [...readFileSync(join(ROOT, "docs/commands.md"), "utf8").matchAll(/^- `([a-z][a-z -]*[a-z])[ `]/gm)]
  .map(([, name]) => name)
  .filter((name) => !["profile", "conformance"].includes(name));
const commandOf = ({ words }) => COMMANDS.findLast((name) => `${words} `.startsWith(`${name} `));
const most = (runs, key) => runs.reduce((a, b) => (b[key] > a[key] ? b : a));

/** Every command, on a set-up and on ten times as much of one thing. GROWTH keeps to the trials whose names contain it. */
export default async function growth() {
  const [all, rows] = [[], []];
  for (const [name, times] of TRIALS.filter(([each]) => each.includes(process.env.GROWTH ?? ""))) {
    const [small, large] = [await times(1), await times(10)];
    const runs = large.map((run, at) => ({ ...run, name, before: small[at].ms, ratio: run.ms / small[at].ms }));
    all.push(...runs);
    if (process.env.VERBOSE)
      for (const run of runs) console.error(name, run.words, ...[run.ms, run.ratio, run.megabytes].map(Math.round));
    const worst = most(runs, "ratio");
    const detail = `\`${commandOf(worst)}\`: ${worst.ms.toFixed(0)} ms and ${worst.before.toFixed(0)} ms`;
    rows.push(row(`Ten times ${name}, in the command that grows most`, worst.ratio, { atMost: 10, detail }));
  }
  const largest = most(all, "megabytes");
  const detail = `\`${commandOf(largest)}\` on ten times ${largest.name}`;
  const left = COMMANDS.filter((name) => !all.some((run) => commandOf(run) === name));
  return [
    ...rows,
    row("The most memory in those runs", largest.megabytes, { atMost: 300, unit: "MB", detail }),
    row("Commands in those runs", COMMANDS.length - left.length, {
      atLeast: COMMANDS.length,
      unit: "commands",
      detail: left.length > 0 ? `left out: ${left.join(", ")}` : "",
    }),
  ];
}
