import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { eventually, fleet, IDLE, PERMISSION, WORKING } from "../fleet/support.ts";
import { skill, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { scenario } from "./shape.ts";

/** Tells tackroom a state, as a hook that is wired by hand would. */
async function signal(box, works, agent, words) {
  const { env } = await box.started(agent);
  works(`signal ${words}`, { env, input: '{"session_id":"c1"}' });
}

test("run, ps, peek, send, answer, enlist, restore and kill", async () => {
  const { on, names, kept } = scenario("fleet");
  const box = fleet({ "tackroom.toml": harnesses("claude", "codex"), ".tackroom/skills/a/SKILL.md": skill("a") });
  const { works, finds, refuses } = on(box);
  box.ok("profile add work --harness claude");
  works("run @work -d -m opus -e high -t Fix --env A=1 --env B=2 -- --verbose");
  expect(await box.started("shop/claude@work")).toMatchObject({
    args: ["--model", "opus", "--effort", "high", "Fix", "--verbose"],
    env: { A: "1", B: "2" },
  });
  works("run --split codex pi -w shop");
  works("run codex # running");
  refuses("agent_running", "run codex --task More");
  refuses("ambiguous_agent", "peek");
  refuses("ambiguous_agent", "peek shop");
  refuses("unknown_agent", "send none Hello");
  refuses("no_terminal", "attach codex");
  refuses("not_waiting", "answer codex yes");
  refuses("unreadable_file", "send codex --file none.md");
  await box.play("shop/codex", IDLE);
  works("send codex Hello");

  await box.play("shop/pi", { screen: "Error: none", exit: 3 });
  await box.play("shop/claude@work", PERMISSION());
  await box.play("shop/codex", WORKING);
  await signal(box, works, "shop/claude@work", "claude waiting");
  await eventually(() => box.find("shop/pi").status).toBe("exited");
  names.question = works("ps").agents.find(({ prompt }) => prompt).prompt.id;
  works("ps --waiting --plain");
  works("peek claude@work --plain");
  works("bar");
  refuses("agent_exited", "send pi Hello");
  refuses("agent_waiting", "send claude@work Hello");
  finds("skipped", "send --waiting Hello");
  refuses("consent_required", "send --all Hello");
  refuses("no_such_choice", "answer claude@work 9");
  refuses("prompt_changed", "answer claude@work yes --expect other");
  works("answer claude@work yes --expect {question}");
  await box.play("shop/codex", "Busy.");
  await signal(box, works, "shop/codex", "codex waiting");
  refuses("unknown_prompt", "answer codex yes # unreadable");
  await box.play("shop/claude@work", IDLE);
  await eventually(() => box.find("shop/claude@work").status).toBe("idle");

  box.tmux("new-session", "-d", "-s", "own", "-c", box.project, "cat");
  works("ps --all # another pane");
  refuses("unknown_pane", "enlist none gemini");
  works("enlist own gemini");
  refuses("consent_required", "kill gemini");
  works("kill gemini --yes");
  works("kill --exited");

  await box.stopServer();
  works("ps --all # stopped");
  works("restore --dry-run");
  refuses("consent_required", "restore");
  write(box.bin, { codex: null });
  finds("not_restored", "restore --resume --yes");
  works("kill --all --yes");
  works("restore # none");
  kept();
});

test("attach from inside tmux, a refused confirmation, and a popup outside tmux", async () => {
  const { on, kept } = scenario("attach");
  const box = fleet();
  box.launch("claude");
  box.launch("codex");
  (await box.terminal()).enter("tackroom attach claude");
  await eventually(() => box.tmux("list-clients", "-F", "#{session_name}")).toBe("shop/claude");
  const { TMUX, TMUX_PANE } = (await box.started("shop/claude")).env;
  on(box).works("attach codex", { env: { TMUX, TMUX_PANE } });
  expect(box.tmux("list-clients", "-F", "#{session_name}")).toBe("shop/codex");
  // Neither failure can happen with --json, so only their exit codes can be seen.
  const terminal = await box.terminal();
  terminal.enter("tackroom kill codex; echo ended with $?");
  await terminal.shows("This ends:");
  await terminal.shows("Yes");
  terminal.keys("n");
  await terminal.shows("ended with 2");
  expect(box.run("ps --popup")).toMatchObject({ code: 2, stderr: expect.stringContaining("inside tmux") });
  kept();
});

test("an agent in the foreground, and those that cannot start", () => {
  const { on, note, kept } = scenario("run");
  const box = fleet({}, { scripted: ["claude", "codex"] });
  const { works, refuses } = on(box);
  write(box.bin, { gemini: "#!/bin/sh\nexit $1\n", pi: "#!/nowhere/sh\n" });
  works("run gemini --foreground -- 0");
  note("run --foreground # ends with 3", { exit: 3 }, box.run("run gemini --foreground --json -- 3"));
  refuses("launch_failed", "run pi --foreground");
  refuses("not_installed", "run copilot", { env: { PATH: box.bin } });
  refuses("no_tmux", "run claude --detach", { env: { PATH: box.bin } });
  refuses("unknown_harness", "run nothing");
  refuses("unknown_profile", "run @none");
  refuses("unknown_workspace", "run claude --workspace none");
  refuses("unset_variable", "run claude --env A=$UNSET");
  refuses("git_failed", "run claude --worktree fix");
  write(box.home, { ".config/tackroom/harnesses/claude.yaml": "run: { prompt: null }\n" });
  refuses("unsupported", "run claude --task Fix");
  write(box.home, { ".config/tackroom/harnesses/own.yaml": "name: Own\nlaunch: codex\nrun: { model_flag: -m }\n" });
  refuses("unknown_model", "run own --model top");
  const broken = write(join(box.top, "broken"), { tmux: "#!/bin/sh\necho broken >&2\nexit 1\n" });
  refuses("tmux_failed", "run claude --new", { env: { PATH: broken + delimiter + box.env.PATH } });
  kept();
});

test("worktrees", () => {
  const { on, kept } = scenario("worktrees");
  const box = fleet({ "tackroom.toml": harnesses("claude"), ".gitignore": "*.log\n" });
  const { works, refuses } = on(box);
  box.initGit();
  const [{ root }] = works("run claude --worktree fix").agents;
  box.launch("claude --worktree other");
  write(root, { "new.txt": "", "build.log": "" });
  works("ps");
  works("worktree list");
  refuses("unknown_worktree", "worktree remove none");
  refuses("worktree_in_use", "worktree remove fix # in use");
  box.ok("kill shop+fix --yes");
  refuses("uncommitted_work", "worktree remove fix # new file");
  write(root, { "new.txt": null });
  refuses("ignored_files", "worktree remove fix # ignored file");
  works("worktree remove fix --drop-ignored");
  works("kill shop+other --clean --yes");
  kept();
});

test("profiles and status hooks", () => {
  needs("links");
  const { on, kept } = scenario("profiles");
  const box = sandbox({ "tackroom.toml": harnesses("claude", "codex", "acme") });
  const { works, refuses } = on(box);
  write(box.home, {
    ".acme/skills/a/SKILL.md": skill("a"),
    ".acme/login.json": {},
    ".config/tackroom/harnesses/acme.yaml": {
      name: "Acme",
      account: {
        config_dir_env: "ACME_HOME",
        default_dir: "~/.acme",
        share: ["skills", "login.json"],
        credentials: ["login.json"],
      },
      hooks: { install: "", events: { waiting: { event: "Notice", matcher: "permission" }, idle: "Stop" } },
    },
  });
  works("profile add work --harness acme --model rocket --config-dir ~/work --share-history --env A=1");
  works("profile add ci --harness codex --no-share --env KEY=$CI_KEY");
  refuses("profile_exists", "profile add ci --harness codex");
  works("profile list");
  works("profile");
  works("profile remove work");
  refuses("unknown_profile", "profile remove work # again");
  write(box.home, { ".config/tackroom/profiles/torn.toml": "harness = 1\n" });
  refuses("invalid_profile", "profile list # invalid");

  refuses("consent_required", "status-hooks install");
  works("status-hooks install claude --dry-run");
  works("status-hooks install --yes");
  works("status-hooks list");
  works("status-hooks remove claude codex");
  kept();
});
