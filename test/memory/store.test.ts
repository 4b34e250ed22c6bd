import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { link, snapshot, write } from "../support/files.ts";
import { IS_WINDOWS, KILLED } from "../support/machine.ts";
import { CLI, harnesses, sandbox } from "../support/sandbox.ts";
import { bareMemory, CACHE, memoryBox, RECORDS, STATE, withMemory } from "./support.ts";

const DECISIONS = ".tackroom/memory/decisions.md";

/** For `node --require`: does `action` in place of putting the named file in place, with the lock held. */
const atRename = (box, file, action) =>
  join(
    write(box.top, {
      "fault.cjs": `const fs = require("node:fs"), rename = fs.renameSync;
fs.renameSync = (from, to) => { if (to.includes("${file}")) { ${action} } rename(from, to); };`,
    }),
    "fault.cjs",
  );

test("fifty concurrent writers lose nothing", async () => {
  const box = bareMemory();
  const task = box.task();
  const shared = box.decision(task, "Shared");
  const { revision } = box.state();
  const writes = Array.from({ length: 50 }, (_, index) =>
    index % 2 === 0
      ? `memory decision create --task ${task} --title d${index} --context c`
      : `memory decision evidence ${shared} --text e${index}`,
  );
  const ended = await Promise.all(writes.map((words) => box.start(words).ended));
  expect(ended.filter(({ code }) => code !== 0)).toEqual([]);
  const state = box.state();
  expect(state.revision).toBe(revision + 50);
  expect(new Set(state.decisions.map(({ title }) => title)).size).toBe(26);
  expect(state.decisions.find(({ id }) => id === shared).later_evidence).toHaveLength(25);
  expect(box.memory("status").render_required).toBe(false);
});

test("of writers that race for one transition, one wins", async () => {
  const box = bareMemory();
  const id = box.decision(box.task());
  const picks = ["a", "b", "c", "d", "e", "f"];
  const ended = await Promise.all(
    picks.map((pick) => box.start(`memory decision select ${id} --decision ${pick}`).ended),
  );
  expect(picks.filter((_, index) => ended[index].code === 0)).toEqual([box.state().decisions[0].selected_decision]);
});

