import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, utimesSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { build } from "rolldown";
import { describe, expect, test } from "vitest";
import { findProgram } from "../../src/system/programs.ts";
import { needs } from "../support/machine.ts";
import { failure, ids, link, readAll, rejection, skill, world, write } from "./support.ts";

const pdf = (body) => ({ "skills/pdf/SKILL.md": skill("pdf", body) });
const bodyIn = (catalog) => catalog.find("skill", "pdf").read("pdf")[0].body.trim();
const cacheOf = (w) => join(w.scope.machine.cacheDir, "sources");
const snapshotsOf = (w) =>
  readdirSync(cacheOf(w), { recursive: true })
    .map((name) => join(cacheOf(w), String(name)))
    .filter((path) => !path.includes("work") && statSync(path).isFile());

/** Puts a script in front of the real git. */
function wrapGit(w, script) {
  needs("a script as git");
  const folder = write(join(w.top, "bin"), { git: `#!/bin/sh\n${script}\nexec "${findProgram("git", w.env)}" "$@"\n` });
  return { PATH: folder + delimiter + w.env.PATH };
}

describe("revisions", () => {
  test.each(["sha1", "sha256"])("branches, tags and commits resolve in a %s repository", async (format) => {
    const w = world();
    const repo = w.repo(pdf("one"), "kit", [`--object-format=${format}`]);
    repo.git("tag", "light");
    repo.git("tag", "--annotate", "v1", "--message", "v1");
    repo.git("branch", "old/line");
    const second = repo.commit(pdf("two"));
    expect((await w.open({ git: repo.url })).pins()).toEqual({ team: { git: repo.url, commit: second } });
    for (const rev of ["light", "v1", "old/line", "refs/tags/v1", repo.first, repo.first.slice(0, 8)]) {
      rmSync(cacheOf(w), { recursive: true });
      const catalog = await w.open({ git: repo.url, rev });
      expect([rev, bodyIn(catalog), catalog.pins().team]).toEqual([
        rev,
        "one",
        { git: repo.url, rev, commit: repo.first },
      ]);
    }
    expect((await rejection(w.open({ git: repo.url, rev: "line" }))).message).toMatch(/no branch or tag "line"/);
    expect((await rejection(w.open({ git: repo.url, rev: "abcdef12" }))).message).toMatch(/no commit abcdef12/);
  });

  test.each([2, 0])("a pinned commit is fetched after upstream has moved, with protocol %i", async (version) => {
    const w = world();
    // Version 0 refuses a commit that no ref names.
    write(w.home, { ".gitconfig": `[protocol]\nversion = ${version}\n` });
    const repo = w.repo(pdf("one"));
    repo.commit(pdf("two"));
    const pins = { team: { git: repo.url, commit: repo.first } };
    expect(bodyIn(await w.open({ git: repo.url }, { pins, frozen: true }))).toBe("one");
    expect(bodyIn(await w.open({ git: repo.url }, { pins, refreshes: (name) => name === "other" }))).toBe("one");
    expect(bodyIn(await w.open({ git: repo.url }, { pins, refreshes: (name) => name === "team" }))).toBe("two");
  });

  test("a pin holds only for its own URL and rev", async () => {
    const w = world();
    const repo = w.repo(pdf("one"));
    repo.commit(pdf("two"));
    const stale = [{ git: `${repo.url}x` }, { git: repo.url, rev: "v1" }, { git: repo.url, commit: "--all" }];
    for (const pins of [{}, ...stale.map((pin) => ({ team: { commit: repo.first, ...pin } }))]) {
      expect(bodyIn(await w.open({ git: repo.url }, { pins }))).toBe("two");
      expect((await rejection(w.open({ git: repo.url }, { pins, frozen: true }))).code).toBe("lock_outdated");
    }
  });
});

