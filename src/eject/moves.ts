// Where each path goes, and how a text names the new one.

import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { pathOf } from "../config/scope.ts";
import { escapeRegExp } from "../formats/values.ts";
import type { Path } from "../model/paths.ts";
import { isInside, toPosix } from "../system/paths.ts";
import { upwards } from "../system/real-paths.ts";
import type { Site } from "./site.ts";

/** A slash, or a backslash that may be escaped. */
const SLASH = String.raw`(?:/|\\{1,4})`;
const NAME_ENDS = String.raw`(?![\w-]|\.\w)`;

export class Moves {
  /** Generated files that are called after tackroom. A later set-up would want those names for itself. */
  readonly renamed = new Map<Path, Path>();
  /** By a source folder, the harness's folder that takes its place. */
  readonly homes = new Map<Path, Path>();
  readonly #site: Site;
  readonly #mention: RegExp;

  constructor(site: Site) {
    this.#site = site;
    const { scope, outputs, from, name, plan } = site;
    // The user has to type these names, and a later `tackroom run` still passes them.
    const typed = [...plan.setup.known.values()].flatMap(({ launch_files = [] }) => launch_files.map((f) => f.path));
    for (const { kind, path, place } of outputs) {
      const isNamed = /^tackroom[.-]/.test(basename(path)) && (kind === "file" || kind === "entry");
      if (isNamed && !isInside(from, path) && !typed.includes(place))
        this.renamed.set(path, join(dirname(path), basename(path).replace("tackroom", name)));
    }
    // "tackroom" alone is only a word, so the global folder is known by the one above it.
    const before =
      scope.kind === "global" ? `(?<=${escapeRegExp(basename(dirname(scope.items)))}${SLASH})` : "(?<![\\w.-])";
    const folder = escapeRegExp(basename(scope.items));
    this.#mention = new RegExp(`${before}${folder}${NAME_ENDS}((?:/[\\w@+.-]*[\\w@+-])*)`, "g");
  }

  /** Where a real path ends up. */
  of(path: Path): Path {
    const { from, to } = this.#site;
    const source = [...upwards(path)].find((each) => this.homes.has(each));
    if (source !== undefined) return join(this.homes.get(source) as Path, relative(source, path));
    return this.renamed.get(path) ?? (isInside(from, path) ? join(to, relative(from, path)) : path);
  }

  /** The real path that a link names. */
  targetOf(link: Path, target: string): Path {
    const { scope, from } = this.#site;
    const named = resolve(dirname(link), target);
    return isInside(scope.items, named) ? join(from, relative(scope.items, named)) : named;
  }

  /** A link's target, for when both ends have moved. */
  aimed(link: Path, target: string): string {
    const old = this.targetOf(link, target);
    const [at, moved] = [dirname(this.of(link)), this.of(old)];
    if (resolve(at, target) === moved) return target;
    return isAbsolute(target) ? moved : toPosix(relative(at, moved));
  }

  /** The paths in tackroom's folder that the text of `file` names. */
  namedIn(text: string, file: Path): Path[] {
    return [...text.matchAll(this.#mention)]
      .filter(({ index }) => !this.#isAnothers(text, index, file))
      .map(([, inner = ""]) => join(this.#site.from, inner));
  }

  /** The text with the new name of each path that `follows` takes. */
  inText(text: string, file: Path, follows: (path: Path) => boolean = () => true): string {
    if (!text.includes("tackroom")) return text;
    const { from, to } = this.#site;
    let result = text.replace(this.#mention, (whole, inner: string, index: number) => {
      const path = join(from, inner);
      if (!follows(path) || this.#isAnothers(text, index, file)) return whole;
      const moved = this.of(path);
      return isInside(to, moved) ? basename(to) + inner : toPosix(relative(dirname(to), moved));
    });
    for (const [old, renamed] of this.renamed) {
      const folder = `(?<=${escapeRegExp(basename(dirname(old)))}${SLASH})`;
      result = result.replace(new RegExp(folder + escapeRegExp(basename(old)) + NAME_ENDS, "g"), basename(renamed));
    }
    return result;
  }

  /** Whether the name at `index` is that of another project's folder, such as `examples/shop/.tackroom`. */
  #isAnothers(text: string, index: number, file: Path): boolean {
    const { scope, from, files } = this.#site;
    const lead = /[\w.~/-]*\/$/.exec(text.slice(Math.max(0, index - 300), index))?.[0];
    if (lead === undefined) return false;
    const named = lead + basename(scope.items);
    const folders = [pathOf(scope, named), resolve(dirname(file), named)]
      .filter((folder) => files.applied.kind(folder))
      .map((folder) => files.applied.realPath(folder));
    return folders.length > 0 && !folders.includes(from);
  }
}
