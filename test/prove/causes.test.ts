import { expect, test } from "vitest";
import { prose, skill, write } from "../support/files.ts";
import { harnesses } from "../support/sandbox.ts";
import { HEADLESS, workshop } from "./support.ts";

const AGENTS = "Prices are whole cents, never floats.\n";

/** A harness whose one message is the value of the expression `text`. */
const sends = (text, tools = []) => `
const read = (file) => fs.readFileSync(file, "utf8");
const tools = ${JSON.stringify(["sh", ...tools])}.map((name) => ({ function: { name } }));
const body = { messages: [{ role: "system", content: ${text} }], tools };
fetch(process.env.MODEL_URL, { method: "POST", body: JSON.stringify(body) });`;

function cellsOf(box) {
  const [{ items }] = box.json("prove --yes --harness mine").harnesses;
  return Object.fromEntries(items.map((each) => [`${each.scope} ${each.kind}/${each.name}`, each]));
}

test("a server's tools count for the one scope whose entry is in force", () => {
  const box = workshop({ "tackroom.toml": `${harnesses("mine")}[mcp.y]\ncommand = "node"\n` });
  box.harness("mine", sends('""', ["mcp__y__ping"]));
  write(box.home, { ".config/tackroom/tackroom.toml": `${harnesses("mine")}[mcp.y]\ncommand = "false"\n` });
  box.ok("apply --global");
  expect(cellsOf(box)).toMatchObject({
    "global mcp/y": { result: "loaded" },
    "project mcp/y": { result: "missing", reason: ".mcp.json is absent." },
  });
  box.ok("apply");
  expect(cellsOf(box)).toMatchObject({
    "global mcp/y": { result: "unsupported", tokens: 0 },
    "project mcp/y": { result: "loaded" },
  });
});

test("one listing counts for one of two skills that are alike", () => {
  const box = workshop({ ".mine/tidy/SKILL.md": skill("tidy") });
  write(box.home, { ".mine/tidy/SKILL.md": skill("tidy") });
  box.harness("mine", sends('"- tidy: About tidy."'), { skills: { project: [".mine"], global: ["~/.mine"] } });
  expect(cellsOf(box)).toMatchObject({
    "global skill/tidy": { result: "unsupported" },
    "project skill/tidy": { result: "loaded" },
  });
});

test("a harness's words are quoted only for the item that they are about", () => {
  const names = ["a", "r", "color", "s", "t"];
  const box = workshop(Object.fromEntries(names.map((name) => [`.mine/${name}/SKILL.md`, skill(name)])));
  const said = ["Warning: a terminal with color is recommended", 'Skipped "s"', "Invalid file .mine/t/SKILL.md"];
  box.harness("mine", `console.error(${JSON.stringify(said.join("\n"))});${sends('""')}`, {
    skills: { project: [".mine"] },
  });
  const cells = cellsOf(box);
  expect(names.map((name) => cells[`project skill/${name}`].reason)).toEqual([
    ...Array(3).fill("it is not listed to the model."),
    `it says: ${said[1]}.`,
    `it says: ${said[2]}.`,
  ]);
});

test("the size limit is blamed only where it is passed, and a file that hides AGENTS.md is named", () => {
  const box = workshop({ "tackroom.toml": harnesses("mine"), ".tackroom/rules/r.md": "Keep functions small.\n" });
  const context = { mode: "native", hidden_by: ["OVER.md"], reads: ["OVER.md"], max_bytes: 1024 };
  box.harness("mine", sends('""'), { context });
  box.ok("apply");
  const reason = () => cellsOf(box)["project rule/r"].reason;
  expect(reason()).toBe("its text does not arrive in the request.");
  box.write({ "OVER.md": "Mine.\n" });
  expect(cellsOf(box)).toMatchObject({
    "project instructions/AGENTS.md": { reason: expect.stringContaining("it reads OVER.md instead") },
    "project rule/r": { reason: "it does not read AGENTS.md." },
  });
  // A copy of the user's text brings the instructions, but not the rule beside them.
  box.write({ "OVER.md": AGENTS, "AGENTS.md": `${AGENTS}\n${box.read("AGENTS.md")}` });
  expect(reason()).toBe("it reads OVER.md in place of AGENTS.md.");
  box.write({ "OVER.md": null, "AGENTS.md": AGENTS.repeat(40) + box.read("AGENTS.md") });
  expect(reason()).toContain("cuts the instructions at 1 KiB");
});

test("a hook whose context is cut gets a warning, and only the tokens that arrived", () => {
  const toml = `[hooks.brief]\nevent = "SessionStart"\ncommand = "seq 1200 | sed s/^/line-/"\n`;
  const box = workshop({ "tackroom.toml": harnesses("mine") + toml });
  const dialect = {
    entry: { command: "$command" },
    context: { text: "$text" },
    events: { SessionStart: { context: true } },
  };
  const proved = (lines) => {
    const reply =
      'child_process.execSync(JSON.parse(read(".mine.json")).hooks.SessionStart[0].command, { input: "{}", shell: "sh" })';
    box.harness("mine", sends(`"Hook: " + JSON.parse(${reply}).text.split("\\n").slice(0, ${lines}).join("\\n")`), {
      hooks: { project: [".mine.json"], key: ["hooks"], dialect },
    });
    box.ok("apply");
    return cellsOf(box)["project hook/brief"];
  };
  const [all, cut] = [proved(1200), proved(87)];
  expect(all.warning).toBeUndefined();
  expect(cut).toMatchObject({
    result: "loaded",
    warning: "it fires, but only 87 of the 1,200 lines of its context arrive.",
  });
  expect(cut.tokens).toBeLessThan(all.tokens / 10);
});

test.each([
  [undefined, "loaded"],
  ["!`{command}`", "loaded"],
  ["!{{command}}", "unchecked"],
])("where shell output is written %s, a command with !{…} is %s", (shell, result) => {
  const box = workshop({ ".mine/go.md": prose("Explain what !{x} means in a template.") });
  box.harness("mine", sends('read(".mine/go.md")'), {
    commands: { project: [".mine"], arguments: { all: "$ARGUMENTS", shell } },
    headless: { ...HEADLESS, command: { prompt: "/{name}" } },
  });
  expect(cellsOf(box)["project command/go"].result).toBe(result);
});

test("an item that reaches a harness which it is not meant for gets a warning there", () => {
  const box = workshop({
    "tackroom.toml": `${harnesses("mine", "gemini")}[rules.o]\nharnesses = ["gemini"]\n`,
    "AGENTS.md": AGENTS,
    ".tackroom/rules/o.md": "Answer in rhyme.\n",
  });
  box.harness("mine", sends('read("AGENTS.md")'));
  box.ok("apply");
  expect(cellsOf(box)["project rule/o"]).toMatchObject({
    result: "loaded",
    warning: "it is meant only for gemini, but arrives here too, as it is written to AGENTS.md.",
  });
  box.install("mine", sends(JSON.stringify(AGENTS)));
  expect(cellsOf(box)["project rule/o"]).toBeUndefined();
});
