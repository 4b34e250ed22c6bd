import { spawnSync } from "node:child_process";
import { onTestFinished, test, vi } from "vitest";
import { SCRIPT, STATE, withMemory } from "../memory/support.ts";
import { link } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { scenario } from "./shape.ts";
import { trouble } from "./trouble.ts";

const CONVERSATION = "--host claude --conversation-id c1";

test("switching the memory on and off, and what a session is told", () => {
  const { on, names, note, kept } = scenario("memory");
  const box = withMemory(sandbox({ "tackroom.toml": harnesses("claude", "codex"), "a.ts": "one" }));
  const { works, refuses } = on(box);
  works("memory status # never enabled");
  works("memory recover # never enabled");
  works("memory disable # never enabled");
  refuses("state_not_initialized", "memory task create --title Retry");
  works("memory enable --dry-run");
  works("memory enable --tutor --instructions");
  works("memory recover # no task");

  /** Projects commit this script, and it takes the same words. */
  const script = (words) => box.node([SCRIPT, ...words.split(" "), "--json"]);
  const made = script(`task create --title Retry --choice Where ${CONVERSATION}`);
  names.task = note("memory task create # by the script", { exit: 0 }, made).task.id;
  note("memory task show # by the script", { exit: 2, error: "unknown_task" }, script("task show none"));
  script(`decision create --task ${names.task} --title Where --context Deploys --blocks worker`);
  script("section set retries --content Polls --evidence a.ts");
  script("section set deploys --content Weekly");
  box.write({ "a.ts": "two" });
  box.hook("start");
  works(`memory recover ${CONVERSATION}`);
  works("memory recover # one task");
  script("task create --title Sign");
  works("memory recover # two tasks");
  works("memory status");
  works("memory render");
  works("memory disable");
  works("memory recover # paused");
  refuses("memory_paused", "memory task create --title Later");
  works("memory disable --uninstall");
  on(sandbox()).works("memory enable # no set-up");
  kept();
});

test("tasks, decisions and sections", () => {
  const { on, names, kept } = scenario("memory-records");
  const box = withMemory(sandbox({ "a.ts": "one", "b.ts": "two", "note.md": "Polls." }));
  const { works, finds, refuses } = on(box);
  box.ok("memory enable");
  names.task = works("memory task create --title Retry --stage design").task.id;
  works("memory task update {task} --stage implementation --status active --title Retries --choice Where");
  works(`memory task link {task} ${CONVERSATION}`);
  works("memory task list --all");
  refuses("invalid_task", "memory task update {task} --stage none");
  refuses("revision_conflict", "memory task update {task} --clear-choices --expected-revision 99");
  refuses("unknown_task", "memory task show none");
  refuses("invalid_request", "memory recover --conversation-id c1");

  const open = "memory decision create --task {task} --title Where --context Deploys";
  const more = "--blocks db --proposal Table --constraint Postgres --challenge Slow --alternative Queue";
  names.first = works(`${open} --class architectural ${more}`).decision.id;
  names.second = works(open).decision.id;
  names.third = box.decision(names.task);
  works(`memory decision update {second} ${more}`);
  works("memory task show {task}");
  refuses("invalid_transition", "memory decision verify {first} --verification Early");
  refuses("decision_conflict", "memory decision abandon {first} --expected-revision 99");
  refuses("invalid_decision", "memory decision select {first}");
  refuses("unknown_decision", "memory decision show none");
  works("memory decision select {first} --decision Table --reasoning Simple --tradeoff Slow");
  works("memory decision implement {first} --result Built");
  works("memory decision verify {first} --verification Checked");
  works("memory decision evidence {first} --text Holds");
  works("memory decision list --task {task}");
  works("memory decision supersede {second} --by {first} --reason Merged");
  works("memory decision abandon {third} --reason Gone");
  works("memory decision show {first}");
  works(`memory task unlink {task} ${CONVERSATION}`);

  works("memory section set retries --title Retries --content-file note.md --evidence a.ts --evidence b.ts");
  works("memory section check");
  refuses("invalid_evidence", "memory section set retries --evidence none.ts");
  refuses("invalid_project_model", "memory section set other");
  refuses("section_conflict", "memory section remove retries --expected-revision 99");
  refuses("unknown_section", "memory section show none");
  box.write({ "a.ts": "changed", "b.ts": null });
  finds("stale", "memory section check # stale");
  works("memory section list");
  works("memory section show retries");
  works("memory section remove retries");
  kept();
});

test("merging a memory, and failures of its files", async () => {
  const { on, kept } = scenario("memory-files");
  const box = withMemory(sandbox());
  const { works, refuses } = on(box);
  const set = (content) => box.script(["section", "set", "retries", "--content", content]);
  box.ok("memory enable");
  set("Base");
  const { git, commit } = box.initGit();
  works("memory merge # no conflict");
  git("checkout", "-b", "theirs");
  set("Theirs");
  commit();
  git("checkout", "main");
  set("Ours");
  commit();
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  spawnSync("git", [...identity, "merge", "theirs"], { cwd: box.project, env: box.env });
  refuses("malformed_state", "memory status # in conflict");
  refuses("merge_conflict", "memory merge");
  works("memory merge --prefer theirs");

  const create = "memory task create --title Retry";
  refuses("state_write_failed", `${create} # full disk`, trouble("full-disk"));
  refuses("state_read_failed", "memory status # bad disk", trouble("bad-disk"));
  const holder = box.start(create, trouble("stall"));
  onTestFinished(() => holder.child.kill("SIGKILL"));
  await vi.waitUntil(() => holder.output.stdout === "stalled", { timeout: 60_000 });
  refuses("lock_timeout", `${create} # locked`, trouble("hurry"));
  holder.child.kill("SIGKILL");
  await holder.ended;

  box.write({ ".tackroom/memory/code.md": "Mine.\n" });
  refuses("project_model_render_failed", "memory render # a foreign code.md");
  box.write({ ".tackroom/memory/decisions.md": "Mine.\n" });
  refuses("decision_render_failed", "memory render # a foreign decisions.md");
  box.write({ [STATE]: { ...box.state(), tasks: 1 } });
  refuses("invalid_state", "memory status # invalid");
  box.write({ [STATE]: { format_version: 99 } });
  refuses("unsupported_format", "memory status # newer");
  box.write({ [STATE]: link("code.md") });
  refuses("unsafe_state_path", "memory status # a link");
  kept();
});
