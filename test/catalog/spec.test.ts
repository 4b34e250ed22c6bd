import { join } from "node:path";
import { expect, test } from "vitest";
import { globalScope } from "../../src/config/scope.ts";
import { withFetches } from "../../src/sources/fetcher.ts";
import { parseSourceSpec } from "../../src/sources/spec.ts";
import { makeLink } from "../support/files.ts";
import { IS_WINDOWS } from "../support/machine.ts";
import { failure, ids, skill, world, write } from "./support.ts";

const parse = (w, text, cwd = w.project) => parseSourceSpec(text, { cwd, scope: w.scope });

test.each([
  ["acme/kit", { git: "https://github.com/acme/kit.git" }],
  ["acme/kit.git@release/v2", { git: "https://github.com/acme/kit.git", rev: "release/v2" }],
  ["acme/kit#pkg@1.0", { git: "https://github.com/acme/kit.git", rev: "pkg@1.0" }],
  ["example.com/acme/kit@v1", { git: "https://example.com/acme/kit", rev: "v1" }],
  ["https://acme@example.com:8443/a/_git/kit", { git: "https://acme@example.com:8443/a/_git/kit" }],
  ["https://example.com/@acme/kit.git@v1", { git: "https://example.com/@acme/kit.git", rev: "v1" }],
  ["ssh://git@example.com:2222/acme/kit.git#main", { git: "ssh://git@example.com:2222/acme/kit.git", rev: "main" }],
  ["ssh://git@[::1]/kit", { git: "ssh://git@[::1]/kit" }],
  ["git@example.com:acme/kit.git", { git: "git@example.com:acme/kit.git" }],
  ["git@example.com:acme/kit.git@a/b", { git: "git@example.com:acme/kit.git", rev: "a/b" }],
  ["git@example.com:kit@v1", { git: "git@example.com:kit", rev: "v1" }],
  ...(IS_WINDOWS ? [] : [["file:///srv/kit@v1", { git: "file:///srv/kit", rev: "v1" }]]),
  ["file:///C:/srv/kit@v1", { git: "file:///C:/srv/kit", rev: "v1" }],
  ["https://github.com/acme/kit/tree/main", { git: "https://github.com/acme/kit.git", rev: "main" }],
])("reads %s", (text, settings) => {
  expect(parse(world(), text)).toEqual({ name: "kit", settings });
});

test.each([
  ["", /empty/],
  ["--upload-pack=x", /starts with -/],
  ["ext::sh -c x", /helper/],
  ["fd::3", /helper/],
  ["hg://example.com/kit", /helper/],
  ["ssh://-oProxyCommand=x/kit", /host/],
  ["git@-oProxyCommand=x:kit", /host/],
  ["https://example.com/a/../kit", /"\.\."/],
  ["https://example.com/a/%2e%2E/kit", /"\.\."/],
  ["acme/kit@--all", /not the name/],
  ["acme/kit@a:b", /not the name/],
  ["acme/kit@", /not the name/],
  ["https://github.com/acme/kit/tree/main/../../x", /inside the source/],
  ["./missing", /no such folder/],
  ["word", /no folder, no git URL/],
])("refuses %j", (text, cause) => {
  expect(failure(() => parse(world(), text))).toMatchObject({
    code: "invalid_source",
    message: expect.stringMatching(cause),
  });
});

test.each([
  "https://me:hunter2@example.com/kit",
  "https://me:hunter2/x@example.com/kit",
  "https://hunter2hunter2hunter2hunter2@example.com/kit",
  "https://example.com/kit?token=hunter2",
  "me:hunter2@example.com:acme/kit",
  "me:hunter2@example.com/acme/kit",
])("refuses the credentials in %s, and does not repeat them", (text) => {
  const { message } = failure(() => parse(world(), text));
  expect(message).toMatch(/credentials/);
  expect(message).not.toContain("hunter2");
});

test("a folder wins over owner/repo, and is stored relative to the project", () => {
  const w = world();
  write(w.project, { "sub/acme/kit/x": "" });
  expect(parse(w, "acme/kit", join(w.project, "sub"))).toEqual({ name: "kit", settings: { path: "sub/acme/kit" } });
  expect(parse(w, write(join(w.top, "my kit"), {}))).toEqual({ name: "my-kit", settings: { path: "../my kit" } });
  makeLink(w.project, join(w.top, "door"));
  expect(parse(w, join(w.top, "door/sub")).settings).toEqual({ path: "sub" });
  write(w.home, { "kit/x": "" });
  expect(parseSourceSpec("kit", { cwd: w.home, scope: globalScope(w.scope.machine) }).settings).toEqual({
    path: "~/kit",
  });
});

test("a local repository with a rev is a git source, and an @ in a folder's name is no rev", () => {
  const w = world();
  const { url } = w.repo({}, "kit@2");
  expect(parse(w, url).settings).toEqual({ git: url });
  expect(parse(w, `${url}@main`).settings).toEqual({ git: url, rev: "main" });
  expect(parse(w, "../kit@2#main").settings).toEqual({ git: url, rev: "main" });
});

test("a tree URL is split where the remote's ref ends", async () => {
  const w = world();
  w.serve("https://github.com/");
  const repo = w.repo({ "team/skills/pdf/SKILL.md": skill("pdf") }, "acme/kit.git");
  repo.git("branch", "feature/new");
  const git = "https://github.com/acme/kit.git";
  const parseUrl = (url) =>
    withFetches({}, (fetcher) => parseSourceSpec(url, { cwd: w.project, scope: w.scope, fetcher }));
  expect((await parseUrl("https://github.com/acme/kit/tree/feature/new/team/")).settings).toEqual({
    git,
    rev: "feature/new",
    subdir: "team",
  });
  const { settings } = await parseUrl("https://github.com/acme/kit/blob/main/team/skills/pdf/SKILL.md?plain=1");
  expect(settings).toEqual({ git, rev: "main", subdir: "team/skills/pdf" });
  expect(ids((await w.open(settings)).offers)).toEqual(["skill/pdf"]);
});