describe("the cache", () => {
  test("a cached pin needs neither git nor the remote", async () => {
    const w = world();
    const repo = w.repo(pdf("one"));
    const pins = (await w.open({ git: repo.url })).pins();
    rmSync(repo.folder, { recursive: true });
    expect(bodyIn(await w.open({ git: repo.url }, { pins, env: { PATH: "" } }))).toBe("one");
    expect((await rejection(w.open({ git: repo.url }, { env: { PATH: "" } }))).message).toMatch(
      /git is not on the PATH/,
    );
  });

  test("one URL's snapshot is not served for another", async () => {
    const w = world();
    const { commit } = (await w.open({ git: w.repo(pdf("private")).url })).pins().team;
    const git = w.repo(pdf("public")).url;
    expect((await rejection(w.open({ git }, { pins: { team: { git, commit } } }))).message).toMatch(/has no commit/);
  });

  test("a damaged snapshot is made anew, and what a killed run left is cleared after a day", async () => {
    const w = world();
    const { url } = w.repo(pdf("one"));
    const pins = (await w.open({ git: url })).pins();
    truncateSync(snapshotsOf(w)[0], 60);
    write(join(cacheOf(w), "work"), { "git-old/x": "", "git-live/x": "" });
    utimesSync(join(cacheOf(w), "work/git-old"), 1, 1);
    expect(bodyIn(await w.open({ git: url }, { pins }))).toBe("one");
    expect(readdirSync(join(cacheOf(w), "work"))).toEqual(["git-live"]);
  });

  test("runs that are killed midway, and then eight at once, leave one good snapshot", async () => {
    const w = world();
    const { url } = w.repo(pdf("one"));
    const source = (path) => JSON.stringify(join(import.meta.dirname, "../../src", path));
    write(w.top, {
      "open.ts": `
        import { openCatalog } from ${source("sources/catalog/catalog.ts")};
        import { withFetches } from ${source("sources/fetcher.ts")};
        import { liveDisk } from ${source("system/disk.ts")};
        import { machineOf } from ${source("system/machine.ts")};
        const scope = { kind: "global", base: process.env.HOME, machine: machineOf(process.env) };
        withFetches({}, (fetcher) => openCatalog("team", { git: process.argv[2] }, { scope, disk: liveDisk, pins: {}, fetcher }))
          .then((catalog) => console.log(catalog.find("skill", "pdf").read("pdf")[0].body.trim()));`,
      "package.json": {},
      dist: link(join(import.meta.dirname, "../../dist")),
    });
    const file = join(w.top, "open.cjs");
    await build({
      input: join(w.top, "open.ts"),
      platform: "node",
      resolve: { mainFields: ["module", "main"] },
      output: { file, format: "cjs" },
    });
    const run = (more = {}) => promisify(execFile)(process.execPath, [file, url], { env: { ...w.env, ...more } });
    for (const step of ["fetch", "ls-tree", "cat-file"]) {
      const env = wrapGit(w, `case " $* " in *" ${step} "*) echo half; kill -9 $PPID; exit;; esac`);
      await expect(run(env)).rejects.toMatchObject({ signal: "SIGKILL" });
      expect(snapshotsOf(w)).toEqual([]);
    }
    const results = await Promise.all(Array.from({ length: 8 }, () => run()));
    expect(results.map(({ stdout }) => stdout)).toEqual(Array(8).fill("one\n"));
    expect(snapshotsOf(w)).toHaveLength(1);
  });
});

