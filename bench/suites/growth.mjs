import { execFileSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { CLI, ROOT, row, scratch, timed, withPeak, writeFiles } from "../measure.mjs";
import { text, WORKLOADS } from "../workload.mjs";

const HARNESSES = 'harnesses = ["claude", "codex", "opencode", "cursor", "gemini", "copilot"]\n';
const many = (length, make) => Array.from({ length }, (_, at) => make(at));
const ONE_HOOK = '[hooks.probe]\nevent = "SessionStart"\ncommand = "echo probe"\n';
const config = (more) => ["tackroom.toml", HARNESSES + more];
const rule = (at) =>
  `---\npaths: ["src/area-${at}/**"]\n---\n${text(`Rule ${at}`, 300).replaceAll(".\n", ` in area ${at}.\n`)}`;
/** Entries go among the user's own, which is more work than a new file is. */
const OWN_FILES = [
  ["AGENTS.md", text("Instructions", 2000)],
  [".mcp.json", '{\n  "mcpServers": {}\n}\n'],
  [".claude/settings.json", '{\n  "model": "opus"\n}\n'],
  [".codex/config.toml", 'model = "gpt-5"\n'],
  [".tackroom/tests/echo.toml", '[[steps]]\nshell = "echo hello"\nexpect = "ran"\n'],
];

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
/** In this order, as each starts from what the last has left. */
const BEFORE_AN_EDIT = [
  ...["apply", "undo", "apply", "status", "list", "cost", "doctor", "audit", "pack --out plugins --dry-run"],
  ...["prove --harness claude", "test --harness claude", "hook test probe", "run claude --foreground -- --version"],
  ...["mcp add extra -- node", "disable mcp/extra", "enable mcp/extra", "remove mcp/extra"],
  ...["status-hooks install", "status-hooks remove", "capsule init capsules"],
  ...["capsule new one --registry capsules", "capsule agent helper one --registry capsules"],
  ...["capsule remove-agent helper", "memory enable", "memory disable"],
];
const AFTER_AN_EDIT = [
  "apply",
  "uninstall",
  "undo",
  "eject",
  "init --harness claude,codex,gemini",
  "adopt --all",
  "undo",
];
const ON_A_MEMORY = [
  ...["decision create --task task_0000000000000001 --title X --context Y", "task create --title X"],
  ...["task note task_0000000000000001 --text X", "task list", "decision list", "status", "recover", "render"],
];

/** The same files with every item changed. */
const edited = (files) =>
  files.map(([path, text]) => [
    path,
    path.endsWith(".md") ? `${text}\nOne more line.\n` : text.replace(/command = "|Bash\(/g, "$&new-"),
  ]);

/** Gives a function that runs and measures commands in a new project. */
function projectOf(files) {
  const { top, env: bare } = scratch();
  const env = { ...bare, PATH: join(ROOT, ".harnesses/bin") + delimiter + bare.PATH };
  const cwd = writeFiles(join(top, "project"), files);
  const measure = (words) => {
    // Without the plan's cache, `status` plans in full.
    const cache = words === "status" ? { XDG_CACHE_HOME: join(top, "no-cache") } : {};
    return { words, ...withPeak(["--yes", ...words.split(" ")], { cwd, env: { ...env, ...cache } }) };
  };
  return { cwd, env, measure };
}

function timesOfSetup(files) {
  const { cwd, measure } = projectOf([...OWN_FILES, ...files]);
  appendFileSync(join(cwd, "tackroom.toml"), ONE_HOOK);
  const times = BEFORE_AN_EDIT.map(measure);
  writeFiles(cwd, edited(files.map(([path]) => [path, readFileSync(join(cwd, path), "utf8")])));
  return [...times, ...AFTER_AN_EDIT.map(measure)];
}

/** Another project follows this one through git. */
function timesOfSource(files) {
  const { cwd: upstream, env } = projectOf([]);
  const publish = (version) => {
    writeFiles(upstream, version);
    for (const words of ["init", "add --all", "-c user.name=b -c user.email=b@example.com commit -m Change"])
      execFileSync("git", words.split(" "), { cwd: upstream, env, stdio: "ignore" });
  };
  const { measure } = projectOf([...OWN_FILES, ["tackroom.toml", HARNESSES]]);
  publish(files);
  const added = measure(`add ${pathToFileURL(upstream)} --follow --name team`);
  publish(edited(files));
  return [added, ...["update", "remove source/team"].map(measure)];
}

function timesOfMemory(scale) {
  const { top, env } = scratch();
  const cwd = writeFiles(join(top, "project"), [config("")]);
  const memory = (words) =>
    JSON.parse(timed([process.execPath, CLI, "memory", ...words.split(" "), "--json"], { cwd, env }).stdout);
  memory("enable --yes");
  const { task } = memory("task create --title T");
  const { decision } = memory(`decision create --task ${task.id} --title D --context C`);
  const folder = join(cwd, ".tackroom/memory/records");
  const stored = (id) =>
    readFileSync(
      join(
        folder,
        readdirSync(folder).find((name) => name.startsWith(id)),
      ),
      "utf8",
    );
  const idOf = (kind, at) => `${kind}_${at.toString(16).padStart(16, "0")}`;
  const [taskText, decisionText] = [stored(task.id), stored(decision.id)];
  writeFiles(folder, [
    ...many(200 * scale, (at) => [`${idOf("task", at)}.json`, taskText.replace(task.id, idOf("task", at))]),
    ...many(800 * scale, (at) => [
      `${idOf("decision", at)}.json`,
      decisionText.replace(decision.id, idOf("decision", at)).replace(task.id, idOf("task", at >> 2)),
    ]),
  ]);
  return ON_A_MEMORY.map((words) => ({
    words: `memory ${words}`,
    ...withPeak(["memory", ...words.split(" ")], { cwd, env }),
  }));
}

/** The commands listed above, on a set-up and on ten times as much of one thing. */
export default function growth() {
  const trials = [
    ...Object.entries(PROJECTS).map(([name, files]) => [
      name,
      (scale) => [...timesOfSetup(files(scale)), ...timesOfSource(files(scale))],
    ]),
    ["1,000 memory records", timesOfMemory],
  ];
  const nameOf = ({ words }) => `\`${words.replace(/ (--|file:|task_).*/, "")}\``;
  const most = (runs, key) => runs.reduce((a, b) => (b[key] > a[key] ? b : a));
  const all = [];
  const rows = trials.map(([name, times]) => {
    const small = times(1);
    const large = times(10).map((run, at) => ({ ...run, name, before: small[at].ms, ratio: run.ms / small[at].ms }));
    all.push(...large);
    if (process.env.VERBOSE)
      for (const run of large) console.error(name, nameOf(run), ...[run.ms, run.ratio, run.megabytes].map(Math.round));
    const worst = most(large, "ratio");
    const detail = `${nameOf(worst)}: ${worst.ms.toFixed(0)} ms and ${worst.before.toFixed(0)} ms`;
    return row(`Ten times ${name}, in the command that grows most`, worst.ratio, { atMost: 10, detail });
  });
  const largest = most(all, "megabytes");
  const detail = `${nameOf(largest)} on ten times ${largest.name}`;
  return [...rows, row("The most memory in those runs", largest.megabytes, { atMost: 300, unit: "MB", detail })];
}
