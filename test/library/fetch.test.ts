import { readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { prose, skill, write } from "../support/files.ts";
import { harnesses, sandbox } from "../support/sandbox.ts";

const { add, apply } = createRequire(import.meta.url)("../../dist/index.cjs");

/** Takes connections on loopback, and never answers. It lives in this process, so it sees nothing while that is blocked. */
async function silentServer() {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket)).on("error", () => {});
    socket.resume();
  });
  const connected = new Promise((resolve) => server.once("connection", resolve));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}/kit.git`, connected, sockets };
}

test.each([
  ["add", (options, url) => add({ ...options, source: url, all: true })],
  [
    "apply",
    (options, url) => {
      const tables = `[sources.kit]\ngit = "${url}"\n[skills.pdf]\nsource = "kit"\n`;
      write(options.cwd, { "tackroom.toml": harnesses("claude") + tables });
      return apply(options);
    },
  ],
])("%s leaves the process free while git hangs, and an abort ends git", async (_name, call) => {
  const box = sandbox({ "tackroom.toml": harnesses("claude") });
  const { url, connected, sockets } = await silentServer();
  const options = { cwd: box.project, env: { ...box.env, GIT_ALLOW_PROTOCOL: "file:http" }, yes: true };
  const controller = new AbortController();
  const outcome = call({ ...options, signal: controller.signal }, url).catch((error) => error);
  const before = box.tree();

  await connected;
  expect(await Promise.race([outcome, sleep(100, "a timer ran")])).toBe("a timer ran");
  expect(sockets.size).toBe(1);
  controller.abort();
  expect(await outcome).toMatchObject({ code: "cancelled" });
  // The connection is git's helper's, so that has ended too.
  await expect.poll(() => sockets.size, { timeout: 20_000 }).toBe(0);
  expect(box.tree()).toEqual(before);
  expect(readdirSync(join(box.home, ".cache/tackroom/sources"), { recursive: true })).toEqual(["work"]);

  const { url: local } = box.repo({ "skills/pdf/SKILL.md": skill("pdf") });
  write(box.home, { ".gitconfig": `[url "${local}"]\n\tinsteadOf = ${url}\n` });
  await call(options, url);
  expect(box.read(".claude/skills/pdf/SKILL.md")).toBe(skill("pdf"));
});

test("a marketplace and each of its remote plugins are fetched once", async () => {
  const box = sandbox({ "tackroom.toml": harnesses("claude") });
  const plugins = ["a", "b", "c"].map((name) => ({
    name,
    source: { source: "url", url: box.repo({ [`agents/${name}.md`]: prose() }, name).url },
  }));
  const { url } = box.repo({ ".claude-plugin/marketplace.json": { plugins } }, "market");
  const fetchedBy = async (call, more) => {
    const labels = [];
    const progress = ({ message }) => labels.push(...(/^Fetching (\S+)/.exec(message)?.slice(1) ?? []));
    await call({ cwd: box.project, env: box.env, yes: true, progress, ...more });
    return labels;
  };
  const all = ["market", "market/a", "market/b", "market/c"];
  expect(await fetchedBy(add, { source: url, all: true })).toEqual(all);
  expect(await fetchedBy(apply, {})).toEqual([]);
  rmSync(join(box.home, ".cache"), { recursive: true });
  expect(await fetchedBy(apply, {})).toEqual(all);
});
