import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, linkSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { link, skill, write } from "../support/files.ts";
import { KILLED, needs } from "../support/machine.ts";
import { CLI, harnesses, sandbox } from "../support/sandbox.ts";
import { HOOK, server } from "./support.ts";

const STATE = '{"numStartups":1}\n';
const isRoot = process.getuid?.() === 0;

function home(keys = ["claude"]) {
  const box = sandbox();
  write(box.home, { ".config/tackroom/tackroom.toml": harnesses(keys) + server("db"), ".claude.json": STATE });
  const file = join(box.home, ".claude.json");
  return { box, file, text: () => readFileSync(file, "utf8") };
}

const preloaded = (box, source) => ({
  preload: join(write(box.top, { "preload.cjs": `const fs = require("fs");\n${source}` }), "preload.cjs"),
});

test.each([
  ["while the new file is flushed", "fsyncSync", 'fs.readdirSync(".claude").some((name) => name.endsWith(".tmp"))'],
  ["just before the rename", "renameSync", 'String(args[1]).endsWith("settings.json")'],
])("a harness's save %s is kept", (_when, call, isDue) => {
  if (call === "renameSync") needs("to replace an open file");
  const box = sandbox({ "tackroom.toml": harnesses("claude") + HOOK, ".claude/settings.json": '{ "model": "opus" }' });
  const source = `const real = fs.${call}; let done;
    fs.${call} = (...args) => {
      if (!done && ${isDue}) { done = true; fs.writeFileSync(".claude/settings.json", '{ "model": "opus", "saved": true }'); }
      return real(...args);
    };`;
  box.ok("apply", preloaded(box, source));
  expect(JSON.parse(box.read(".claude/settings.json"))).toMatchObject({
    model: "opus",
    saved: true,
    hooks: { PreToolUse: [{}] },
  });
  box.ok("uninstall");
  expect(box.read(".claude/settings.json")).toBe('{ "model": "opus", "saved": true }');
});

test.each([true, false])(
  "a shared file keeps its owner and mode, and its other name if it has one (%s)",
  (isLinked) => {
    const { box, file, text } = home();
    chmodSync(file, 0o640);
    if (isRoot) chownSync(file, 65534, 65534);
    if (isLinked) linkSync(file, join(box.top, "other-name"));
    const facts = () => (({ mode, uid, gid, nlink }) => ({ mode, uid, gid, nlink }))(statSync(file));
    const before = facts();
    for (const [words, hasServer] of [
      ["apply -g", true],
      ["undo -g", false],
      ["apply -g", true],
      ["uninstall -g", false],
    ]) {
      box.ok(words);
      expect([facts(), text().includes('"db"')], words).toEqual([before, hasServer]);
    }
    expect(text()).toBe(STATE);
  },
);

test("an output keeps the mode that the user gave it, and does not change a file that it is hard-linked to", () => {
  needs("modes");
  const box = sandbox({ "tackroom.toml": harnesses("claude"), ".tackroom/rules/r.md": "One.\n" });
  box.ok("apply");
  const output = join(box.project, ".claude/rules/r.md");
  chmodSync(output, 0o600);
  linkSync(output, join(box.project, "backup.md"));
  box.write({ ".tackroom/rules/r.md": "Two.\n" });
  box.ok("apply");
  expect([statSync(output).mode & 0o777, box.read(".claude/rules/r.md"), box.read("backup.md")]).toEqual([
    0o600,
    "Two.\n",
    "One.\n",
  ]);
});

