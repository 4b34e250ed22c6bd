// What the paths in items' texts lead to at their source.

import { basename, dirname, join, posix, relative, sep } from "node:path";
import { placeOf, type Scope } from "../../config/scope.ts";
import { type PathReference, pathReferencesIn } from "../../formats/text-references.ts";
import type { Item } from "../../kinds/index.ts";
import { type ItemRoot, isIgnored, LIMITS, readFile, readTree } from "../../kinds/shared/item-root.ts";
import { errorCode, messageOf } from "../../model/errors.ts";
import { idOf } from "../../model/item-id.ts";
import type { Path } from "../../model/paths.ts";
import { isMarkdown, type LinkedFile, type References, type Target, type Targets } from "../../model/references.ts";
import type { TreeFile } from "../../model/tree-file.ts";
import { safeName } from "../../render/runtime.ts";
import { isInside, toPosix } from "../../system/paths.ts";
import { upwards } from "../../system/real-paths.ts";

/** These may link to all that a repository holds, so little is copied for them. */
const ABOUT_THE_REPOSITORY = /^(readme|changelog|contributing)\b/i;

const MOST_ASIDE = 100;

/** Where a text is read from. */
interface Site {
  readonly item: Item;
  readonly itemRoot: ItemRoot;
  readonly folder: Path;
  /** Whether it is about the repository, or was reached through such a text. */
  readonly isAside: boolean;
}

/** The files that are copied from one source. */
interface Copies {
  readonly folder: string;
  readonly files: Map<Path, LinkedFile>;
  bytes: number;
  aside: number;
}

export class PathResolver {
  readonly #scope: Scope;
  readonly #isPacked: boolean;
  readonly #items: readonly Item[];
  #homes: Map<Path, Item[]> | undefined;
  readonly #copies = new Map<string, Copies>();
  readonly #folders = new Map<Path, Target>();
  readonly #unread: (() => void)[] = [];

  /** A plugin that is packed runs in other projects, so it can link to no file of this one. */
  constructor(scope: Scope, items: readonly Item[], isPacked: boolean) {
    this.#scope = scope;
    this.#items = items;
    this.#isPacked = isPacked;
  }

  resolve(item: Item): Pick<References, "paths" | "linked"> {
    const paths = new Map<string, Targets>();
    if (!item.home) return { paths, linked: [] };
    const { itemRoot, path: home } = item.home;
    const isFolder = item.kind === "skill" || item.kind === "plugin";
    const pages = isFolder ? item.files.filter(({ path, bytes }) => isMarkdown(path) && bytes.includes("../")) : [];
    const texts = [
      ["", "body" in item ? item.body : ""] as const,
      ...pages.map(({ path, bytes }) => [path, bytes.toString()] as const),
    ];
    for (const [path, text] of texts) {
      if (isFolder && !text.includes("../")) continue;
      // A folder's own files move with it, and only what is always loaded has imports.
      const references = pathReferencesIn(text).filter(({ form, path: target }) =>
        isFolder
          ? posix.join(posix.dirname(path), target).startsWith("../")
          : form !== "import" || item.kind === "rule" || item.kind === "instructions",
      );
      if (references.length === 0) continue;
      const real = item.kind === "instructions" ? home : this.#realHome(item);
      const folder = isFolder ? join(real, posix.dirname(path)) : dirname(real);
      const isAside = ABOUT_THE_REPOSITORY.test(posix.basename(path));
      const targets = this.#targets({ item, itemRoot, folder, isAside }, references, new Map());
      if (targets.size > 0) paths.set(path, targets);
    }
    // The nearest come first, where a source has more than may be copied.
    for (const read of this.#unread) read();
    this.#unread.length = 0;
    const filesOf = (targets: Targets): LinkedFile[] => [...targets.values()].flatMap(({ files = [] }) => files);
    const linked = new Set([...paths.values()].flatMap(filesOf));
    for (const file of linked) for (const each of filesOf(file.targets)) linked.add(each);
    return { paths, linked: [...linked] };
  }

  #realHome({ home }: Item): Path {
    return home?.itemRoot.disk.realPath(home.path) ?? "";
  }

