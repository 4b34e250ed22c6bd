import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { write } from "../support/files.ts";
import { noticesOn, toml } from "../support/parse.ts";
import { ALL, harnesses, sandbox } from "../support/sandbox.ts";

const DENY =
  '[permissions]\ndeny = ["Bash(git push --force*)", "Read(.env)", "Write(migrations/**)", "mcp__db__drop"]\n';
const ALLOW = 'allow = ["Bash(npm test *)"]\n';
const SETTINGS = ".claude/settings.json";
const rulesIn = (box, file = SETTINGS) => JSON.parse(box.read(file)).permissions;
const outcomes = (box, words) =>
  Object.fromEntries(box.json(["hook", "test", ...words]).harnesses.map(({ key, outcome }) => [key, outcome]));

test("a policy is enforced in every harness, beside the native rules that only tighten, and goes without a trace", () => {
  const own = { [SETTINGS]: { permissions: { deny: ["WebSearch"] } } };
  const box = sandbox({ "tackroom.toml": `${harnesses(ALL)}[mcp.db]\ncommand = "db"\n${DENY}`, ...own });
  const before = box.tree();
  expect(box.json("apply").trust).toContainEqual({ harness: "codex", step: expect.stringContaining("/hooks") });
  const row = box.json("list").items.find(({ kind, managed }) => kind === "permission" && managed);
  expect(Object.values(row.harnesses).map(({ state }) => state)).toEqual(ALL.map(() => "enforced"));
  expect(rulesIn(box)).toEqual({
    deny: ["WebSearch", "Bash(git push --force*)", "Read(.env)", "Edit(migrations/**)", "mcp__db__drop"],
  });
  expect(box.read(".codex/rules/tackroom-policy.rules")).toContain(
    'prefix_rule(pattern=["git","push","--force"], decision="forbidden"',
  );
  expect(toml(box.read(".codex/config.toml")).mcp_servers.db.disabled_tools).toEqual(["drop"]);
  expect(JSON.parse(box.read("opencode.json"))).not.toHaveProperty("permission");

  for (const [words, outcome] of [
    [["--command", "git push --force"], "denied"],
    [["--file", ".env"], "denied"],
    [["--tool", "mcp__db__drop"], "denied"],
    [["--command", "git push"], "allowed"],
  ])
    expect(Object.values(outcomes(box, ["permissions", ...words])), words.join(" ")).toEqual(ALL.map(() => outcome));
  box.ok("status");
  box.ok("uninstall");
  expect(box.tree()).toEqual(before);
});

test("it can be switched off and removed by name", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude") + DENY });
  const there = (command) => box.ok(command) && box.has(SETTINGS);
  expect(["apply", "disable permission/policy", "enable policy", "remove permission/policy"].map(there)).toEqual([
    true,
    false,
    true,
    false,
  ]);
  expect(box.read("tackroom.toml")).not.toContain("deny");
});

test.each([
  [
    'deny = [\n  "Read(.env)",\n  "Bash(git push",\n]',
    'tackroom.toml:5: the deny rule "Bash(git push" is neither Tool nor Tool(specifier).',
  ],
  ['deny = ["bash(rm *)"]', "Did you mean Bash?"],
  ['ask = ["Bash()"]', "has nothing in its parentheses"],
  ['deny = ["WebFetch(example.com)"]', "WebFetch(domain:example.com)"],
  ['allow = ["mcp__*"]', "must name its tool or server in full"],
  ['denny = ["Bash"]', 'unknown key "denny" in "permissions". Did you mean "deny"?'],
  ['deny = "Bash"', '"permissions.deny" must be a list.'],
  ['allow-in = ["cluade"]', 'unknown harness "cluade"'],
])("%j is an error that names it, and nothing is written", (text, message) => {
  const box = sandbox({ "tackroom.toml": `${harnesses("claude")}[permissions]\n${text}\n` });
  expect(box.json("apply --yes").error).toMatchObject({
    code: "invalid_config",
    message: expect.stringContaining(message),
  });
  expect(Object.keys(box.tree())).toEqual(["tackroom.toml"]);
});

describe("allow", () => {
  test("needs consent where it is first written, and is reported where it cannot be exact", () => {
    const box = sandbox({ "tackroom.toml": harnesses("claude", "codex", "opencode") + DENY + ALLOW });
    expect(box.run("apply")).toMatchObject({ code: 2, text: expect.stringContaining("Bash(npm test *)") });
    expect(box.has(SETTINGS)).toBe(false);
    const plan = box.json("apply --yes");
    expect(rulesIn(box).allow).toEqual(["Bash(npm test *)"]);
    expect(noticesOn(plan, "codex")).toContain("runs outside its sandbox");
    expect(box.read(".codex/rules/tackroom-policy.rules")).not.toContain("npm");

    // A teammate who adds a deny rule widens nothing.
    const teammate = { env: { HOME: write(join(box.top, "other"), {}) } };
    box.write({ "tackroom.toml": box.read("tackroom.toml").replace("deny = [", 'deny = ["WebSearch", ') });
    box.ok("apply", teammate);
    box.write({ "tackroom.toml": box.read("tackroom.toml").replace("allow = [", 'allow = ["Bash(make *)", ') });
    expect(box.json("apply", teammate).error.code).toBe("consent_required");
  });

  test("is found by audit where it allows any code, while a denied download is not", () => {
    const box = sandbox({
      "tackroom.toml": `${harnesses("claude")}[permissions]\ndeny = ["Bash(curl * | sh)"]\nallow = ["Bash(node *)", "Bash(ls *)"]\n`,
    });
    expect(box.json("audit").findings).toMatchObject([
      { rule: "broad-allow", message: expect.stringContaining("Bash(node *)") },
    ]);
  });
});

