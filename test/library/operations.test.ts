import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hangs, isRunning, SENDS_INSTRUCTIONS, workshop } from "../prove/support.ts";
import { skill, snapshot, write } from "../support/files.ts";
import { toml } from "../support/parse.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { everything } from "../support/setups.ts";
import { inBox, tackroom } from "./support.ts";

const KIT = {
  "kit/skills/one/SKILL.md": skill("one"),
  "kit/tackroom.toml": '[hooks.lint]\nevent = "Stop"\ncommand = "npm run lint"\n',
};

test("each operation returns what its command prints with --json, and leaves the same files", async () => {
  const files = { ...everything(["claude", "codex"]), ...KIT, ".claude/skills/found/SKILL.md": skill("found") };
  const [box, twin] = [sandbox(files), sandbox(files)];
  const steps = [
    ["status", tackroom.status],
    ["apply", tackroom.apply],
    ["list", tackroom.list],
    ["adopt", tackroom.adopt],
    ["adopt --all", tackroom.adopt, { all: true }],
    ["add ./kit --list", tackroom.add, { source: "./kit", list: true }],
    ["add ./kit --all --yes", tackroom.add, { source: "./kit", all: true, yes: true }],
    ["update", tackroom.update],
    ["disable skill/one", tackroom.disable, { items: ["skill/one"] }],
    ["enable skill/one", tackroom.enable, { items: ["skill/one"] }],
    ["audit", tackroom.audit],
    ["cost", tackroom.cost],
    ["doctor", tackroom.doctor],
    ["pack --out out --name kit", tackroom.pack, { out: "out", name: "kit" }],
    ["remove skill/one", tackroom.remove, { items: ["skill/one"] }],
    ["undo", tackroom.undo],
    ["eject", tackroom.eject],
    ["undo", tackroom.undo],
    ["uninstall", tackroom.uninstall],
  ];
  const plain = (value, { top }) =>
    JSON.parse(JSON.stringify(value).replaceAll(JSON.stringify(top).slice(1, -1), "TOP"));
  for (const [words, operation, options] of steps) {
    const printed = JSON.parse(twin.run(`${words} --json`).stdout);
    expect(plain(await operation(inBox(box, options)), box), words).toEqual(plain(printed, twin));
    expect(box.tree(), words).toEqual(twin.tree());
  }
});

test("init gives the command's result", async () => {
  const [box, twin] = [sandbox({ "CLAUDE.md": "Use tabs.\n" }), sandbox({ "CLAUDE.md": "Use tabs.\n" })];
  const { root, ...made } = await tackroom.init(inBox(box, { harnesses: ["claude", "codex"], adopt: true }));
  expect(twin.json("init --harness claude,codex --adopt")).toMatchObject(made);
  expect(box.tree()).toEqual(twin.tree());
  expect(box.read("AGENTS.md")).toContain("Use tabs.");
});

describe("consent", () => {
  const project = () => sandbox({ "tackroom.toml": harnesses("claude"), ...KIT });
  const addHook = (box, options) => tackroom.add(inBox(box, { source: "./kit", items: ["hook/lint"], ...options }));

  test("is asked through the callback, with the exact command", async () => {
    const box = project();
    const asked = [];
    await addHook(box, { consent: async (request) => asked.push(request) > 0 });
    expect(asked).toMatchObject([{ topic: "command", details: ["hook/lint: on Stop: npm run lint"] }]);
    expect(box.read(".claude/settings.json")).toContain("Stop");
  });

  test.each([
    ["refused", { consent: () => false }, "cancelled"],
    ["never given", {}, "consent_required"],
  ])("that is %s changes nothing", async (_how, options, code) => {
    const box = project();
    const [before, home] = [box.tree(), snapshot(box.home)];
    await expect(addHook(box, options)).rejects.toMatchObject({ code });
    expect([box.tree(), snapshot(box.home)]).toEqual([before, home]);
  });

  test("holds no lock while it waits", async () => {
    const box = project();
    await addHook(box, { consent: () => box.ok("add ./kit skill/one").code === 0 });
    expect(toml(box.read("tackroom.toml"))).toMatchObject({
      skills: { one: { source: "kit" } },
      hooks: { lint: { source: "kit" } },
    });
  });

  test("is not stored by a dry run", () => {
    const box = sandbox({
      "tackroom.toml": `${harnesses("claude")}[sources.kit]\npath = "../kit"\n[skills.one]\nsource = "kit"\n`,
    });
    write(box.top, KIT);
    expect(box.json("apply --dry-run --yes").changes).toContainEqual({ path: ".claude/skills/one", action: "create" });
    expect(snapshot(box.home)).toEqual({});
    expect(box.json("apply").error.code).toBe("consent_required");
  });

  test("the released plan and apply warn of a third party's hook, as the command does", async () => {
    const files = {
      "tackroom.toml": `${harnesses("claude")}[sources.kit]\npath = "kit"\n[hooks.lint]\nsource = "kit"\n`,
      ...KIT,
    };
    const { notices } = await tackroom.apply(tackroom.plan(await tackroom.load(inBox(sandbox(files)))));
    expect(notices).toEqual([
      { level: "warning", item: "hook/lint", message: "is a third party's, and runs: on Stop: npm run lint" },
    ]);
    expect(notices).toEqual(sandbox(files).json("apply").notices);
  });
});

