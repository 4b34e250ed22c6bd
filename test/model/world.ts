// What one sequence runs in: two clones with a home each, their remote, and the model.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { filesIn, ifPossible, Model, realPath } from "./model.ts";

export class World {
  /** What has been done, in words. */
  log = [];
  /** By kind of step: how often it ran, and how often it took effect. */
  tally = {};
  /** Until a step adds an ignore rule, git need not be asked what it ignores. */
  hasIgnoreRules = false;
  /** The item that the user last touched, which commands favour. */
  recentItem = undefined;

  /** Starts as a copy of `prepared`, or empty. */
  constructor(prepared = undefined) {
    this.prepared = prepared;
    this.model = prepared?.model.copy() ?? new Model();
    this.box = sandbox({}, { cleanUp: (remove) => Object.assign(this, { remove }) });
    this.enter("first");
  }

  /** Copies a folder of the prepared world when it is first needed. */
  copyOnce(from, to = from) {
    const target = join(this.box.top, to);
    if (existsSync(target)) return;
    if (this.prepared) execFileSync("cp", ["-R", "-P", join(this.prepared.box.top, from), target]);
    else mkdirSync(target);
  }

  enter(clone) {
    this.copyOnce("first", clone);
    this.clone = clone;
    this.root = join(this.box.top, clone);
    this.env = { ...this.box.env, HOME: join(this.box.home, clone) };
    mkdirSync(this.env.HOME, { recursive: true });
  }

  say(text) {
    this.log.push(text);
  }

  count(kind, tookEffect) {
    this.tally[kind] ??= { ran: 0, tookEffect: 0 };
    this.tally[kind].ran += 1;
    if (tookEffect) this.tally[kind].tookEffect += 1;
    return tookEffect;
  }

  /** Git's refusals are everyday events here, so they are returned and not thrown. */
  git(...args) {
    // Fixed dates give a replay the same commits.
    const date = "2025-01-01T00:00:00Z";
    const env = { ...this.env, GIT_EDITOR: "true", GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    const { status, stdout, error } = spawnSync("git", args, { cwd: this.root, env, encoding: "utf8" });
    if (error) throw error;
    return { ok: status === 0, lines: stdout.split("\n").filter(Boolean) };
  }

  /** The files that are tracked, or that `git add -A` would add. */
  visibleToGit() {
    const { ok, lines } = this.git("ls-files", "--cached", "--others", "--exclude-standard");
    if (!ok) throw new Error("git cannot list the files.");
    return new Set(lines);
  }

  files() {
    return filesIn(this.root);
  }

  read(path) {
    return ifPossible(() => readFileSync(join(this.root, path), "utf8"));
  }

  /** Writes as an editor does, through any link. False where a broken link is in the way. */
  save(path, text) {
    const saved = ifPossible(() => {
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), text);
      return true;
    });
    return saved === true;
  }

  /** Saves the text that `compose` makes around a new token, and tells the model. */
  writeAsUser(path, { role, item = undefined, how }, compose) {
    const token = this.model.newToken();
    if (!this.save(path, compose(token))) return false;
    const real = realPath(this.root, path);
    const ignored = this.hasIgnoreRules && !this.visibleToGit().has(real);
    this.model.wrote(token, this.files(), { real, role, item, ignored });
    this.recentItem = item;
    this.say(`${how}: ${token} in ${path}${ignored ? ", which git ignores" : ""}`);
    return true;
  }
}
