import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { describe, expect, test } from "vitest";
import { write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { toml } from "../support/parse.ts";
import { ALL, CLI, FURTHER, OBSERVED, ROOT, sandbox } from "../support/sandbox.ts";
import { everything, LIVED_IN } from "../support/setups.ts";

describe("init", () => {
  test("detects harnesses by their markers and on PATH", () => {
    const box = sandbox({ "GEMINI.md": "", ".agents/skills/.keep": "" });
    const bin = write(join(box.top, "bin"), { codex: "#!/bin/sh\n" });
    box.ok("init", { env: { PATH: bin } });
    expect(toml(box.read("tackroom.toml"))).toEqual({ harnesses: ["codex", "gemini"] });
  });

  test("names the flag where it finds none", () => {
    expect(sandbox().run("init", { env: { PATH: "" } })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--harness"),
    });
  });

  test("--scaffold makes the standard folders, and replaces nothing", () => {
    const box = sandbox({ "AGENTS.md": "Mine." });
    box.ok("init --harness claude,pi --scaffold");
    for (const name of ["skills", "agents", "commands", "rules", "hooks"])
      expect(box.has(`.tackroom/${name}`)).toBe(true);
    expect(box.read("AGENTS.md")).toBe("Mine.");
    expect(box.json("init --harness codex")).toMatchObject({ code: 2, error: { code: "already_initialized" } });
    box.ok("apply");
  });
});

test("the project is found by walking up, or through --cwd", () => {
  const box = sandbox({ ...everything(["claude"]), "src/deep/file": "" });
  box.ok("apply", { cwd: join(box.project, "src/deep") });
  box.ok(["status", "--cwd", box.project], { cwd: box.home });
  expect(box.json("status", { cwd: box.home })).toMatchObject({ code: 2, error: { code: "not_initialized" } });
});

test("list shows managed and unmanaged items against each harness", () => {
  const box = sandbox({ ...everything(["claude", "codex"]), ...LIVED_IN });
  box.ok("apply");
  const { stdout } = box.ok("list");
  expect(stdout).toMatch(/^skill\/tidy +✓ +✓$/m);
  expect(stdout).toMatch(/^hook\/guard +E +E$/m);
  expect(stdout).toMatch(/Not managed[\s\S]*^skill\/foreign +● +·$/m);
});

test("harnesses lists all sixteen, and marks those that were not observed", () => {
  const listed = sandbox().json("harnesses").harnesses;
  expect(listed.map(({ key }) => key).sort()).toEqual([...ALL, ...FURTHER].toSorted());
  for (const { key, evidence } of listed)
    expect(evidence).toMatch(
      [...OBSERVED, ...FURTHER].includes(key) ? /^observed on \d/ : /^documented, not observed$/,
    );
});

test("the manual's generated pages are what `npm run docs` writes", () => {
  const { status, stderr } = spawnSync(process.execPath, [join(ROOT, "scripts/reference.mjs"), "--check"]);
  expect([status, String(stderr)]).toEqual([0, ""]);
  const commands = readFileSync(join(ROOT, "docs/commands.md"), "utf8");
  expect(commands).toContain("- `memory task note <id>");
  expect(readFileSync(join(ROOT, "docs/keys.md"), "utf8")).toContain("- `allow-in`:");
});

test("a run with nothing to do prints one line, which counts the warnings that were given before", () => {
  const box = sandbox({
    "tackroom.toml": 'harnesses = ["codex"]\n',
    ".tackroom/agents/reader.md": "---\ndescription: Reads.\ntools: Read\n---\nRead it.\n",
  });
  const warning = "its tool limits do not hold";
  expect(box.ok("apply").text).toContain(warning);
  for (const words of ["apply", "update"])
    expect(box.ok(words).text).toBe("Everything is up to date. `tackroom status --verbose` shows 1 warning.\n");
  expect(box.ok("status").text).toBe("Up to date: 1 item on 1 harness. `tackroom status --verbose` shows 1 warning.\n");
  for (const words of [
    "status --verbose",
    "status --json",
    "status --format github",
    "apply --verbose",
    "apply --json",
  ])
    expect(box.ok(words).text).toContain(warning);
  box.write({ ".codex/agents": null });
  expect(box.run("status")).toMatchObject({ code: 1, text: expect.stringContaining(warning) });
});

test("that line names the user's own set-up where the run was about it", () => {
  const box = sandbox();
  write(join(box.home, ".config/tackroom"), {
    "tackroom.toml": 'harnesses = ["codex"]\n',
    "agents/reader.md": "---\ndescription: Reads.\ntools: Read\n---\nRead it.\n",
  });
  box.ok("apply -g");
  for (const words of ["apply -g", "status -g", "update -g"])
    expect(box.ok(words).text, words).toContain("`tackroom status -g --verbose` shows 1 warning.");
});