test("a change is made only if it is still the one that was shown", async () => {
  const box = sandbox(everything(["claude"]));
  const shown = await tackroom.apply(inBox(box, { dryRun: true, diff: true }));
  expect(shown.diff.map(({ path }) => path)).toContain(".claude/rules/style.md");
  box.write({ ".tackroom/rules/style.md": "Write otherwise.\n" });
  const before = box.tree();
  await expect(tackroom.apply(inBox(box, { expect: shown.digest }))).rejects.toMatchObject({ code: "stale_plan" });
  expect(box.tree()).toEqual(before);
  const { digest } = await tackroom.apply(inBox(box, { dryRun: true }));
  await tackroom.apply(inBox(box, { expect: digest }));
  expect(box.read(".claude/rules/style.md")).toBe("Write otherwise.\n");
});

describe("at once", () => {
  const cats = {
    "tackroom.toml": harnesses("claude"),
    "a/cat/skills/one/SKILL.md": skill("one", "From a."),
    "b/cat/skills/one/SKILL.md": skill("one", "From b."),
    "b/cat/skills/two/SKILL.md": skill("two", "From b."),
    "a/cat/skills/two/SKILL.md": skill("two", "From a."),
  };
  const expectEachFromItsOwn = (box) => {
    expect(Object.keys(toml(box.read("tackroom.toml")).sources).sort()).toEqual(["cat", "cat-2"]);
    expect(box.read(".claude/skills/one/SKILL.md")).toContain("From a.");
    expect(box.read(".claude/skills/two/SKILL.md")).toContain("From b.");
    expect(box.json("status").clean).toBe(true);
  };

  test("two commands that add sources of one name each keep their own", async () => {
    const box = sandbox(cats);
    const ends = await Promise.all(
      ["./a/cat skill/one", "./b/cat skill/two"].map((words) => box.start(`add ${words}`).ended),
    );
    expect(ends.map(({ code }) => code)).toEqual([0, 0]);
    expectEachFromItsOwn(box);
  });

  test("so do two calls in one process", async () => {
    const box = sandbox(cats);
    await Promise.all([
      tackroom.add(inBox(box, { source: "./a/cat", items: ["skill/one"] })),
      tackroom.add(inBox(box, { source: "./b/cat", items: ["skill/two"] })),
    ]);
    expectEachFromItsOwn(box);
  });

  test("calls for different projects and homes share nothing", async () => {
    const boxes = ["claude", "codex", "gemini"].map((key) =>
      sandbox({ ...everything([key]), ".tackroom/rules/style.md": `For ${key}.\n` }),
    );
    await Promise.all(boxes.map((box) => tackroom.apply(inBox(box))));
    for (const box of boxes) expect(box.json("status").clean).toBe(true);
    await tackroom.undo(inBox(boxes[0]));
    expect(boxes.map((box) => box.has("tackroom.lock"))).toEqual([false, true, true]);
  });
});

test("prove tells its progress, and finds the harness on the caller's PATH", async () => {
  const box = workshop({ "AGENTS.md": "Prices are whole cents.\n" });
  box.harness("small", SENDS_INSTRUCTIONS);
  const events = [];
  const proof = await tackroom.prove(inBox(box, { harnesses: ["small"], progress: (event) => events.push(event) }));
  expect(proof.harnesses[0].items).toMatchObject([{ name: "AGENTS.md", result: "loaded" }]);
  expect(events).toMatchObject([{ running: ["small"] }, { running: [], ended: { key: "small", status: "finished" } }]);
});

test.skipIf(process.platform === "win32")("a cancelled prove ends all that it started", async () => {
  const box = workshop({ "AGENTS.md": "Prices are whole cents.\n" });
  box.harness("stuck", hangs(join(box.project, "ids.json")));
  const cancel = new AbortController();
  const proving = tackroom.prove(inBox(box, { harnesses: ["stuck"], signal: cancel.signal }));
  const ids = () => JSON.parse(box.read("ids.json"));
  await expect.poll(ids, { timeout: 60_000 }).toHaveLength(2);
  cancel.abort();
  await expect(proving).rejects.toMatchObject({ code: "cancelled" });
  expect(ids().filter(isRunning)).toEqual([]);
});
