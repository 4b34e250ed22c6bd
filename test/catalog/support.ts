import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { parseConfig } from "../../src/config/config.ts";
import { projectScope } from "../../src/config/scope.ts";
import { compileManifest } from "../../src/harness/compile.ts";
import { idOf } from "../../src/model/item-id.ts";
import { openCatalog } from "../../src/sources/catalog/catalog.ts";
import { sourcesProvider } from "../../src/sources/declared.ts";
import { withFetches } from "../../src/sources/fetcher.ts";
import { liveDisk } from "../../src/system/disk.ts";
import { machineOf } from "../../src/system/machine.ts";
import { write } from "../support/files.ts";
import { bareEnvironment } from "../support/machine.ts";

const MANIFESTS = join(import.meta.dirname, "../../harnesses");
const harnesses = new Map(
  readdirSync(MANIFESTS).map((file) => {
    const key = file.replace(".yaml", "");
    return [key, { ...compileManifest(readFileSync(join(MANIFESTS, file), "utf8"), file), key, origin: "built-in" }];
  }),
);

export { link, prose, skill, write } from "../support/files.ts";
export const ids = (things) => things.map(idOf);

export function failure(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error("expected a failure");
}

export function rejection(promise) {
  const unexpected = () => Promise.reject(new Error("expected a failure"));
  return promise.then(unexpected, (error) => error);
}

/** A scratch home and project, in which git can reach nothing but local folders. */
export function world() {
  const top = realpathSync.native(mkdtempSync(join(tmpdir(), "tackroom-sources-")));
  onTestFinished(() => rmSync(top, { recursive: true, force: true }));
  const home = write(join(top, "home"), {});
  const project = write(join(top, "project"), {});
  const env = bareEnvironment(home, write(join(top, "tmp"), {}));
  const scopeWith = (more = {}) => projectScope(project, machineOf({ ...env, ...more }));
  const context = ({ toml = "", env: more = {}, ...rest } = {}) => {
    const config = parseConfig(toml, "tackroom.toml");
    const defaults = { pins: {}, refreshes: () => false, frozen: false, mayRead: () => true };
    return { scope: scopeWith(more), disk: liveDisk, harnesses, config, configs: [config], ...defaults, ...rest };
  };
  let count = 0;
  const repo = (files, name = `repo-${++count}`, flags = []) => {
    const folder = write(join(top, name), {});
    const feed = (input, ...args) => {
      const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
      const options = { cwd: folder, env: { ...env, HOME: top }, input, encoding: "utf8", stdio: "pipe" } as const;
      return execFileSync("git", [...author, ...args], options).trim();
    };
    const git = (...args) => feed("", ...args);
    const commit = (changes) => {
      write(folder, changes);
      git("add", "--all", "--force");
      git("commit", "--quiet", "--allow-empty", "--message", "change");
      return git("rev-parse", "HEAD");
    };
    git("init", "--quiet", "--initial-branch=main", ...flags);
    return { folder, url: pathToFileURL(folder).href, git, feed, commit, first: commit(files) };
  };
  /** What `work` makes of a catalog, once all that it needs is fetched. */
  const use = (settings, work, options = {}) =>
    withFetches({}, (fetcher) => work(openCatalog("team", settings, context({ ...options, fetcher }))));
  const open = (settings, options = {}) => use(settings, (catalog) => catalog, options);
  return {
    top,
    home,
    project,
    env,
    scope: scopeWith(),
    context,
    repo,
    use,
    open,
    folder: (settings, options = {}) => openCatalog("team", settings, context(options)),
    catalog: (files, options = {}) => open({ git: repo(files).url }, options),
    provide: (toml, options = {}) =>
      withFetches({}, (fetcher) => sourcesProvider(context({ toml, ...options, fetcher }))),
    /** Has the user's git fetch `prefix` URLs from the scratch folder. */
    serve: (prefix) => write(home, { ".gitconfig": `[url "${pathToFileURL(top).href}/"]\n\tinsteadOf = ${prefix}\n` }),
  };
}

export function readAll(offer, as = offer.name) {
  const notices = [];
  const items = offer.read(as, (notice) => notices.push(notice));
  return { items, notices, item: (id) => items.find((each) => idOf(each) === id) };
}