test("the personal layer adds a policy that git does not see, and its deny beats the team's allow", () => {
  const box = sandbox({ "tackroom.toml": `${harnesses("claude", "copilot", "pi")}[permissions]\n${ALLOW}` });
  box.ok("apply --yes");
  const { git } = box.initGit();
  box.write({ "tackroom.local.toml": '[permissions]\ndeny = ["Bash(npm *)"]\n' });
  box.ok("apply");
  expect(git("status", "--porcelain")).toBe("");
  expect(rulesIn(box, ".claude/settings.local.json")).toEqual({ deny: ["Bash(npm *)"] });
  expect(outcomes(box, ["permissions", "--command", "npm test"])).toEqual({
    claude: "denied",
    copilot: "denied",
    pi: "denied",
  });
});

test("a global policy takes no path from a project's root", () => {
  const box = sandbox();
  write(box.home, {
    ".config/tackroom/tackroom.toml": `${harnesses("claude")}[permissions]\ndeny = ["Read(/secrets/**)"]\n`,
  });
  expect(box.run("apply --global").text).toContain("Begin its path with ~/ or //");
});

test("a source offers its policies, and one that allows needs consent", () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude") + DENY });
  const { url } = box.repo({
    "tackroom.toml": `${harnesses("claude")}[permissions]\ndeny = ["WebSearch"]\n[permissions.tests]\n${ALLOW}`,
  });
  box.ok(["add", url, "permission/shared"]);
  expect(box.json(["add", url, "permission/tests"]).error.code).toBe("consent_required");
  box.ok(["add", url, "permission/tests", "--yes"]);
  expect(rulesIn(box)).toMatchObject({
    deny: expect.arrayContaining(["WebSearch", "Read(.env)"]),
    allow: ["Bash(npm test *)"],
  });
});

describe("adopt", () => {
  const permissions = {
    defaultMode: "plan",
    allow: ["Bash(ls:*)", "Skill(kit:ship)"],
    deny: ["Read(./.env)", "Bash(rm"],
    ask: ["Bash(git push *)"],
  };

  test("takes each rule that parses, widens none, needs no consent, and can be undone", () => {
    const box = sandbox({ "tackroom.toml": harnesses("claude", "copilot"), [SETTINGS]: { permissions } });
    const before = box.tree();
    const { adopted, notices } = box.json("adopt --all");
    expect(adopted).toEqual(["permission/policy"]);
    expect(notices).toMatchObject([
      { message: expect.stringContaining('the deny rule "Bash(rm" in .claude/settings.json is neither') },
    ]);
    expect(toml(box.read("tackroom.toml")).permissions).toEqual({
      deny: ["Read(./.env)"],
      ask: permissions.ask,
      allow: permissions.allow,
      "allow-in": ["claude"],
    });
    expect(rulesIn(box)).toEqual({ ...permissions, deny: ["Bash(rm", "Read(./.env)"] });
    box.ok("status");
    box.ok("undo");
    expect(box.tree()).toEqual(before);
  });

  test("adds to a policy that is there, without handing an allow rule to its other harnesses", () => {
    const box = sandbox({
      "tackroom.toml": harnesses("claude", "copilot") + DENY + ALLOW,
      [SETTINGS]: { permissions: { allow: ["Bash(ls *)"], deny: ["WebSearch"] } },
    });
    box.ok("apply --yes");
    box.ok("adopt --all");
    expect(toml(box.read("tackroom.toml")).permissions).toMatchObject({
      deny: expect.arrayContaining(["Read(.env)", "WebSearch"]),
      allow: ["Bash(npm test *)"],
      claude: { harnesses: ["claude"], allow: ["Bash(ls *)"] },
    });
    expect(box.json("adopt").items).toEqual([]);
  });

  test("keeps personal rules personal, and a global path where it was", () => {
    const box = sandbox({
      "tackroom.toml": harnesses("claude"),
      ".claude/settings.local.json": { permissions: { allow: ["Bash(ls *)"] } },
    });
    box.ok("adopt --all");
    expect([box.read("tackroom.toml").includes("ls"), box.read("tackroom.local.toml").includes("ls *")]).toEqual([
      false,
      true,
    ]);
    write(box.home, {
      ".config/tackroom/tackroom.toml": harnesses("claude"),
      [SETTINGS]: { permissions: { deny: ["Read(/keys/**)"] } },
    });
    box.ok("adopt --all --global");
    expect(toml(readFileSync(join(box.home, ".config/tackroom/tackroom.toml"), "utf8")).permissions.deny).toEqual([
      "Read(~/.claude/keys/**)",
    ]);
  });
});
