import { chmodSync, readFileSync, renameSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { isRunning } from "../prove/support.ts";
import { write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { noticesOn } from "../support/parse.ts";
import { ALL, harnesses, sandbox } from "../support/sandbox.ts";
import { BASH, hook, inShell, REPAIR, reasonOf, withHooks } from "./support.ts";

const DENY = '#!/bin/sh\necho "No, says $PWD" >&2\nexit 2\n';
const guard = (rest = "") => hook("guard", "PreToolUse", `matcher = "Bash"\nscript = "guard.sh"\n${rest}`);

describe("a registered command finds its script", () => {
  const guarded = () => {
    const box = withHooks(["codex"], guard(), { "guard.sh": DENY, "src/deep/file": "" });
    const [command] = box.commands("codex", "PreToolUse");
    return { ...box, reasonFrom: (cwd, shell = "sh") => reasonOf(box.call(command, BASH, { cwd, shell })), command };
  };

  test("from a subfolder, without git, and below a git top level", () => {
    const box = guarded();
    expect(box.reasonFrom(join(box.project, "src/deep"))).toBe(`No, says ${inShell(box, box.project)}`);
    box.gitIn(box.top)("init");
    expect(box.reasonFrom(join(box.project, "src"), "bash")).toBe(`No, says ${inShell(box, box.project)}`);
  });

  test("past a nested project that has other hooks", () => {
    const box = guarded();
    const cwd = write(join(box.project, "src"), {
      "tackroom.toml": harnesses("codex") + hook("other", "Stop", 'command = "true"'),
    });
    box.ok("apply", { cwd });
    expect(box.reasonFrom(cwd)).toBe(`No, says ${inShell(box, box.project)}`);
  });

  test("in a worktree", () => {
    const box = guarded();
    box.initGit().git("worktree", "add", "../tree");
    expect(box.reasonFrom(join(box.top, "tree/src"))).toBe(`No, says ${inShell(box, join(box.top, "tree"))}`);
  });

  test("after the checkout moves to a path with spaces and quotes", () => {
    needs("any file name");
    const box = guarded();
    const moved = join(box.top, `it's "my" $(touch ran) \`x\` 项目`);
    renameSync(box.project, moved);
    expect(box.reasonFrom(join(moved, "src"))).toBe(`No, says ${moved}`);
  });

  test("or says where it started and what it looked for", () => {
    const box = guarded();
    expect(box.call(box.command, BASH, { cwd: box.home })).toMatchObject({
      code: 1,
      stderr: `tackroom: found no .tackroom/runtime/hooks/guard.json in or above ${box.home}\n`,
    });
    box.write({ "guard.sh": null });
    expect(box.call(box.command, BASH).stderr).toContain(`found no guard.sh in ${box.project}`);
  });

  test("in a home whose path needs quoting", () => {
    needs("any file name");
    const box = withHooks(["claude"], "");
    const home = write(join(box.top, `o'x "y" $HOME`), {
      ".config/tackroom/tackroom.toml": harnesses("claude") + guard(),
      ".config/tackroom/guard.sh": DENY,
    });
    box.ok("apply --global", { env: { HOME: home } });
    const [{ hooks }] = JSON.parse(readFileSync(join(home, ".claude/settings.json"), "utf8")).hooks.PreToolUse;
    expect(reasonOf(box.call(hooks[0].command, { ...BASH, cwd: box.project }))).toBe(
      `No, says ${inShell(box, box.project)}`,
    );
  });
});

// Where named pipes cannot be made, as on Windows, the relay talks to a hook through Node's own.
describe.each([
  ["named pipes", {}],
  ["Node's pipes", { "bin/mkfifo": "#!/bin/sh\nexit 1\n" }],
])("a hook's process, on %s", (_name, files) => {
  const ran = (script, rest = "", payload = BASH) => {
    const box = withHooks(["claude"], guard(rest), { "guard.sh": script, ...files });
    for (const file of Object.keys(files)) chmodSync(join(box.project, file), 0o755);
    const env = { PATH: join(box.project, "bin") + delimiter + box.env.PATH };
    return { ...box, ...box.fire("claude", "PreToolUse", payload, { env }) };
  };

  test("gets env values as typed, and its interpreter despite a declared PATH", () => {
    const value = `a 'b' "c" $(touch ran) $HOME \\ \n é`;
    const script =
      "#!/usr/bin/env node\nconsole.error(JSON.stringify([process.env.MODE, process.env.PATH])); process.exit(2)";
    const result = ran(script, `env = { MODE = ${JSON.stringify(value)}, PATH = "/nowhere" }`);
    expect(JSON.parse(reasonOf(result))).toEqual([value, "/nowhere"]);
  });

  test("gets a large event whole", () => {
    const script =
      "#!/usr/bin/env node\nconsole.error(JSON.parse(require('fs').readFileSync(0)).tool_input.command.length); process.exit(2)";
    expect(reasonOf(ran(script, "", { ...BASH, tool_input: { command: "é".repeat(500_000) } }))).toBe("500000");
  });

  test("guards although it was saved with a BOM and CRLF, and lost its executable bit", () => {
    expect(reasonOf(ran("\uFEFF#!/bin/sh\r\necho No. >&2\r\nexit 2\r\n"))).toBe("No.");
  });

  test("is ended at its time limit, with all that it started", async () => {
    const script = `#!/bin/sh\nnode -e 'fs.writeFileSync("pid", String(process.pid)); setInterval(() => {}, 1000)' &\nwait\n`;
    const result = ran(script, "timeout = 4");
    expect(result.reply).toEqual({ systemMessage: 'The hook "guard" timed out after 4 s.' });
    await expect.poll(() => isRunning(Number(result.read("pid")))).toBe(false);
  });

  test("is not waited for by what it leaves in the background", () => {
    needs("signals");
    const result = ran("#!/bin/sh\nsleep 600 &\necho $! > pid\necho No. >&2\nexit 2\n");
    process.kill(Number(result.read("pid")));
    expect(reasonOf(result)).toBe("No.");
  });

  test.each([
    ["#!/bin/sh\necho Oops >&2\nexit 1\n", "exited with 1: Oops"],
    [`#!/bin/sh\necho '{"decision":"block","reason":"no "quotes""}'\n`, "printed a reply that is not valid JSON"],
    ["#!/bin/sh\nkill -9 $$\n", "was ended by SIGKILL"],
    ["#!/no/such/interpreter\n", "could not start"],
    ["#!/bin/sh\nexec cat /dev/zero\n", "wrote without end"],
  ])("warns on %j, and denies under fail-closed", (script, trouble) => {
    if (script.includes("kill")) needs("signals");
    expect(ran(script).reply).toEqual({ systemMessage: expect.stringContaining(trouble) });
    expect(reasonOf(ran(script, "fail-closed = true"))).toContain(trouble);
  });
});

test.each([{}, { TMPDIR: "/no/such/folder" }])("a script may name /dev/stdin and /dev/stderr, with %j", (env) => {
  const script = "grep -q force /dev/stdin || exit 0\necho One. >&2\necho Two. > /dev/stderr\nexit 2\n";
  const box = withHooks(["claude"], guard(), { "guard.sh": script });
  const reasonFor = (command) =>
    reasonOf(box.fire("claude", "PreToolUse", { ...BASH, tool_input: { command } }, { env }));
  expect([reasonFor("git push --force"), reasonFor("ls")]).toEqual(["One.\nTwo.", undefined]);
});

test("a TypeScript hook runs, or names the Node that it needs", () => {
  const config = hook("guard", "PreToolUse", 'script = "guard.ts"\nfail-closed = true');
  const box = withHooks(["claude"], config, {
    "guard.ts": 'const why: string = "No.";\nconsole.error(why);\nprocess.exit(2);\n',
  });
  const strips = process.allowedNodeEnvironmentFlags.has("--experimental-strip-types");
  expect(reasonOf(box.fire("claude", "PreToolUse", BASH))).toMatch(strips ? /^No\.$/ : /needs Node 22\.6 or newer/);
});

test.each([
  ["a.sh", `echo Checking.; echo '{"decision":"block","reason":"No."}'`, "No."],
  ["a.sh", '#!/usr/bin/env -S WORD=No. sh\necho "$WORD" >&2; exit 2', "No."],
  ["a.lua", 'print("no")', `The hook "guard" failed: a.lua needs a #! line.${REPAIR}`],
])("%s holding %j gives its reason", (name, script, reason) => {
  const config = hook("guard", "PreToolUse", `matcher = "Write, Bash"\nscript = "${name}"\nfail-closed = true`);
  expect(reasonOf(withHooks(["claude"], config, { [name]: script }).fire("claude", "PreToolUse", BASH))).toBe(reason);
});

test("hook test shows a rewrite, output that is not heard, and a matcher that cannot match", () => {
  const reply = JSON.stringify({
    hookSpecificOutput: { updatedInput: { command: "ls -l" }, additionalContext: "Hi." },
  });
  const config =
    hook("a", "PreToolUse", 'command = "cat reply"') +
    hook("b", "PreToolUse", 'command = "true"\nmatcher = "Bash(git push*)"');
  const box = sandbox({ "tackroom.toml": harnesses("gemini") + config, reply });
  expect(box.ok("hook test a").stdout).toMatch(/does not reach the model.*rewritten: \{"command":"ls -l"\}/);
  expect(box.ok("hook test b").stdout).toContain("never matches");
});

test("a fail-closed guard denies when its event or its own files cannot be read", () => {
  const box = withHooks(["claude"], guard("fail-closed = true"), { "guard.sh": "#!/bin/sh\n" });
  const [command] = box.commands("claude", "PreToolUse");
  expect(box.call(command, BASH)).toEqual({ code: 0, stderr: "", reply: undefined });
  expect(reasonOf(box.call(command, "not json"))).toContain("got no JSON event");
  box.write({ ".tackroom/runtime/dialects/claude.json": "<<<<<<<" });
  expect(box.call(command, BASH)).toMatchObject({ code: 2, stderr: expect.stringContaining("tackroom apply") });
  box.write({ ".tackroom/runtime": null });
  expect(box.call(command, BASH).code).toBe(2);
});

test("Copilot gets every hook's context in one reply, and not again through Claude Code's file", () => {
  const say = (name) => hook(name, "UserPromptSubmit", `command = "echo ${name}"`);
  const box = withHooks(["claude", "copilot"], say("one") + say("two"));
  const settings = { env: { COPILOT_PROJECT_DIR: box.project } };
  const replies = (key, event) =>
    box.commands(key, event).map((each) => box.call(each, { prompt: "hi" }, settings).reply);
  expect(replies("copilot", "userPromptSubmitted")).toEqual([{ additionalContext: "one\n\ntwo" }]);
  expect(replies("claude", "UserPromptSubmit")).toEqual([undefined, undefined]);
});

test("a guard on files sees each file of a patch, and one on a server's tools sees the portable name", () => {
  const echo =
    "command = '''node -p \"e=JSON.parse(fs.readFileSync(0)),e.tool_name+' '+e.tool_input.file_path\" >&2; exit 2'''";
  const box = withHooks(
    ["codex", "gemini"],
    hook("guard", "PreToolUse", `matcher = "Write|Edit|mcp__my_db__drop"\n${echo}`),
  );
  const command = "*** Begin Patch\n*** Add File: a.txt\n+x\n*** Update File: b.txt\n*** End Patch";
  expect(reasonOf(box.fire("codex", "PreToolUse", { tool_name: "apply_patch", tool_input: { command } }))).toBe(
    "Write a.txt\n\nEdit b.txt",
  );
  const onGemini = (tool_name) => box.fire("gemini", "BeforeTool", { tool_name, tool_input: {} }).reply?.reason;
  expect([onGemini("mcp_my_db_drop"), onGemini("mcp_my_db_list")]).toEqual(["mcp__my_db__drop undefined", undefined]);
});

test("list shows where a hook is enforced, and apply names the trust step", () => {
  const box = sandbox({
    "tackroom.toml":
      harnesses("claude", "codex") +
      hook("ping", "Notification", 'command = "true"') +
      hook("end", "Stop", 'command = "true"'),
  });
  const plan = box.json("apply");
  expect(noticesOn(plan, "codex")).toContain("hook/ping: not installed: it has no event like Notification");
  expect(plan.trust).toContainEqual({ harness: "codex", step: expect.stringContaining("/hooks") });
  expect(box.json("list").items.find(({ name }) => name === "ping").harnesses).toMatchObject({
    claude: { state: "enforced" },
    codex: { state: "unsupported" },
  });
});

test("a matcher in another harness's spelling is pointed out, and is not vouched for", () => {
  const config = hook("guard", "PreToolUse", 'matcher = "bash|Edit|MultiEdit"\ncommand = "exit 2"');
  const box = sandbox({ "tackroom.toml": harnesses("claude") + config });
  expect(box.json("apply").notices).toMatchObject([{ message: expect.stringContaining('Did you mean "Bash"?') }]);
  expect(box.json("hook test guard")).toMatchObject({ harnesses: [{ outcome: "skipped" }], notices: [{}] });
});

test("hook test shows the outcome for each harness, with nothing applied", () => {
  const script = "#!/bin/sh\nif grep -q force; then echo No force. >&2; exit 2; fi\n";
  const box = sandbox({ "tackroom.toml": harnesses(ALL) + guard(), "guard.sh": script });
  const before = box.tree();
  const outcomes = (command) => box.json(["hook", "test", "guard", "--command", command]).harnesses;
  expect(outcomes("git push --force")).toMatchObject(ALL.map(() => ({ outcome: "denied", reason: "No force." })));
  expect(outcomes("git push")).toMatchObject(ALL.map(() => ({ outcome: "allowed" })));
  expect(box.tree()).toEqual(before);
});