describe("running git", () => {
  test("bytes and modes are the commit's, whatever the user's config and the repository's attributes", async () => {
    const w = world();
    const text = "#!/bin/sh\n# $Id$ $Format:%H$\n";
    const repo = w.repo({ ...pdf("one"), "skills/pdf/run.sh": text, "skills/pdf/dos.txt": "a\r\n" });
    repo.git("update-index", "--chmod=+x", "skills/pdf/run.sh");
    repo.git(
      "update-index",
      "--add",
      "--cacheinfo",
      `100644,${repo.feed("* eol=crlf ident filter=loud export-ignore\n", "hash-object", "-w", "--stdin")},.gitattributes`,
    );
    repo.git("commit", "--message", "attributes");
    write(w.home, {
      ".gitconfig": `[core]\nautocrlf = true\nhooksPath = ${JSON.stringify(join(w.home, "hooks"))}\n[filter "loud"]\nsmudge = tr a-z A-Z\n`,
      "hooks/reference-transaction": `#!/bin/sh\ntouch '${w.top}/hooked'\n`,
    });
    const env = { GIT_DIR: join(w.top, "other"), GIT_OBJECT_DIRECTORY: join(w.top, "other"), GIT_NAMESPACE: "x" };
    const rev = repo.git("rev-parse", "--short", "HEAD");
    const [{ files }] = (await w.open({ git: repo.url, rev }, { env })).find("skill", "pdf").read("pdf");
    expect(files).toEqual([
      { path: "dos.txt", bytes: Buffer.from("a\r\n"), executable: false },
      { path: "run.sh", bytes: Buffer.from(text), executable: true },
    ]);
    expect(["hooked", "other"].filter((name) => existsSync(join(w.top, name)))).toEqual([]);
  });

  test("a git that hangs is stopped with its helpers, and was told not to prompt", async () => {
    const w = world();
    const env = wrapGit(w, `echo $GIT_TERMINAL_PROMPT > ${w.top}/prompt; sleep 600 & echo $! > ${w.top}/pid; wait`);
    const error = await rejection(w.open({ git: w.repo({}).url }, { env: { ...env, TACKROOM_GIT_TIMEOUT: "3" } }));
    expect(error.message).toMatch(/did not finish in 3 s.*TACKROOM_GIT_TIMEOUT/);
    expect(readFileSync(join(w.top, "prompt"), "utf8")).toBe("0\n");
    const pid = readFileSync(join(w.top, "pid"), "utf8").trim();
    const state = () =>
      promisify(execFile)("ps", ["-o", "stat=", "-p", pid]).then(
        ({ stdout }) => stdout,
        () => "gone",
      );
    await expect.poll(state, { timeout: 20_000 }).toMatch(/gone|Z/);
  });

  test("a silent host is given up after two timeouts", async () => {
    const w = world();
    const plugins = ["a", "b", "c"].map((name) => ({
      name,
      source: { source: "url", url: `https://example.invalid/${name}` },
    }));
    write(w.project, { "kit/.claude-plugin/marketplace.json": { plugins } });
    const codes = await w.use(
      { path: "kit" },
      ({ offers }) => offers.map((offer) => failure(() => readAll(offer)).code),
      { env: { ...wrapGit(w, "exec sleep 600"), TACKROOM_GIT_TIMEOUT: "0.2" } },
    );
    expect(codes).toEqual(["git_timeout", "git_timeout", "source_unreadable"]);
  });

  test.each([
    { git: "ext::sh -c touch% ran" },
    { git: "-x" },
    { git: "a:b", rev: "--all" },
    { git: "a:b", subdir: "../x" },
  ])("%j from a config is refused before git starts", async (settings) => {
    expect((await rejection(world().open(settings, { env: { PATH: "" } }))).code).toBe("invalid_source");
  });
});

