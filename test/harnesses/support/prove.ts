import { cpSync } from "node:fs";
import { delimiter, join } from "node:path";
import { harnesses, OBSERVED, ROOT, sandbox } from "../../support/sandbox.ts";
import { BIN, PROBE } from "./harness.ts";

export const AGENTS =
  "# Shop\n\nPrices are whole cents, never floats.\n\n- Run the tests before you call a change done.\n";
export const hook = (name, event, more = "") =>
  `[hooks.${name}]\nevent = "${event}"\ncommand = "echo ${name} ran"\n${more}\n`;
export const server = (name) => `[mcp.${name}]\ncommand = "node"\nargs = ["tools/${name}.mjs"]\n`;

export function applied(toml, files = {}) {
  const box = sandbox({ "tackroom.toml": harnesses(OBSERVED) + toml, "AGENTS.md": AGENTS, ...files });
  for (const [, name] of toml.matchAll(/tools\/(\w+)\.mjs/g)) cpSync(PROBE, join(box.project, `tools/${name}.mjs`));
  box.initGit();
  box.ok("apply");
  return box;
}

/** Asynchronous, as some tests serve requests meanwhile. Harnesses that unpack themselves share one cache. */
export async function onHarnesses(box, words, env = {}, cwd = box.project) {
  const shared = { PATH: BIN + delimiter + box.env.PATH, XDG_CACHE_HOME: join(ROOT, ".harnesses/cache") };
  const { code, stdout } = await box.start([...words, "--json"], { cwd, env: { ...shared, ...env } }).ended;
  return { ...JSON.parse(stdout), code };
}

export async function prove(box, words = [], env = {}, cwd = box.project) {
  const report = await onHarnesses(box, ["prove", "--yes", ...words], env, cwd);
  const cells = report.harnesses.flatMap(({ key, items }) =>
    items.map((item) => ({ ...item, key, id: `${item.kind}/${item.name}` })),
  );
  /** The harnesses of each item with this result. */
  const where = (result) => {
    const found = {};
    for (const { id, key } of cells.filter((cell) => cell.result === result)) found[id] = [...(found[id] ?? []), key];
    return Object.fromEntries(Object.entries(found).map(([id, keys]) => [id, keys.sort().join(" ")]));
  };
  const cell = (id, key) => cells.find((each) => each.id === id && each.key === key);
  const of = (key) => report.harnesses.find((each) => each.key === key);
  return { ...report, cells, where, cell, of };
}

export const EVERYONE = OBSERVED.toSorted().join(" ");
