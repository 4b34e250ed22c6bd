import { copyFileSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, parse, relative, sep } from "node:path";
import { escapeRegExp } from "../../formats/values.ts";
import { errorCode } from "../../model/errors.ts";
import { liveDisk } from "../../system/disk.ts";
import { isInside } from "../../system/paths.ts";
import type { Isolation } from "./isolation.ts";
import { linkOrCopy, PRIVATE } from "./scratch-files.ts";

const LARGEST_COPY = 1 << 20;

/**
 * A copy of part of the file system below one folder, at the same paths. What a harness may write to is real, and the
 * rest of the project is linked, or with an `Isolation`, copied too.
 */
export class Mirror {
  readonly #base: string;
  readonly #project: string | undefined;
  readonly #isolation: Isolation | undefined;
  readonly #folders = new Set<string>();
  readonly #carried = new Set<string>();

  /** `project` is the folder whose other files are linked. */
  constructor(base: string, project: string | undefined, isolation?: Isolation) {
    this.#isolation = isolation;
    this.#base = base;
    this.#project = project;
  }

  pathOf(path: string): string {
    const { root } = parse(path);
    return join(this.#base, root.replace(/\W/g, ""), path.slice(root.length));
  }

  /** Text from a run, with the mirror's paths as the real ones. */
  unveil(text: string): string {
    if (sep === "/") return text.replaceAll(this.#base, "");
    // A Windows path comes with either slash, doubled in JSON, and has its drive as a folder in the mirror.
    const steps = [...this.#base.split(sep).map(escapeRegExp), "([a-z])\\b"];
    return text.replace(new RegExp(steps.join("[\\\\/]+"), "gi"), "$1:");
  }

  /** Makes a real folder, and so all above it. */
  folder(path: string): string {
    if (!this.#folders.has(path)) {
      if (dirname(path) !== path) this.folder(dirname(path));
      // Nothing may be made through a link, as that would land in the user's own files.
      if (liveDisk.kind(this.pathOf(path)) !== "folder") rmSync(this.pathOf(path), { force: true });
      mkdirSync(this.pathOf(path), { recursive: true });
      this.#folders.add(path);
    }
    return this.pathOf(path);
  }

  write(path: string, text: string): void {
    this.folder(dirname(path));
    rmSync(this.pathOf(path), { force: true });
    writeFileSync(this.pathOf(path), text);
  }

  /** In a sandbox, no link and no import may bring in a file from outside the project. */
  mayShow(path: string): boolean {
    return !this.#isolation?.sandbox || this.#isInProject(liveDisk.realPath(path));
  }

  /** Copies a file or folder, through a link too. Links inside it stay links, as harnesses treat those differently. */
  carry(path: string): void {
    const real = liveDisk.realPath(path);
    if (!this.mayShow(path)) return;
    const isInner = this.#isInProject(real) && liveDisk.kind(path) === "link";
    this.#place(path, isInner ? "link" : liveDisk.kind(real));
  }

  link(path: string, target = path): void {
    if (this.#isolation) this.#copyInstead(path, this.#isolation);
    else this.#symlink(path, target);
  }

  #copyInstead(path: string, isolation: Isolation): void {
    if (liveDisk.kind(this.pathOf(path)) || isolation.leavesOut(path) || !this.mayShow(path)) return;
    const real = liveDisk.realPath(path);
    const [kind, isLink] = [liveDisk.kind(real), liveDisk.kind(path) === "link"];
    if (isLink && this.#isInProject(real)) this.#symlink(path, relative(this.pathOf(dirname(path)), this.pathOf(real)));
    else if (kind === "file") this.#copy(path);
    else if (kind !== "folder" || isLink) return;
    else if (basename(path) === "node_modules") this.#symlink(path, isolation.packages(path));
    else {
      this.folder(path);
      for (const { name } of liveDisk.list(path)) if (name !== ".git") this.#copyInstead(join(path, name), isolation);
    }
  }

  #symlink(path: string, target: string): void {
    this.folder(dirname(path));
    if (!liveDisk.kind(this.pathOf(path))) linkOrCopy(this.pathOf(path), target, path);
  }

  /** Links all that the project's real folders still lack. The repository is an empty one, so that git writes nothing to the user's. */
  linkTheRest(): void {
    for (const folder of [...this.#folders].filter((each) => this.#isInProject(each))) {
      for (const { name } of liveDisk.list(folder)) {
        if (name === ".git") this.emptyRepository(folder);
        else this.link(join(folder, name));
      }
    }
  }

  emptyRepository(folder: string): void {
    const git = join(this.folder(folder), ".git");
    rmSync(git, { force: true, recursive: true });
    for (const name of ["objects", "refs"]) mkdirSync(join(git, name), { recursive: true });
    writeFileSync(join(git, "HEAD"), "ref: refs/heads/main\n");
  }

  /** Makes `folder` a linked worktree of an empty repository at `first`. */
  linkedWorktree(folder: string, first: string): void {
    this.emptyRepository(first);
    const own = join(this.pathOf(first), ".git", "worktrees", "linked");
    const marker = join(this.pathOf(folder), ".git");
    mkdirSync(own, { recursive: true });
    const files = { HEAD: "ref: refs/heads/linked", commondir: "../..", gitdir: marker };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(own, name), `${text}\n`);
    rmSync(marker, { force: true, recursive: true });
    writeFileSync(marker, `gitdir: ${own}\n`);
  }

  #isInProject(path: string): boolean {
    return this.#project !== undefined && isInside(this.#project, path);
  }

  #place(path: string, kind: ReturnType<typeof liveDisk.kind>): void {
    if (kind === undefined || kind === "special" || this.#carried.has(path)) return;
    this.#carried.add(path);
    const name = basename(path);
    if (kind === "link") this.#relink(path);
    else if (kind === "file" && PRIVATE.test(name) && !name.endsWith(".md")) this.#isInProject(path) && this.link(path);
    else if (kind === "file") liveDisk.size(path) > LARGEST_COPY ? this.link(path) : this.#copy(path);
    else if (name === "worktrees") this.link(path);
    else {
      this.folder(path);
      for (const entry of liveDisk.list(path).filter((each) => each.name !== ".git")) {
        if (name === "node_modules") this.link(join(path, entry.name));
        else this.#place(join(path, entry.name), entry.kind);
      }
    }
  }

  /** A link within the project leads to a copy, as some harnesses pass over one that leaves their folder. */
  #relink(path: string): void {
    const real = liveDisk.realPath(path);
    if (this.#isolation && !this.#isInProject(real) && this.mayShow(path) && !isInside(real, path)) {
      // A link to a folder of the user's, such as in their dotfiles, must lead to a copy too.
      this.#place(real, liveDisk.kind(real));
      this.#symlink(path, this.pathOf(real));
      return;
    }
    if (!this.#isInProject(real) || isInside(real, path)) {
      this.link(path, real);
      return;
    }
    this.#place(real, liveDisk.kind(real));
    this.#symlink(path, relative(this.pathOf(dirname(path)), this.pathOf(real)));
  }

  #copy(path: string): void {
    this.folder(dirname(path));
    rmSync(this.pathOf(path), { force: true });
    try {
      copyFileSync(realpathSync(path), this.pathOf(path));
    } catch (error) {
      // The harness could not read it either.
      if (errorCode(error) !== "EACCES") throw error;
    }
  }
}
