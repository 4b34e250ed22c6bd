import { expect, test } from "vitest";
import { survey } from "../../scripts/wild/items.mjs";
import { compareLines, ownText } from "../../scripts/wild/lines.mjs";
import { checkMarks } from "../../scripts/wild/marks.mjs";
import { receivedIn } from "../../scripts/wild/received.mjs";
import { chooseSamples } from "../../scripts/wild/samples.mjs";
import { toolOf } from "../../scripts/wild/stub-server.mjs";
import { link } from "../support/files.ts";
import { sandbox } from "../support/sandbox.ts";

const PRICES = "Prices are whole cents, and never floats.";
const ORDERS = "Orders close at noon on the day before pickup.";
const REFUNDS = 'A refund is <= the price that was "paid in full".';
const RELEASE = "Publishes the menu of the week to the shop.";

function bakery(more = {}) {
  const box = sandbox({
    "AGENTS.md": `${PRICES}\n${ORDERS}\n`,
    ".claude/rules/billing.md": `---\npaths: ["billing/**"]\n---\n${REFUNDS}\n`,
    ".claude/skills/release/SKILL.md": `---\nname: release\ndescription: ${RELEASE}\n---\n`,
    ".mcp.json": { mcpServers: { orders: { command: "true" } } },
    "billing/prices.csv": "bread,450\n",
    ...more,
  });
  return survey(box.project);
}

const request = (...lines) => JSON.stringify({ messages: [{ content: lines.join("\n") }] });

function changes(project, before, after) {
  const { lost, doubled } = compareLines(
    ownText(project, chooseSamples(project)),
    receivedIn(before),
    receivedIn(after),
  );
  return { lost: lost.map(({ line }) => line), doubled: doubled.map(({ line }) => line) };
}

test("links and copies for other harnesses are one item, and a nested file is another", () => {
  const project = bakery({
    "CLAUDE.md": link("AGENTS.md"),
    ".agents/skills": link("../.claude/skills"),
    ".cursor/rules/billing.mdc": REFUNDS,
    "api/AGENTS.md": "Check the input.\n",
    "api/routes.txt": "GET /orders\n",
  });
  expect(project.items.map(({ kind, name, copies }) => `${kind} ${name} ${copies.length}`).sort()).toEqual([
    "instructions AGENTS.md 2",
    "instructions api/AGENTS.md 1",
    "mcp orders 1",
    "rule billing 2",
    "skill release 2",
  ]);
  expect(chooseSamples(project).sort()).toEqual(["api/routes.txt", "billing/prices.csv"]);
});

test.each([
  ["a line that is gone", [request(PRICES, ORDERS)], [request(PRICES)], { lost: [ORDERS] }],
  ["a description that is gone", [request(`- release: ${RELEASE}`)], [request("- release")], { lost: [RELEASE] }],
  ["a line that comes twice", [request(PRICES)], [request(PRICES, PRICES)], { doubled: [PRICES] }],
  ["a new line that comes twice", [request()], [request(PRICES, PRICES)], { doubled: [PRICES] }],
  ["a line that came twice already", [request(PRICES, PRICES)], [request(PRICES, PRICES)], {}],
  ["a line that each turn repeats", [request(PRICES)], [request(PRICES), request(PRICES)], {}],
  ["a line that comes in a later turn", [request(REFUNDS)], [request(), request(REFUNDS)], {}],
  ["an escaped line", [request(REFUNDS)], [request(REFUNDS.replace("<", "&lt;").replaceAll('"', "&quot;"))], {}],
  ["the harness's own text", [request("You are a coding agent in a terminal.")], [request()], {}],
])("lines: %s", (_name, before, after, expected) => {
  expect(changes(bakery(), before, after)).toEqual({ lost: [], doubled: [], ...expected });
});

test("a line that two items share is not doubled when both arrive", () => {
  const project = bakery({ ".claude/rules/shop.md": `${PRICES}\n` });
  expect(changes(project, [request(PRICES)], [request(PRICES, PRICES)]).doubled).toEqual([]);
});

test("a line is not doubled by the file that the stand-in reads", () => {
  const project = bakery({ "billing/prices.csv": `${PRICES}\n` });
  expect(changes(project, [request(PRICES)], [request(PRICES, PRICES)]).doubled).toEqual([]);
});

function marksFor(item, result, lines, run = {}) {
  const [kind, name] = item.split(" ");
  const first = request(...lines);
  const proof = { status: "finished", items: [{ kind, name, result }] };
  return checkMarks(bakery(), { requests: [first], first, proof, ...run }, ["billing/prices.csv"]);
}

test.each([
  ["instructions AGENTS.md", "loaded", [PRICES, ORDERS], "stands"],
  ["instructions AGENTS.md", "loaded", [], "false"],
  ["instructions AGENTS.md", "loaded", [PRICES, ORDERS, PRICES, ORDERS], "false"],
  ["instructions AGENTS.md", "missing", [PRICES, ORDERS], "false"],
  ["instructions AGENTS.md", "missing", [PRICES, ORDERS, PRICES, ORDERS], "false"],
  ["instructions AGENTS.md", "missing", [PRICES], "stands"],
  ["instructions AGENTS.md", "duplicated", [PRICES, ORDERS], "false"],
  ["instructions AGENTS.md", "duplicated", [PRICES, ORDERS, PRICES, ORDERS], "stands"],
  ["rule billing", "loaded", [], "false"],
  ["rule billing", "loaded", ["For billing/**, read .claude/rules/billing.md."], "unknown"],
  ["skill release", "loaded", [`- release: ${RELEASE}`], "stands"],
  ["skill release", "loaded", [], "false"],
  ["skill release", "missing", [`- kit:release: ${RELEASE}`], "false"],
  ["skill release", "missing", ["Write the release notes."], "stands"],
  ["mcp orders", "loaded", ["orders"], "false"],
  ["mcp orders", "missing", [`mcp__orders__${toolOf("orders")}`], "false"],
  ["hook guard", "loaded", [], "unknown"],
])("marks: %s is called %s, and the request holds %j: %s", (item, result, lines, verdict) => {
  expect(marksFor(item, result, lines)).toMatchObject([{ verdict }]);
});

test("a mark for instructions is judged without the rules that tackroom wrote into the file", () => {
  const rule = [ORDERS, REFUNDS];
  const block = ["<!-- tackroom:begin rule/shop -->", ...rule, "<!-- tackroom:end rule/shop -->"];
  const project = bakery({ "AGENTS.md": [PRICES, ...block].join("\n") });
  const first = request(PRICES, PRICES, ...rule);
  const proof = { status: "finished", items: [{ kind: "instructions", name: "AGENTS.md", result: "duplicated" }] };
  expect(checkMarks(project, { requests: [first], first, proof }, [])).toMatchObject([{ verdict: "stands" }]);
});

test("no mark is judged where either run broke off", () => {
  const items = [{ kind: "mcp", name: "orders", result: "loaded" }];
  expect(marksFor("mcp orders", "loaded", [], { failure: { outcome: "timeout" } })).toEqual([]);
  expect(marksFor("mcp orders", "loaded", [], { proof: { status: "timeout", items } })).toEqual([]);
});