describe("hostile trees", () => {
  /** Writes trees that git's own commands would refuse to make. */
  function forge(w) {
    const repo = w.repo({});
    const store = (type, bytes) => repo.feed(bytes, "hash-object", "-w", "--literally", "-t", type, "--stdin");
    const tree = (...rows) =>
      store(
        "tree",
        Buffer.concat(rows.flatMap(([mode, name, id]) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(id, "hex")])),
      );
    const folder = (name, id) => ["40000", name, id];
    const file = (name, content) => ["100644", name, store("blob", content)];
    const many = (count, [mode, , id]) => Array.from({ length: count }, (_, index) => [mode, `n${index + 1000}`, id]);
    const open = (root, settings = {}) => {
      repo.git("update-ref", "refs/heads/main", repo.git("commit-tree", root, "-m", "forged"));
      return w.open({ git: repo.url, ...settings });
    };
    return { tree, folder, file, many, open, good: folder("pdf", tree(file("SKILL.md", skill("pdf")))) };
  }

  test.each(["..", ".git", ".GIT", ".", "a/b"])("a folder named %s refuses the commit", async (name) => {
    const w = world();
    const { tree, folder, file, open } = forge(w);
    const error = await rejection(open(tree(folder("skills", tree(folder(name, tree(file("planted", "x"))))))));
    expect(error.message).toMatch(/no checkout could/);
    expect(readdirSync(cacheOf(w), { recursive: true })).toEqual(["work"]);
  });

  test("a link and a folder of one name refuse the commit", async () => {
    const { tree, folder, file, open, good } = forge(world());
    const root = tree(["120000", "skills", file("", "/tmp")[2]], folder("skills", tree(good)));
    expect((await rejection(open(root))).message).toMatch(/no checkout could/);
  });

  test("a billion entries are refused, unless the catalog lies beside them", async () => {
    const { tree, folder, many, open, good } = forge(world());
    let bomb = tree();
    for (let depth = 0; depth < 9; depth++) bomb = tree(...many(10, folder("", bomb)));
    expect((await rejection(open(tree(folder("skills", bomb))))).message).toMatch(/over 250000 files/);
    const catalog = folder("skills", tree(good));
    expect(ids((await open(tree(folder("data", bomb), catalog))).offers)).toEqual(["skill/pdf"]);
    expect(
      ids((await open(tree(folder("data", bomb), folder("kit", tree(catalog))), { subdir: "kit" })).offers),
    ).toEqual(["skill/pdf"]);
  });

  test("one large item offered over and over runs into the source's limit", async () => {
    const { tree, folder, file, many, open } = forge(world());
    const heavy = tree(file("SKILL.md", skill("x")), ...many(7, file("", Buffer.alloc(8 << 20))));
    const { offers } = await open(tree(folder("skills", tree(...many(50, folder("", heavy))))));
    expect(failure(() => offers.map((offer) => offer.read("x").length)).message).toMatch(/512 MB read from one source/);
  });

  test("a small catalog is read from a repository that is too large to keep", async () => {
    const w = world();
    const { tree, folder, file, open, good } = forge(w);
    const assets = Array.from({ length: 34 }, (_, index) => file(`n${index + 10}`, Buffer.alloc(8 << 20, index)));
    const root = tree(folder("assets", tree(...assets)), folder("skills", tree(good)));
    expect(bodyIn(await open(root))).toBe("Do it.");
    expect(statSync(snapshotsOf(w)[0]).size).toBeLessThan(257 << 20);
  });

  test.each([
    ["a link that leaves", { "skills/bad/key": link("../../../outside") }, /link to somewhere outside/],
    ["an absolute link", { "skills/bad/key": link("/outside") }, /link to somewhere outside/],
    [
      "a link that leaves through another",
      { up: link(".."), "skills/bad/key": link("../../up/x") },
      /somewhere outside/,
    ],
    ["a link to itself", { "skills/bad/key": link("key") }, /link to nothing/],
    ["a link to its own folder", { "skills/bad/again": link(".") }, /links loop/],
    ["a huge file", { "skills/bad/big": Buffer.alloc((8 << 20) + 1) }, /8 MB a file/],
    ["another spelling of .git", { "skills/bad/.g\u200cit/config": "" }, /unsafe to copy/],
  ])("%s refuses its item alone", async (_what, files, cause) => {
    const catalog = await world().catalog({ ...pdf("one"), "skills/bad/SKILL.md": skill("bad"), ...files });
    expect(failure(() => catalog.find("skill", "bad").read("bad")).message).toMatch(cause);
    expect(bodyIn(catalog)).toBe("one");
  });

  test("names that differ only in case refuse their item alone", async () => {
    const { tree, folder, file, open, good } = forge(world());
    const bad = folder("bad", tree(file("A.txt", "1"), file("SKILL.md", skill("bad")), file("a.txt", "2")));
    const catalog = await open(tree(folder("skills", tree(bad, good))));
    expect(failure(() => catalog.find("skill", "bad").read("bad")).message).toMatch(
      /^team:skills\/bad\/a.txt: is one file/,
    );
    expect(bodyIn(catalog)).toBe("Do it.");
  });

  test("links inside the repository are followed, also out of the subdir", async () => {
    const w = world();
    const files = {
      "lib/pdf/SKILL.md": skill("pdf"),
      "lib/pdf/note": link("../note"),
      "lib/note": "hi",
      "kit/skills": link("../lib"),
    };
    const [item] = (await w.open({ git: w.repo(files).url, subdir: "./kit/" })).find("skill", "pdf").read("pdf");
    expect(item.files).toMatchObject([{ path: "note", bytes: Buffer.from("hi") }]);
  });
});
