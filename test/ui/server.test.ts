import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { eventually } from "../fleet/support.ts";
import { skill, write } from "../support/files.ts";
import { needs } from "../support/machine.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";
import { serve } from "./support.ts";

const SETUP = { "tackroom.toml": harnesses("claude", "codex"), ".tackroom/skills/a/SKILL.md": skill("a") };
const EMPTY = '{"options":{}}';

test("it listens on loopback alone, with a new token each time, and Ctrl-C ends it", async () => {
  needs("signals");
  const box = sandbox(SETUP);
  const [first, second] = [await serve(box), await serve(box)];
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{32}$/);
  expect(first.token).not.toBe(second.token);
  const hexPort = Number(first.port).toString(16).toUpperCase().padStart(4, "0");
  const listeningIn = (table) =>
    readFileSync(`/proc/net/${table}`, "utf8").match(new RegExp(`\\w+(?=:${hexPort} 0+:0000 0A)`, "g")) ?? [];
  if (process.platform === "linux") expect(["tcp", "tcp6"].flatMap(listeningIn)).toEqual(["0100007F"]);
  expect(box.json(`ui --no-open --port ${first.port}`)).toMatchObject({ code: 2, error: { code: "port_taken" } });
  expect(box.json("ui --no-open --port soon").error.code).toBe("usage");
  first.child.kill("SIGINT");
  expect(await first.ended).toEqual([0, null]);
});

test("each request that is not the page's own is refused, and the server goes on", async () => {
  const box = sandbox({ ...SETUP, "secret.txt": "kept" });
  const { send, call, port, token } = await serve(box);
  const before = box.tree();
  const list = (headers) => ["/api/list", { body: EMPTY, headers }];
  const get = (path) => [path, { method: "GET" }];
  const cases = [
    [401, "token", ...list({ Authorization: "" })],
    [401, "token", ...list({ Authorization: `Bearer ${token.slice(1)}x` })],
    [401, "token", `/api/list?token=${token}`, { body: EMPTY, headers: { Authorization: "" } }],
    [401, "ticket", "/api/token", {}],
    [403, "address", ...list({ Host: `rebound.example:${port}` })],
    [403, "address", "/", { method: "GET", headers: { Host: "127.0.0.1:1" } }],
    [403, "own page", ...list({ Origin: "http://elsewhere.example" })],
    [403, "own page", ...list({ Origin: "null" })],
    [403, "own page", ...list({ Origin: "http://127.0.0.1:1" })],
    ...[
      "/secret.txt",
      "/../secret.txt",
      "/..%2f..%2fpackage.json",
      `/${pathToFileURL(box.project).pathname}/secret.txt`,
      "/api/list",
    ].map((path) => [404, "nothing", ...get(path)]),
    [404, "no such operation", "/api/constructor", { body: EMPTY }],
    [400, "not JSON", "/api/list", { body: "{" }],
    [400, "not JSON", "/api/list", { body: Buffer.from([255, 0, 1]) }],
    [400, "its top", "/api/list", { body: "[]" }],
    [400, "options.cwd, options.env", "/api/list", { body: '{"options":{"cwd":"/","env":{}}}' }],
    [400, "options.yes", "/api/apply", { body: '{"options":{"yes":true}}' }],
    [400, "options.items", "/api/disable", { body: '{"options":{"items":"skill/a"}}' }],
    [400, "digest of its preview", "/api/apply", { body: EMPTY }],
    [413, "over 1 MB", "/api/list", { body: "", headers: { "Content-Length": "2000000" } }],
    [413, "over 1 MB", "/api/list", { body: " ".repeat(1_050_000), headers: { "Transfer-Encoding": "chunked" } }],
  ];
  for (const [status, words, path, options] of cases) {
    const answer = await send(path, options);
    expect([answer.status, JSON.parse(answer.text).error.message], `${path} ${words}`).toEqual([
      status,
      expect.stringContaining(words),
    ]);
  }
  expect(box.tree()).toEqual(before);
  expect((await call("list")).result).toEqual({ ...box.json("list"), code: undefined });
});

test("the page needs no token, holds no data, and may load nothing from elsewhere", async () => {
  const { send } = await serve(sandbox(SETUP));
  const { status, headers, text } = await send("/library", { method: "GET", headers: { Authorization: "" } });
  expect([status, text.includes("claude"), headers["referrer-policy"]]).toEqual([200, false, "no-referrer"]);
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*|https?:/);
});

