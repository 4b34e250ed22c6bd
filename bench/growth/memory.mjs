import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, writeFiles } from "../measure.mjs";
import { config, many, projectOf } from "./project.mjs";

const idOf = (kind, at) => `${kind}_${at.toString(16).padStart(16, "0")}`;
const TASK = idOf("task", 1);
const [BUILT, DROPPED, REPLACED] = many(3, (at) => idOf("decision", at));
const CONVERSATION = "--host claude --conversation-id one";
const CREATE = `decision create --task ${TASK} --title X --context Y`;
const COMMANDS = [
  ...[CREATE, "task create --title X", `task note ${TASK} --text X`, `task update ${TASK} --stage design`],
  ...[`task link ${TASK} ${CONVERSATION}`, `task unlink ${TASK} ${CONVERSATION}`, "task list", `task show ${TASK}`],
  ...[`decision update ${BUILT} --proposal X`, `decision select ${BUILT} --decision X`],
  ...[`decision implement ${BUILT} --result X`, `decision verify ${BUILT} --verification X`],
  ...[`decision evidence ${BUILT} --text X`, `decision abandon ${DROPPED} --reason X`],
  ...[`decision supersede ${REPLACED} --by ${BUILT}`, "decision list", `decision show ${BUILT}`],
  ...["section set new --title X --content Y", "section check", "section list", "section show new"],
  ...["section remove new", "status", "recover", "render"],
];

/** Copies of one task, one decision and one section, which the command has written. */
function manyRecords(cwd, scale) {
  const folder = join(cwd, ".tackroom/memory/records");
  const [task, decision, section] = ["task", "decision", "section"].map((kind) => {
    const name = readdirSync(folder).find((each) => each.startsWith(kind));
    return { id: name.replace(".json", ""), text: readFileSync(join(folder, name), "utf8") };
  });
  writeFiles(folder, [
    ...many(200 * scale, (at) => [`${idOf("task", at)}.json`, task.text.replace(task.id, idOf("task", at))]),
    ...many(750 * scale, (at) => [
      `${idOf("decision", at)}.json`,
      decision.text.replace(decision.id, idOf("decision", at)).replace(task.id, idOf("task", at >> 2)),
    ]),
    ...many(50 * scale, (at) => [`${section.id}${at}.json`, section.text.replace('"area"', `"area${at}"`)]),
  ]);
}

export function onMemory(scale) {
  const { cwd, env, git, commit, measure } = projectOf([config("")]);
  const memory = (words) => measure(`memory ${words}`);
  memory("enable");
  const { task } = JSON.parse(memory("task create --title T --json").stdout);
  memory(`decision create --task ${task.id} --title D --context C`);
  memory("section set area --title S --content C --evidence tackroom.toml");
  manyRecords(cwd, scale);
  const times = COMMANDS.map(memory);

  commit();
  for (const side of ["theirs", "ours"]) {
    git(`switch --create ${side}${side === "ours" ? " HEAD^" : ""}`);
    memory(`task update ${TASK} --title ${side}`);
    commit();
  }
  if (spawnSync("git", ["merge", "theirs"], { cwd, env }).status !== 1) throw new Error("The merge has no conflict.");
  return [...times, memory("merge --prefer ours")];
}

/** A write to a memory in format 1, which has all of its records in one file. */
export function onFirstFormat(scale) {
  const { cwd, measure } = projectOf([config("")]);
  const place = ".tackroom/memory/state.json";
  const state = JSON.parse(readFileSync(join(ROOT, "test/fixtures/formats/memory-1", place), "utf8"));
  const open = state.decisions.find(({ status }) => status === "open");
  state.tasks.push(...many(500 * scale, (at) => ({ ...state.tasks[0], id: idOf("task", at) })));
  state.decisions.push(
    ...many(2000 * scale, (at) => ({ ...open, id: idOf("decision", at), task_id: idOf("task", at >> 2) })),
  );
  writeFiles(cwd, [[place, JSON.stringify(state, null, 2)]]);
  return [measure(`memory ${CREATE}`)];
}