describe("a mounted file", () => {
  const canMount =
    spawnSync("unshare", ["--map-root-user", "--mount", "mount", "--bind", "/dev/null", "/dev/null"]).status === 0;

  test.skipIf(!canMount)("is written in place", () => {
    const { box, file } = home();
    const real = join(write(box.top, { "host.json": STATE }), "host.json");
    const run = (words) =>
      spawnSync(
        "unshare",
        [
          "--map-root-user",
          "--mount",
          "sh",
          "-c",
          `mount --bind "$0" "$1" && "$2" "$3" ${words}`,
          real,
          file,
          process.execPath,
          CLI,
        ],
        {
          cwd: box.project,
          env: box.env,
        },
      ).status;
    expect([run("apply -g"), JSON.parse(readFileSync(real, "utf8")).mcpServers.db.command]).toEqual([0, "db"]);
    expect([run("uninstall -g"), readFileSync(real, "utf8")]).toEqual([0, STATE]);
  });

  test.each(["kill", "full"])("comes back whole after a %s in the middle of that write", (fault) => {
    const { box, file, text } = home();
    const source = `const [rename, open, write] = [fs.renameSync, fs.openSync, fs.writeFileSync]; let mounted, done;
      fs.renameSync = (from, to) => { if (to === ${JSON.stringify(file)}) throw Object.assign(new Error("busy"), { code: "EBUSY" }); rename(from, to); };
      fs.openSync = (path, flags, mode) => { const descriptor = open(path, flags, mode); if (flags === "r+") mounted = descriptor; return descriptor; };
      fs.writeFileSync = (to, bytes, options) => {
        if (to !== mounted || done) return write(to, bytes, options);
        done = true;
        write(to, bytes.subarray(0, bytes.length - 9));
        if (${fault === "kill"}) process.kill(process.pid, "SIGKILL");
        throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
      };`;
    expect(box.run("apply -g", preloaded(box, source)).code).toBe(fault === "kill" ? KILLED : 2);
    expect(text() === STATE).toBe(fault === "full");
    box.ok("apply -g");
    expect(JSON.parse(text())).toMatchObject({ numStartups: 1, mcpServers: { db: { command: "db" } } });
    box.ok("uninstall -g");
    expect(text()).toBe(STATE);
  });
});

describe("what is read-only is a conflict for itself alone", () => {
  const lock = (path, mode) => {
    chmodSync(path, mode);
    onTestFinished(() => chmodSync(path, 0o755));
  };

  test("a file in a store", () => {
    const { box, text } = home(["claude", "codex"]);
    const store = write(join(box.top, "store"), { "config.toml": 'model = "x"\n' });
    write(box.home, { ".codex/config.toml": link(join(store, "config.toml")) });
    lock(join(store, "config.toml"), 0o444);
    lock(store, 0o555);
    expect(box.json("apply -g")).toMatchObject({
      code: 1,
      conflicts: [
        { items: ["mcp/db"], message: expect.stringMatching(/config\.toml: is read-only.*`tackroom apply -g`/) },
      ],
    });
    expect([text().includes('"db"'), readFileSync(join(store, "config.toml"), "utf8")]).toEqual([
      true,
      'model = "x"\n',
    ]);
    box.ok("uninstall -g");
  });

  test("a folder", () => {
    needs("modes");
    const box = sandbox({
      "tackroom.toml": harnesses("claude", "codex"),
      ".tackroom/skills/one/SKILL.md": skill("one"),
      ".claude/keep": "",
    });
    lock(join(box.project, ".claude"), 0o555);
    expect(box.json("apply").conflicts).toMatchObject([
      { path: ".claude/skills/one", message: expect.stringContaining(".claude is read-only") },
    ]);
    expect(box.has(".agents/skills/one/SKILL.md")).toBe(true);
  });

  test("the global set-up's own folder, which needs no lock without a pin", () => {
    const { box, text } = home();
    lock(join(box.home, ".config/tackroom"), 0o555);
    box.ok("apply -g");
    expect(text()).toContain('"db"');
    box.ok("status -g");
  });
});

test("a file that adopt makes, and then adds a block to, is not asked whether it is read-only", () => {
  const box = sandbox({ "CLAUDE.md": "Close at noon.\n", ".claude/rules/billing.md": "Count in cents.\n" });
  box.ok("init --harness claude,codex");
  box.ok("adopt --all --yes");
  expect(box.read("AGENTS.md")).toMatch(/Close at noon[\s\S]*Count in cents/);
});

test.each(["aux.md", "notes/a:b.md", "last./x.md"])(
  "a skill's file %s is copied, with a warning about Windows",
  (name) => {
    needs("any file name");
    const folder = ".tackroom/skills/io";
    const box = sandbox({
      "tackroom.toml": harnesses("codex"),
      [`${folder}/SKILL.md`]: skill("io"),
      [`${folder}/${name}`]: "x",
    });
    const message = expect.stringContaining(`Windows cannot have a file named ${name}`);
    expect(box.json("apply")).toMatchObject({ code: 0, notices: [{ level: "warning", item: "skill/io", message }] });
    expect(box.read(`.agents/skills/io/${name}`)).toBe("x");
  },
);