test.each([
  ["task_", [], false],
  ["decisions.md", ["Killed"], true],
])("a writer that is killed before it puts %s in place wedges no one", (file, titles, renderRequired) => {
  const box = memoryBox();
  const preload = atRename(box, file, 'process.kill(process.pid, "SIGKILL");');
  expect(box.run("memory task create --title Killed", { preload }).code).toBe(KILLED);
  expect(readdirSync(join(box.project, CACHE, "lock"))).toHaveLength(1);
  expect(box.state().tasks.map(({ title }) => title)).toEqual(titles);
  expect(box.memory("status").render_required).toBe(renderRequired);
  expect(box.hook("start")).toContain("Project memory is enabled");
  box.task("Next");
  expect(box.read(DECISIONS).match(/(?<=^## ).*/gm)).toEqual([...titles, "Next"]);
  expect(readdirSync(join(box.project, CACHE, "lock"))).toEqual([]);
});

const SANDBOX = ["--user", "--map-root-user", "--pid", "--fork", "--mount-proc"];
describe.runIf(spawnSync("unshare", [...SANDBOX, "true"]).status === 0)(
  "a writer in a sandbox with process ids of its own",
  () => {
    const sandboxed = (box, ...args) =>
      spawn("unshare", [...SANDBOX, process.execPath, ...args], { cwd: box.project, env: box.env });
    const create = (title) => [CLI, "memory", "task", "create", "--title", title];

    test("waits for one outside it", async () => {
      const box = bareMemory();
      const hold = 'fs.writeSync(1, "holding"); fs.readSync(0, Buffer.alloc(1));';
      const outer = box.start("memory task create --title Outer", { preload: atRename(box, "task_", hold) });
      await once(outer.child.stdout, "data");
      // It says when it has looked at the lock twice, and so has found that held.
      const spy = `const fs = require("node:fs"), list = fs.readdirSync; let looks = 0;
fs.readdirSync = (path) => { if (path.endsWith("lock") && ++looks === 3) fs.writeSync(1, "waiting"); return list(path); };`;
      const inner = sandboxed(
        box,
        "--require",
        join(write(box.top, { "spy.cjs": spy }), "spy.cjs"),
        ...create("Inner"),
      );
      const closed = once(inner, "close");
      expect(String(await once(inner.stdout, "data"))).toBe("waiting");
      outer.child.stdin.end("\n");
      await Promise.all([outer.ended, closed]);
      expect(
        box
          .state()
          .tasks.map(({ title }) => title)
          .sort(),
      ).toEqual(["Inner", "Outer"]);
    });

    test("holds no one back for long once it has died", async () => {
      const box = bareMemory();
      await once(
        sandboxed(box, "--require", atRename(box, "task_", "process.reallyExit(9);"), ...create("Lost")),
        "close",
      );
      const lock = join(box.project, CACHE, "lock");
      const [ticket] = readdirSync(lock);
      const earlier = Date.now() / 1000 - 16;
      utimesSync(join(lock, ticket), earlier, earlier);
      box.task("Next");
      expect(box.state().tasks).toMatchObject([{ title: "Next" }]);
    });
  },
);

test("a write that fails changes nothing", () => {
  const box = bareMemory();
  box.task();
  const before = box.tree();
  const preload = atRename(box, "task_", 'throw new Error("ENOSPC: no space left on device");');
  expect(box.json("memory task create --title x", { preload })).toMatchObject({
    code: 2,
    error: { code: "state_write_failed" },
  });
  expect(box.tree()).toEqual(before);
});

test("state that is corrupt or newer is reported by every verb, and never reset", () => {
  const box = memoryBox();
  box.decision(box.task());
  const [good, state] = [box.read(STATE), box.state()];
  const [decision] = state.decisions;
  const cases = [
    ["malformed_state", "is empty", ""],
    ["malformed_state", "is not valid JSON", good.slice(0, 60)],
    ["malformed_state", "json:4: is not valid JSON", good.replace('"enabled"', "enabled")],
    [
      "malformed_state",
      "json:3: holds an unresolved merge conflict",
      good.replace('  "revision"', '<<<<<<< HEAD\n  "revision"'),
    ],
    ["malformed_state", "is not valid JSON", Buffer.from([0, 1, 2, 255, 0, 0, 7])],
    ["malformed_state", "is not a JSON object", "[]"],
    ["unsupported_format", "format 3 is newer", { format_version: 3 }],
    ["invalid_state", "format_version is missing", {}],
    ["invalid_state", "enabled must be true or false", { ...state, enabled: "yes" }],
    [
      "invalid_state",
      "decisions.0.status must be open or",
      { ...state, decisions: [{ ...decision, status: "approved" }] },
    ],
    ["invalid_state", "is there twice", { ...state, decisions: [decision, decision] }],
    ["invalid_state", "belongs to a task that is not there", { ...state, tasks: [] }],
  ];
  const verbs = ["enable --tutor", "disable", "status", "recover", "render", "task create --title x"];
  for (const [index, [code, cause, content]] of cases.entries()) {
    box.write({ [STATE]: content });
    const before = box.tree();
    for (const verb of index === 0 || code === "unsupported_format" ? verbs : ["enable"]) {
      const error = { code, message: expect.stringContaining(cause) };
      expect(box.json(`memory ${verb}`), verb).toEqual({ ok: false, code: 2, error });
    }
    expect(box.tree()).toEqual(before);
  }
  expect(box.json("apply").code).toBe(0);
});

test("state reads the same however an editor or git saved it", () => {
  const box = bareMemory();
  const task = box.task("Café ☕");
  box.decision(task);
  const expected = box.memory("recover");
  box.write({ [`${RECORDS}/.DS_Store`]: "x", [`${RECORDS}/${task}.json.orig`]: "<<<<<<<" });
  for (const place of [STATE, `${RECORDS}/${task}.json`]) {
    const good = box.read(place);
    const wide = Buffer.from(`\uFEFF${good}`, "utf16le");
    for (const saved of [
      `\uFEFF${good}`,
      good.replaceAll("\n", "\r\n"),
      wide,
      Buffer.from(wide).swap16(),
      JSON.parse(good),
    ]) {
      box.write({ [place]: saved });
      expect(box.memory("recover")).toEqual(expected);
    }
  }
});

test("a record's file that is broken is named, and left as it is", () => {
  const box = bareMemory();
  const place = `${RECORDS}/${box.task()}.json`;
  const task = JSON.parse(box.read(place));
  for (const [code, cause, content] of [
    ["malformed_state", "is empty", ""],
    ["invalid_state", "title must be text", { ...task, title: 1 }],
    ["invalid_state", "its id is not the one in its name", { ...task, id: `task_${"0".repeat(16)}` }],
    ["unsafe_state_path", "is a link", link("../state.json")],
  ]) {
    box.write({ [place]: content });
    const before = box.tree();
    const { error } = box.memory("task", "create", "--title", "x");
    expect(error).toEqual({ code, message: expect.stringContaining(`${place}: ${cause}`) });
    expect(box.tree()).toEqual(before);
  }
});

test("a write keeps unknown keys and the file's mode", () => {
  const box = bareMemory();
  const id = box.decision(box.task());
  const state = box.state();
  box.store({ ...state, later: { a: [1] }, decisions: [{ ...state.decisions[0], owner: "billing" }] });
  chmodSync(join(box.project, STATE), 0o600);
  box.memory("decision", "abandon", id);
  expect(box.state()).toMatchObject({ later: { a: [1] }, decisions: [{ owner: "billing", status: "abandoned" }] });
  if (!IS_WINDOWS) expect(statSync(join(box.project, STATE)).mode & 0o777).toBe(0o600);
});

test.each([".tackroom", ".tackroom/memory", CACHE, RECORDS, STATE, DECISIONS])("a link at %s is refused", (place) => {
  const box = withMemory(sandbox({ "tackroom.toml": harnesses("claude") }));
  const outside = write(join(box.top, "outside"), { file: "mine" });
  box.write({ [place]: link(/\.(json|md)$/.test(place) ? join(outside, "file") : outside) });
  const before = snapshot(box.top);
  expect(box.memory("enable")).toMatchObject({ code: 2, error: { code: "unsafe_state_path" } });
  expect(snapshot(box.top)).toEqual(before);
});

test("views are stamped and made anew, but a file of the user's in their place is kept", () => {
  const box = bareMemory();
  const old = box.read(DECISIONS);
  box.task();
  const current = box.read(DECISIONS);
  for (const outdated of [old, null, Buffer.from(`\ufeff${old}`, "utf16le")]) {
    box.write({ [DECISIONS]: outdated });
    expect(box.memory("status").render_required).toBe(true);
    box.ok("memory render");
    expect(box.read(DECISIONS)).toBe(current);
  }
  box.write({ [DECISIONS]: "# My notes\n" });
  const before = box.tree();
  expect(box.memory("task", "create", "--title", "x").error.code).toBe("decision_render_failed");
  expect(box.memory("recover").resolution).toBe("candidate");
  expect(box.tree()).toEqual(before);
});