test.each([
  ["add ./team --all", 'All that "team" offers is installed already.'],
  ["add ./team --follow", 'All that "team" offers is installed already.'],
  ["status-hooks install", "There is nothing to change."],
  ["adopt --all", "There is nothing to take over."],
  ["pack --out plugins", "The plugins in plugins are up to date."],
])("a second `%s` prints one line, whatever warnings stand", (words, line) => {
  const box = sandbox({
    "tackroom.toml": 'harnesses = ["claude"]\n[permissions]\ndeny = ["Shell(rm *)"]\n',
    ".tackroom/rules/style.md": "Tabs.\n",
    "team/skills/a/SKILL.md": "---\nname: a\ndescription: Does it.\n---\nDo it.\n",
  });
  box.initGit();
  expect(box.ok("apply").text).toContain("names no known tool");
  box.ok(`${words} --yes`);
  expect(box.ok(`${words} --yes`).text).toBe(`${line}\n`);
});

test("help ends quietly when its reader has gone", async () => {
  const { child, ended } = sandbox().start(["--help"]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});

test.each([
  ["add ./nothing", "A source is a folder"],
  ["pack", "See `tackroom pack --help`."],
  ["mcp add db", "See `tackroom mcp add --help`."],
  ["hook", "tackroom hook"],
  ["status --cwd nowhere", "Give --cwd a folder"],
])("the error of `%s` says what to do next", (words, step) => {
  const box = sandbox({ "tackroom.toml": 'harnesses = ["codex"]\n' });
  expect(box.run(words)).toMatchObject({ code: 2, stderr: expect.stringContaining(step) });
});

test("--help lists each command once, by task", () => {
  const { stdout } = sandbox().ok("--help");
  expect(stdout).toMatch(/^Set up a project:\n {2}init .*\n {2}adopt /m);
  expect(stdout).toMatch(/^Leave:\n {2}eject .*\n {2}uninstall /m);
  const names = stdout.match(/^ {2}[a-z-]+(?= )/gm);
  expect(names).toEqual([...new Set(names)]);
});

test("the JSON Schema of tackroom.toml is strict", () => {
  const schema = JSON.parse(readFileSync(join(ROOT, "dist/tackroom.schema.json"), "utf8"));
  expect(schema.additionalProperties).toBe(false);
  expect(schema.properties.hooks.additionalProperties.properties.event.enum).toContain("PreToolUse");
});

test.each([
  ["aply", /Did you mean apply/],
  ["apply --dry", /unknown option '--dry'/],
  ["disable", /missing required argument/],
  ["harnesses claud", /"claude"/],
])("a slip such as `%s` exits 2 with one JSON error", (words, message) => {
  expect(sandbox().json(words)).toMatchObject({
    code: 2,
    ok: false,
    error: { message: expect.stringMatching(message) },
  });
});

test("colours follow FORCE_COLOR and NO_COLOR", () => {
  const coloured = (env) => sandbox().ok("harnesses", { env }).stdout.includes("\x1b[");
  expect([{}, { FORCE_COLOR: "1" }, { FORCE_COLOR: "1", NO_COLOR: "1" }].map(coloured)).toEqual([false, true, false]);
});

test("completion in bash offers commands, flags, harnesses and items", () => {
  needs("a Unix shell");
  const box = sandbox(everything(["claude"]));
  const bin = write(join(box.top, "bin"), { tackroom: `#!/bin/sh\nexec node '${CLI}' "$@"\n` });
  const offered = (...words) => {
    const script = `eval "$(tackroom completion bash)"
COMP_LINE="tackroom $*"; COMP_POINT=\${#COMP_LINE}; _tackroom tackroom "\${!#}"; echo "\${COMPREPLY[@]}"`;
    const env = { ...box.env, PATH: `${bin}:${box.env.PATH}` };
    return execFileSync("bash", ["-c", script, "bash", ...words], { cwd: box.project, env, encoding: "utf8" }).trim();
  };
  expect([
    offered("unin"),
    offered("apply", "--fro"),
    offered("harnesses", "gem"),
    offered("disable", "skill/"),
  ]).toEqual(["uninstall", "--frozen", "gemini", "skill/tidy"]);
});

test("every link in the manual leads to a file and a heading", () => {
  const pages = [
    "README.md",
    ...readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? [`docs/${name}`] : [])),
  ];
  const anchorsOf = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const urlsIn = ({ url, children = [] }) => [...(url ? [url] : []), ...children.flatMap(urlsIn)];
  for (const page of pages) {
    const links = urlsIn(fromMarkdown(readFileSync(join(ROOT, page), "utf8")));
    for (const [file, anchor] of links.filter((url) => !url.startsWith("https:")).map((url) => url.split("#"))) {
      const target = file ? join(ROOT, page, "..", file) : join(ROOT, page);
      expect(existsSync(target), `${page}: ${file}`).toBe(true);
      if (anchor) expect(anchorsOf(target), page).toContain(anchor);
    }
  }
});
