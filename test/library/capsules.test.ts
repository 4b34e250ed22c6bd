import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { TOKEN, withRegistry } from "../capsules/support.ts";
import { harnesses } from "../support/sandbox.ts";

const { capsule } = createRequire(import.meta.url)("../../dist/index.cjs");

function project(files = undefined) {
  const box = withRegistry({}, files);
  const printed = (words) => JSON.parse(box.capsule(`${words} --json`).stdout);
  return { ...box, printed, here: { cwd: box.project, env: { ...box.env, ...TOKEN }, registry: box.registry } };
}

test("reading a registry gives what --json prints", async () => {
  const { here, printed, env } = project();
  expect(await capsule.list(here)).toEqual(printed("list"));
  expect(await capsule.list({ ...here, print: true })).toEqual(printed("list --print"));
  expect(await capsule.capabilities({ ...here, capsule: "billing" })).toEqual(printed("capabilities billing"));
  const equip = { ...here, capsule: "billing", budget: 200, print: true };
  expect(await capsule.equip(equip)).toEqual(printed("equip billing --budget 200 --print"));
  await expect(capsule.equip({ ...equip, env })).rejects.toMatchObject({ code: "missing_variables" });
  await expect(capsule.equip({ ...equip, budget: Number.NaN })).rejects.toMatchObject({ code: "usage" });
  const stale = await capsule.index({ ...here, check: true });
  expect(stale).toEqual(printed("index --check"));
  expect(stale.error.code).toBe("stale_index");
});

test("a registry is started, added to and taken from", async () => {
  const { here, top, ...box } = project();
  expect(await capsule.init({ ...here, dir: "../fresh" })).toMatchObject({ ok: true, hook: "installed" });
  const fresh = { ...here, registry: join(top, "fresh") };
  const made = await capsule.new({ ...fresh, capsule: "ops" });
  expect(made.changes).toContainEqual({ path: "capsules/ops/capsule.md", action: "create" });
  expect((await capsule.delete({ ...fresh, capsule: "ops" })).capsules).toEqual([]);
  expect(made).toEqual(JSON.parse(box.ok("capsule new ops --registry ../fresh --json").stdout));
});

test("attaching asks about each server, and a refusal changes nothing", async () => {
  const { here, printed, ...box } = project();
  box.ok("apply");
  const before = box.tree();
  const billing = { ...here, capsule: "billing" };
  const consent = vi.fn(() => false);
  await expect(capsule.apply({ ...billing, consent })).rejects.toMatchObject({ code: "cancelled" });
  expect(consent.mock.calls.flat()).toMatchObject([
    { topic: "command", details: [expect.stringContaining("db-server")] },
  ]);
  expect(box.tree()).toEqual(before);

  const preview = await capsule.apply({ ...billing, dryRun: true });
  expect(preview).toEqual(printed("apply billing --dry-run"));
  const attached = await capsule.apply({ ...billing, expect: preview.digest, consent: () => true });
  expect(attached.added).toEqual(["mcp/billing-db", "skill/refunds"]);
  await capsule.agent({ ...here, name: "support", capsules: ["billing", "tax"], yes: true });
  expect(box.has(".claude/agents/support.md")).toBe(true);
  await capsule.removeAgent({ ...here, name: "support" });
  expect((await capsule.remove(billing)).removed).toEqual(["capsule/billing"]);
  expect(box.read("tackroom.toml")).toBe(harnesses("claude", "codex"));
});

test("what another writer attaches while consent is asked is taken into account", async () => {
  const { here, ...box } = project();
  const consent = () => box.capsule("apply billing --local --yes").code === 0;
  await expect(capsule.apply({ ...here, capsule: "billing", consent })).rejects.toMatchObject({ code: "name_taken" });
  expect(box.read("tackroom.toml")).not.toContain("billing");
});

test("a declared registry outside the project is read only with consent", async () => {
  const { here } = project({ "tackroom.toml": `${harnesses("claude")}[sources.team]\npath = "../registry"\n` });
  const declared = { ...here, registry: undefined };
  await expect(capsule.list({ ...declared, consent: () => false })).rejects.toMatchObject({ code: "cancelled" });
  await expect(capsule.list(declared)).rejects.toMatchObject({ code: "consent_required" });
  const consent = vi.fn(() => true);
  expect((await capsule.list({ ...declared, consent })).capsules).toHaveLength(2);
  expect(consent.mock.calls.flat()).toMatchObject([{ topic: "folder", details: [here.registry] }]);
});

test("--yes still shows the commands that it consents to", () => {
  expect(project().capsule("apply billing --yes").stdout).toContain("db-server --quiet");
});
