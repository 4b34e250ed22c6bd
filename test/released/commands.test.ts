import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { expectKept, type Fact, recorded } from "./record.ts";

const HIDDEN = ["tackroom signal", "tackroom bar"];
const MANY = 3;

/** How many arguments it takes, so that making one optional or adding an optional one is no loss. */
function argumentCounts(terms) {
  const least = terms.filter((term) => term.startsWith("<")).length;
  const most = terms.some((term) => term.includes("...")) ? MANY : terms.length;
  return [0, 1, 2, "many"].filter((_name, count) => count >= least && count <= most).map(String);
}

function flagsIn(help) {
  const entries = /^Options:\n((?: .*\n)+)/m.exec(help)[1].split(/^ {2}(?=-)/m);
  return entries.filter(Boolean).flatMap((entry) => {
    const [, short, long, value] = /^(?:(-\w), )?(--[\w-]+)( <)?/.exec(entry);
    const flag = value ? `${long}=VALUE` : long;
    return [flag, ...(short ? [`${long}/${short}`] : []), ...(entry.includes("(repeatable)") ? [`${flag}...`] : [])];
  });
}

test("every released command, argument and flag is still there", async () => {
  const box = sandbox();
  const facts: Fact[] = [];
  // One that a later release hides from the help still has to work.
  const commands = new Set(["tackroom", ...HIDDEN, ...recorded("commands").map(([command]) => command)]);
  const read = async (command) => {
    const { stdout: help } = await box.start([...command.split(" ").slice(1), "--help"]).ended;
    const [, parent, names, terms] = /^Usage: (.*?)(\S+) \[options\](.*)/.exec(help) ?? [];
    // For an unknown command, the parent's help is printed.
    if (!names?.split("|").some((name) => parent + name === command)) return;
    for (const alias of names.split("|")) commands.add(parent + alias);
    const counts = argumentCounts(terms.split(" ").filter((term) => term && term !== "[command]"));
    facts.push(...counts.map((count) => [command, "arguments", count]));
    facts.push(...flagsIn(help).map((flag) => [command, "flags", flag]));
    for (const [, heading, body] of help.matchAll(/^(\w[\w ]*):\n((?: .*\n)+)/gm)) {
      if (heading === "Options" || heading === "Examples") continue;
      for (const [, name] of body.matchAll(/^ {2}([a-z][\w-]*)/gm)) commands.add(`${command} ${name}`);
    }
  };
  await read("tackroom");
  const queue = commands.values();
  const work = async () => {
    for (const command of queue) await read(command);
  };
  await Promise.all([work(), work()]);
  expectKept(
    "commands",
    facts.sort(([a], [b]) => a.localeCompare(b, "en")),
  );
});

test("the version, the help and the answer to a completion script are printed, with exit code 0", () => {
  const box = sandbox();
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  for (const flag of ["--version", "-V"]) expect(box.ok(flag).stdout).toBe(`${version}\n`);
  for (const words of [[], ["-h"]]) expect(box.ok(words).stdout).toContain("apply");
  // Shells keep the script of the release that wrote it.
  expect(box.ok("complete -- sta").stdout).toMatch(/^status\t.*\n(.*\n)*:\d+\n$/);
});

test("the common flags work before the command's name too", () => {
  const box = sandbox({ "inner/tackroom.toml": 'harnesses = ["codex"]\n' });
  box.ok("-g -y init --harness claude");
  const keysOf = (words) => JSON.parse(box.ok(words).stdout).harnesses.map(({ key }) => key);
  expect(keysOf("--json --global list")).toEqual(["claude"]);
  expect(keysOf("--cwd inner --json list")).toEqual(["codex"]);
});
