// The reference model: which bytes are the user's. It shares no code with tackroom, and never reads the lock.
//
// All that the user writes carries a unique token. The model records where each token was written, and looks just
// before each tackroom call at which are still there. So it needs no account of what git or the user did in between.
import { readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";

/** A folder of empty folders, which only makes a plan large enough to be cached. */
export const PADDING = "padding";

const ITEM_FILE = /^\.tackroom\/(?:local\/)?(skill|rule|agent|command)s\/([^/.]+)/;
const SHARED_FILE = /^(AGENTS\.md|\.mcp\.json|\.\w+\/(settings\.json|config\.toml|hooks\.json))$/;

export const tokensIn = (text) => text.match(/tok\d+x/g) ?? [];
export const inSetup = (path) => ITEM_FILE.test(path) || /^tackroom(\.local)?\.toml$/.test(path);
export const isShared = (path) => SHARED_FILE.test(path);
const isWithin = (path, folder) => path === folder || path.startsWith(`${folder}/`);

/** The item whose source this file is, such as `skill/one`. */
export const itemAt = (path) => ITEM_FILE.exec(path)?.slice(1).join("/");

/** What `action` returns, or undefined where a path is missing, of the wrong type, or a loop of links. */
export function ifPossible(action) {
  try {
    return action();
  } catch (error) {
    if (!["ENOENT", "ENOTDIR", "EISDIR", "EEXIST", "EINVAL", "ELOOP"].includes(error.code)) throw error;
  }
}

export const realPath = (root, path) => ifPossible(() => relative(root, realpathSync.native(join(root, path))));

/** Every file by every path that leads to it. One that `disable` has renamed is listed under its own name too. */
export function filesIn(root) {
  const files = [];
  const visit = (folder, realFolder, above) => {
    for (const entry of readdirSync(join(root, realFolder), { withFileTypes: true })) {
      if (entry.name === ".git" || entry.name === PADDING) continue;
      const path = join(folder, entry.name);
      const isLink = entry.isSymbolicLink();
      const real = isLink ? realPath(root, path) : join(realFolder, entry.name);
      if (real === undefined || above.includes(real)) continue;
      if ((isLink ? statSync(join(root, real)) : entry).isDirectory()) visit(path, real, [...above, real]);
      else {
        const text = readFileSync(join(root, real), "latin1");
        files.push({ path, real, text, tokens: tokensIn(text) });
      }
    }
  };
  visit("", "", []);
  const disabled = files.filter(({ path }) => path.includes(".disabled"));
  return [...files, ...disabled.map((file) => ({ ...file, path: file.path.replaceAll(".disabled", "") }))];
}

/** The real paths of the set-up's files. */
export const sourcesAmong = (files) => new Set(files.filter(({ path }) => inSetup(path)).map(({ real }) => real));

export class Model {
  /**
   * By token: its `role` (`source`, `own` or `edit`), the `item` that it is part of, the `homes` where it has to stay,
   * the real `places` where the user put it, and whether it has only been in `ignored` files.
   */
  tokens = new Map();
  /** The user's links, each as its path and target. */
  links = [];
  issued = 0;

  copy() {
    return Object.assign(new Model(), structuredClone({ ...this }));
  }

  newToken() {
    return `tok${++this.issued}x`;
  }

  /** A write through a link into the set-up is a write to a source, whatever the user took it for. */
  wrote(token, files, { real, role, item, ignored }) {
    const source = files.find((file) => file.real === real && inSetup(file.path));
    this.tokens.set(token, {
      role: source ? "source" : role,
      item,
      homes: new Set([source?.path ?? real]),
      places: new Set([real]),
      ignored,
    });
  }

  /** The user has moved these files to where they are now. */
  moved(files) {
    for (const { real, tokens } of files) for (const token of tokens) this.tokens.get(token).places.add(real);
  }

  /** Each token that is the user's now, with the file that has to keep it. */
  held(files) {
    const found = files.flatMap((file) => file.tokens.map((token) => ({ ...this.tokens.get(token), token, file })));
    // Once a token has entered the set-up, its first place may hold a generated copy, which tackroom may remove.
    for (const { role, homes, file } of found) {
      if (role === "source" || !inSetup(file.path)) continue;
      for (const home of homes) if (!inSetup(home)) homes.delete(home);
      homes.add(file.path);
    }
    return found.filter(({ homes, file }) => homes.has(file.path));
  }

  /** Whether the user put this token in this file, and tackroom did not copy it there. */
  userPut(token, file) {
    return this.tokens.get(token).places.has(file.real.replace(/\.disabled$/, ""));
  }

  /** The user's tokens that a conflict is about. In a shared file, only those of the same item count. */
  tokensAt(root, files, { path, items }) {
    const real = realPath(root, path) ?? path;
    return files
      .filter((file) => isWithin(file.real, real))
      .flatMap((file) => file.tokens.filter((token) => this.userPut(token, file)))
      .filter((token) => !isShared(real) || items.includes(this.tokens.get(token).item));
  }

  /** Whether a hand edit, a file or a link of the user's is where the conflict is. */
  explains(root, files, conflict) {
    const isUsersLink = ({ path, target }) =>
      path === conflict.path && ifPossible(() => readlinkSync(join(root, path))) === target;
    return this.links.some(isUsersLink) || this.tokensAt(root, files, conflict).length > 0;
  }

  /** A token is no longer ignored once git sees the file that the user put it in, as on a branch without the rule. */
  seenByGit(files) {
    for (const file of files)
      for (const token of file.tokens) if (this.userPut(token, file)) this.tokens.get(token).ignored = false;
  }

  ignoredIn(file) {
    return file.tokens.filter((token) => this.tokens.get(token).ignored);
  }
}