  #targets(site: Site, references: readonly PathReference[], targets: Map<string, Target>): Targets {
    for (const reference of references) {
      const target = targets.get(reference.path) ?? this.#target(site, reference);
      if (target) targets.set(reference.path, target);
    }
    return targets;
  }

  /** Undefined where the path leads nowhere at the source either. */
  #target(site: Site, { form, path }: PathReference): Target | undefined {
    const { item, itemRoot, folder } = site;
    const { disk, boundary } = itemRoot;
    const { kind: scope, root, items } = this.#scope;
    const named = join(folder, path, ".").replace(/(?<=.)[\\/]$/, "");
    // `../..` in prose is seldom meant as a way to a file.
    if ((form === "mention" && !/\w/.test(path)) || (boundary !== undefined && !isInside(boundary, named)))
      return undefined;
    const isOwn =
      item.source === undefined ||
      (scope === "project" && isInside(root, boundary ?? "") && !isInside(this.#scope.machine.cacheDir, named));
    try {
      const real = disk.realPath(named);
      const kind = boundary === undefined || isInside(boundary, real) ? disk.kind(real) : undefined;
      if (/(^|[\\/])\.git([\\/]|$)/i.test(relative(boundary ?? root, real))) return undefined;
      const exists = (kind === "file" || kind === "folder") && !isIgnored(itemRoot, real);
      const owner = exists ? this.#itemAt(real, item) : undefined;
      if (isOwn && !this.#isPacked) {
        // What git ignores is on some machines only, and the output must be the same on all.
        const isMeant =
          form !== "mention" && path.startsWith("../") && !isInside(items, named) && item.source === undefined;
        return exists || isMeant ? { ...owner, place: placeOf(this.#scope, named) } : undefined;
      }
      if (!exists) return undefined;
      if (owner?.inner !== undefined) return owner;
      if (item.source === undefined && form !== "import" && !isInside(disk.realPath(items), real))
        return { ...owner, loss: "it is a file of this project, and is not packed." };
      return { ...owner, ...this.#copy(site, real, kind === "folder") };
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      return errorCode(error) === "invalid_item" ? { loss: messageOf(error) } : undefined;
    }
  }

  /** The item that a real path is, or for a skill is in. */
  #itemAt(real: Path, asker: Item): Pick<Target, "item" | "inner"> | undefined {
    if (!this.#homes) {
      this.#homes = new Map();
      for (const item of this.#items) {
        const home = item.kind === "instructions" || item.kind === "plugin" ? "" : this.#realHome(item);
        if (home !== "") this.#homes.set(home, [...(this.#homes.get(home) ?? []), item]);
      }
    }
    for (const path of upwards(real)) {
      // Shared output must not lead to what only this checkout has.
      const all = this.#homes.get(path)?.filter((each) => asker.ignored || !each.ignored) ?? [];
      const item = all.find(({ plugin }) => plugin === asker.plugin) ?? all[0];
      if (item) return { item: idOf(item), inner: item.kind === "skill" ? toPosix(relative(path, real)) : undefined };
    }
    return undefined;
  }

  #copy(site: Site, real: Path, isFolder: boolean): Target {
    const { itemRoot } = site;
    const top = itemRoot.boundary ?? this.#scope.base;
    if (!isInside(top, real)) return { loss: "it lies outside the set-up." };
    const copies = this.#copiesFrom(site, top);
    const copy = posix.join(copies.folder, toPosix(relative(top, real)));
    const known = copies.files.get(real);
    // A skill's text needs the files beside it.
    const whole = isFolder ? real : /^skill\.md$/i.test(basename(real)) ? dirname(real) : undefined;
    if (whole === undefined)
      return {
        copy,
        ...this.#read(
          site,
          copies,
          top,
          dirname(real),
          known ? [{ ...known, path: basename(real) }] : [{ path: basename(real), ...readFile(itemRoot, real) }],
        ),
      };
    const isAbove = isInside(whole, site.folder);
    const read = (): TreeFile[] =>
      isAbove
        ? itemRoot.disk
            .list(whole)
            .filter(
              ({ name, kind }) =>
                kind === "file" && /^(readme|skill)\.md$/i.test(name) && !isIgnored(itemRoot, join(whole, name)),
            )
            .map(({ name }) => ({ path: name, ...readFile(itemRoot, join(whole, name)) }))
        : readTree(itemRoot, whole);
    const key = `${isAbove} ${whole}`;
    const target = this.#folders.get(key) ?? this.#read(site, copies, top, whole, read());
    if (target.files) this.#folders.set(key, target);
    return target.files?.length === 0 ? { loss: "it is a folder with nothing to copy." } : { copy, ...target };
  }

  #read(site: Site, copies: Copies, top: Path, folder: Path, tree: readonly TreeFile[]): Target {
    const pathOf = ({ path }: TreeFile): Path => folder + sep + path.replaceAll("/", sep);
    const added = tree.filter((file) => !copies.files.has(pathOf(file)));
    const bytes = added.reduce((sum, file) => sum + file.bytes.length, copies.bytes);
    if (copies.files.size + added.length > LIMITS.treeFiles || bytes > LIMITS.treeBytes)
      return {
        copy: undefined,
        loss: `no more than ${LIMITS.treeFiles} files and 64 MB are copied along from one source.`,
      };
    if (site.isAside && added.length > 0 && copies.aside + added.length > MOST_ASIDE)
      return { copy: undefined, loss: `no more than ${MOST_ASIDE} files are copied along for a README and its like.` };
    copies.bytes = bytes;
    copies.aside += site.isAside ? added.length : 0;
    for (const file of added) {
      const [path, targets] = [pathOf(file), new Map<string, Target>()];
      copies.files.set(path, { ...file, path: posix.join(copies.folder, toPosix(relative(top, path))), targets });
      if (!isMarkdown(path)) continue;
      const inner = {
        ...site,
        folder: dirname(path),
        isAside: site.isAside || ABOUT_THE_REPOSITORY.test(basename(path)),
      };
      this.#unread.push(() => void this.#targets(inner, pathReferencesIn(file.bytes.toString()), targets));
    }
    return { files: tree.map((file) => copies.files.get(pathOf(file)) as LinkedFile) };
  }

  /** Two revisions of one source get a folder each. */
  #copiesFrom({ item, itemRoot }: Site, top: Path): Copies {
    const known = this.#copies.get(top);
    if (known) return known;
    const name = safeName(item.source === undefined ? "own" : (itemRoot.label(top).split(":")[0] ?? item.source));
    const taken = new Set([...this.#copies.values()].map(({ folder }) => folder));
    let folder = name;
    for (let number = 2; taken.has(folder); number++) folder = `${name}-${number}`;
    const copies = { folder, files: new Map(), bytes: 0, aside: 0 };
    this.#copies.set(top, copies);
    return copies;
  }
}