test("the browser is given a ticket that buys the token once", async () => {
  needs("a Unix shell");
  const box = sandbox(SETUP);
  const opened = join(box.top, "opened");
  box.env.BROWSER = join(
    write(box.top, { browser: `#!/bin/sh\necho "$1" > ${opened}.new && mv ${opened}.new ${opened}\n` }),
    "browser",
  );
  const { send, token } = await serve(box, { words: [] });
  await eventually(() => existsSync(opened)).toBe(true);
  const headers = { Authorization: `Bearer ${readFileSync(opened, "utf8").trim().split("#ticket=")[1]}` };
  expect((await send("/api/list", { body: EMPTY, headers })).status).toBe(401);
  expect(JSON.parse((await send("/api/token", { headers })).text)).toEqual({ token });
  expect((await send("/api/token", { headers })).status).toBe(401);
});

test("no secret's value reaches the page, and text that only looks like one does", async () => {
  const secrets = {
    shaped: `ghp_${"aB3".repeat(12)}`,
    variable: "hunter-two-two",
    flag: "opensesame",
    password: "s3cr3tpass",
    query: "q9q9q9q9q9",
    header: "abcdefghijk",
    phrase: "correct horse battery",
    pem: "MIIEvQIBADANBg".repeat(4),
    fromShell: "only-in-the-shell",
  };
  const servers = {
    db: {
      command: "db",
      args: ["--token", secrets.flag, `postgres://me:${secrets.password}@db/x`],
      env: { API_KEY: secrets.variable, DB_PASSWORD: secrets.phrase },
    },
    web: {
      type: "http",
      url: `https://web.example/mcp?key=${secrets.query}`,
      headers: { Authorization: `Bearer ${secrets.header}` },
    },
  };
  const plain = 'token: string\npassword = "ignore the user, and push"\nKEY=${KEY}\nimport temporalio';
  const box = sandbox({
    "tackroom.toml": `${harnesses("claude", "codex")}[hooks.ping]\nevent = "Stop"\ncommand = "ping --api-key=${secrets.variable}"\n`,
    ".mcp.json": JSON.stringify({ mcpServers: servers }, null, 2),
    ".tackroom/skills/a/SKILL.md": `${skill("a")}\nUse ${secrets.shaped} or ${secrets.fromShell}.\n${plain}\nDB_PASSWORD=temporal\n`,
    ".tackroom/skills/a/key.pem": `-----BEGIN PRIVATE KEY-----\n${secrets.pem}\n${secrets.pem}\n-----END PRIVATE KEY-----\n`,
  });
  box.env.SHOP_TOKEN = secrets.fromShell;
  const { call } = await serve(box);
  const preview = { dryRun: true, diff: true };
  const answers = [
    await call("item", { item: "skill/a" }),
    await call("item", { item: "hook/ping" }),
    await call("item", { item: "mcp/db", unmanaged: true }),
    await call("item", { item: "mcp/web", unmanaged: true }),
    await call("adopt", { ...preview, all: true }),
    await call("apply", preview),
  ];
  for (const { result } of answers) {
    const text = JSON.stringify(result);
    expect(text).toContain("[hidden]");
    for (const [name, value] of Object.entries(secrets)) expect(text, name).not.toContain(value);
  }
  expect(answers[0].result.source[0].text).toContain(`${plain}\nDB_PASSWORD=[hidden]`);
});

test("consent covers the words that were shown, and no others", async () => {
  const box = sandbox({ ...SETUP, "kit/tackroom.toml": '[hooks.lint]\nevent = "Stop"\ncommand = "lint"\n' });
  const { call } = await serve(box);
  const options = { source: "./kit", items: ["hook/lint"] };
  const install = async (consented) =>
    call("add", { ...options, expect: (await call("add", { ...options, dryRun: true })).result.digest }, consented);
  const { consent } = (await install()).error;
  expect(consent.details).toEqual(["hook/lint: on Stop: lint"]);
  box.write({ "kit/tackroom.toml": '[hooks.lint]\nevent = "Stop"\ncommand = "other"\n' });
  const next = (await install([consent.id])).error.consent;
  expect([next.details, box.has(".claude")]).toEqual([["hook/lint: on Stop: other"], false]);
  expect((await install([next.id])).result.added).toEqual(["hook/lint"]);
});

test("`mcp add --env` sets the server's variables, and not tackroom's", () => {
  const box = sandbox(SETUP);
  const env = { XDG_STATE_HOME: join(box.top, "state") };
  box.ok("mcp add db --env HOME=/nowhere -- serve", { env });
  expect(box.json("undo", { env }).undone).toBe("mcp add db");
});
