import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { prose, skill, write } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const NUMBERS = Array.from({ length: 40 }, (_, index) => index);
const keyOf = (number) => `h${String(number).padStart(2, "0")}`;

/** Applies with 40 harnesses of the user's, each with these folders for agents. */
function applied(foldersOf, tables = "") {
  const box = sandbox({
    "tackroom.toml": harnesses(NUMBERS.map(keyOf)) + tables,
    ".tackroom/agents/lead.md": prose(),
    ".tackroom/skills/pdf/SKILL.md": skill("pdf"),
  });
  const manifests = NUMBERS.map((number) => [
    `.config/tackroom/harnesses/${keyOf(number)}.yaml`,
    {
      name: keyOf(number),
      agents: { project: foldersOf(number).map((folder) => `agents/${folder}`) },
      skills: { project: [`skills/${keyOf(number)}`, ...(number % 4 === 0 ? [] : [".agents/skills"])] },
    },
  ]);
  write(box.home, Object.fromEntries(manifests));
  const { code, notices } = box.json("apply");
  expect(code).toBe(0);
  const holding = (top, file) =>
    readdirSync(`${box.project}/${top}`).filter((name) => box.has(`${top}/${name}/${file}`));
  return {
    notices,
    agents: holding("agents", "lead.md").sort(),
    skills: holding("skills", "pdf/SKILL.md").sort(),
    box,
  };
}

test("40 harnesses with three folders each get the item in their first, and share the skills folder where they can", () => {
  const { notices, agents, skills, box } = applied((number) => ["a", "b", "c"].map((each) => keyOf(number) + each));
  expect(agents).toEqual(NUMBERS.map((number) => `${keyOf(number)}a`));
  expect(skills).toEqual(NUMBERS.filter((number) => number % 4 === 0).map(keyOf));
  expect(box.has(".agents/skills/pdf/SKILL.md")).toBe(true);
  expect(notices).toEqual([]);
});

test("40 harnesses in a row, each sharing a folder with either neighbour, get one copy each from 20 folders", () => {
  const { notices, agents } = applied((number) => [keyOf(number), `link${number + 100}`, `link${number + 101}`]);
  expect(agents).toEqual(NUMBERS.filter((number) => number % 2 === 1).map((number) => `link${number + 100}`));
  expect(notices).toEqual([]);
});

test("among 40 harnesses, a shared folder is avoided where its other reader is not meant to get the item", () => {
  const chosen = NUMBERS.filter((number) => number !== 39).map(keyOf);
  const { notices, agents } = applied(
    (number) => [keyOf(number), `pair${100 + (number % 20)}`],
    `[agents.lead]\n${harnesses(chosen)}`,
  );
  expect(agents).toEqual(["h19", ...NUMBERS.slice(0, 19).map((number) => `pair${100 + number}`)]);
  expect(notices).toEqual([]);
});
