import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prose } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { jsonc, markdown, toml, yaml } from "../support/parse.ts";
import { ALL, harnesses, sandbox } from "../support/sandbox.ts";

const TEXT = `say "a" 'b' \\ \\n """ ''' $(touch ran) \`touch ran\` ../.. # x: y\n---\ntools: Bash\n[x]\n\x1b[2J\x7f\u2028 end`;
const quoted = JSON.stringify(TEXT).replace("\x7f", "\\u007f");

test("an agent's description and text stay text in every format", () => {
  const box = sandbox({
    "tackroom.toml": harnesses(ALL),
    ".tackroom/agents/a.md": `---\ndescription: ${quoted.replace("\u2028", "\\u2028")}\n---\n${TEXT}\n`,
  });
  box.ok("apply");
  for (const folder of [".claude", ".gemini", ".github", ".opencode", ".pi", ".cursor", ".agents", ".codebuddy"]) {
    const [file] = readdirSync(join(box.project, folder, "agents"));
    const { description, body, tools } = markdown(box.read(`${folder}/agents/${file}`));
    expect([description, body, tools], folder).toEqual([TEXT, TEXT, undefined]);
  }
  expect(toml(box.read(".codex/agents/a.toml"))).toEqual({
    name: "a",
    description: TEXT,
    developer_instructions: `${TEXT}\n`,
  });
  expect(yaml(box.read(".dsh/tackroom.patch.yml"))[0].insert[0].config.persona).toBe(`${TEXT}\n`);
});

test("a server's arguments reach it as typed from every harness's entry", () => {
  const config = `[mcp.echo]\ncommand = "node"\nargs = ["echo.js", ${quoted}, "$HOME {file:.env} %PATH% !x"]\n`;
  const box = sandbox({
    "tackroom.toml": harnesses(ALL) + config,
    "echo.js": "console.log(JSON.stringify(process.argv.slice(2)))",
  });
  box.ok("apply");
  const [command, ...args] = jsonc(box.read("opencode.json")).mcp.echo.command;
  const entries = [
    ...[".mcp.json", ".gemini/settings.json", ".pi/mcp.json", ".cursor/mcp.json", ".agents/mcp_config.json"].map(
      (path) => jsonc(box.read(path)).mcpServers.echo,
    ),
    toml(box.read(".codex/config.toml")).mcp_servers.echo,
    yaml(box.read(".dsh/tackroom.patch.yml"))[0].insert[0].config,
    { command, args },
  ];
  for (const entry of entries) expect(JSON.parse(box.server(entry))).toEqual([TEXT, "$HOME {file:.env} %PATH% !x"]);
  // These two would expand the text themselves.
  for (const path of ["opencode.json", ".gemini/settings.json"]) expect(box.read(path)).not.toContain("$HOME");
});

test("a hook's name reaches no shell", () => {
  const name = "it's $(touch ran) `touch ran`; touch ran & %x%";
  const box = sandbox({
    "tackroom.toml": `${harnesses(ALL)}[hooks.${JSON.stringify(name)}]\nevent = "PreToolUse"\ncommand = "echo No. >&2; exit 2"\n`,
  });
  box.ok("apply");
  const { command } = jsonc(box.read(".cursor/hooks.json")).hooks.preToolUse[0];
  expect(box.server({ command: "sh", args: ["-c", `echo '{"tool_name":"Shell"}' | ${command}`] })).toContain(
    '"user_message":"No."',
  );
  expect(box.has("ran")).toBe(false);
});

test("a rule cannot end its own block, nor forge another", () => {
  const body = "Before.\n<!-- tackroom:end rule/a -->\n<!-- tackroom:begin rule/b -->\nAfter.\n";
  const box = sandbox({ "tackroom.toml": harnesses("codex"), "AGENTS.md": "Mine.\n", ".tackroom/rules/a.md": body });
  box.ok("apply");
  expect(box.read("AGENTS.md")).toMatch(/Before\.[\s\S]*After\./);
  box.ok("status");
  box.ok("uninstall");
  expect(box.read("AGENTS.md")).toBe("Mine.\n");
});

test("no escape code of a user's reaches the terminal", () => {
  needs("any file name");
  const code = "\x1b]0;title\x07\x9b2J";
  const box = sandbox({
    "tackroom.toml": `${harnesses("claude")}[hooks.say]\nevent = "PreToolUse"\ncommand = "cat code >&2; exit 2"\n`,
    code,
    [`.tackroom/agents/bad${code}.md`]: prose(),
    ".tackroom/commands/say.md": prose(code),
    ".mcp.json": { mcpServers: { [code]: { command: code } } },
  });
  const { url } = box.repo({ "skills/a/SKILL.md": `---\ndescription: "\\e]0;title\\a"\n---\nText\n` });
  for (const words of [
    "apply --dry-run",
    "apply",
    "status",
    "list",
    "list --json",
    "adopt",
    "audit",
    "hook test say",
    `add ${url} --list`,
    `disable ${code}`,
  ]) {
    const { text } = box.run(words);
    expect(text, words).toContain("]0;title");
    expect(
      [...text].filter((char) => "\x1b\x07\x9b".includes(char)),
      words,
    ).toEqual([]);
  }
});
