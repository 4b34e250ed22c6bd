import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { needs } from "../support/machine.ts";
import { sandbox } from "../support/sandbox.ts";
import { everything, LIVED_IN } from "../support/setups.ts";

const { apply, harnesses, load, plan, TackroomError } = createRequire(import.meta.url)("../../dist/index.cjs");
const loadIn = ({ project, env }, options = {}) => load({ cwd: project, env, ...options });

test("load, plan and apply do what the command does", async () => {
  needs("links");
  const [box, twin] = [sandbox(everything(["claude", "codex"])), sandbox(everything(["claude", "codex"]))];
  const original = box.tree();
  const setup = await loadIn(box);
  expect(setup.items).toContainEqual({ kind: "skill", name: "tidy", enabled: true, personal: false });
  const made = plan(setup);
  expect(box.tree()).toEqual(original);
  expect(made.changes).toEqual(twin.json("apply").changes);
  await apply(made);
  expect(box.tree()).toEqual(twin.tree());
  expect(plan(await loadIn(box)).clean).toBe(true);
  await apply(plan(await loadIn(box), { uninstall: true }));
  expect(box.tree()).toEqual(original);
});

test("a plan is refused whole once a file has changed under it", async () => {
  const box = sandbox({ ...everything(["claude"]), ...LIVED_IN });
  const made = plan(await loadIn(box));
  box.write({ ".mcp.json": '{"later":true}' });
  const before = box.tree();
  await expect(apply(made)).rejects.toMatchObject({ code: "stale_plan" });
  expect(box.tree()).toEqual(before);
});

test("a plan that has been applied already takes nothing back", async () => {
  const box = sandbox(everything(["claude"]));
  const made = plan(await loadIn(box));
  box.ok("apply");
  const applied = box.tree();
  await expect(apply(made)).rejects.toMatchObject({ code: "stale_plan" });
  expect(box.tree()).toEqual(applied);
});

test("errors carry the command's codes", async () => {
  const box = sandbox({ "tackroom.toml": 'harnesses = ["codx"]' });
  const error = await loadIn(box).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TackroomError);
  expect(error).toMatchObject(box.json("apply").error);
  expect(await harnesses({ env: box.env })).toHaveLength(16);
});
