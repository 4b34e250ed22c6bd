import { basename, isAbsolute, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { SourceSettings } from "../config/schema.ts";
import type { Scope } from "../config/scope.ts";
import { liveDisk } from "../system/disk.ts";
import { abbreviateHome, expandHome, toPosix } from "../system/paths.ts";
import {
  badSource,
  checkAddress,
  FULL_COMMIT,
  githubUrl,
  isUrl,
  localFolder,
  OWNER_AND_REPO,
  shown,
} from "./address.ts";
import type { Fetcher } from "./fetcher.ts";
import { gitFetch, listRefs, type ScratchRepository } from "./git/remote.ts";

export interface SourceSpec {
  /** A suggestion; the caller keeps names apart. */
  readonly name: string;
  readonly settings: SourceSettings;
}

export interface SpecOptions {
  readonly cwd: string;
  readonly scope: Scope;
  readonly fetcher: Fetcher;
}

const SUBJECT = "the source";
const GITHUB_PAGE = /^https:\/\/(?:www\.)?github\.com\/([\w.-]+\/[\w.-]+)\/(tree|blob)\/([^?#]+)/;

/** What the user typed after `add`. Only a GitHub tree URL needs the remote, to tell its ref from its folder. */
export function parseSourceSpec(text: string, options: SpecOptions): SourceSpec {
  if (text.trim() === "") throw badSource(SUBJECT, "is empty. Give owner/repo, a git URL or a folder");
  if (text.startsWith("-")) throw badSource(SUBJECT, "starts with -. For a folder of that name, put ./ before it");
  const settings = folderSpec(text, undefined, options) ?? pageSpec(text, options) ?? remoteSpec(text, options);
  checkAddress(SUBJECT, settings);
  const place =
    settings.git ?? resolve(options.scope.base, expandHome(settings.path ?? "", options.scope.machine.home));
  const last = basename(place.replace(/[\\/]*(\.git)?[\\/]*$/, "")).replace(/^.*:/, "");
  return { name: last.replace(/[^\w.-]+/g, "-").replace(/^[.-]+|[.-]+$/g, "") || "source", settings };
}

function folderSpec(text: string, rev: string | undefined, { cwd, scope }: SpecOptions): SourceSettings | undefined {
  const { home } = scope.machine;
  if (text.includes("\0")) return undefined;
  const folder = resolve(liveDisk.realPath(cwd), expandHome(text, home));
  if (liveDisk.kind(liveDisk.realPath(folder)) !== "folder") return undefined;
  const bare = ["HEAD", "objects", "refs"].every((name) => liveDisk.kind(join(folder, name)));
  if (bare || rev !== undefined) return { git: pathToFileURL(folder).href, ...(rev !== undefined && { rev }) };
  if (scope.kind === "global") return { path: abbreviateHome(folder, home) };
  // The project's own path is a real one, so a path through a link to it would seem to lead outside.
  const steps = [folder, liveDisk.realPath(folder)].map((each) => toPosix(relative(scope.base, each)));
  const path = steps.find((each) => !each.startsWith("..")) ?? steps[1] ?? "";
  return { path: path === "" ? "." : path.startsWith("~") ? `./${path}` : path };
}

function pageSpec(text: string, { scope, fetcher }: SpecOptions): SourceSettings | undefined {
  const [, repo, view, rest] = GITHUB_PAGE.exec(text) ?? [];
  if (repo === undefined || rest === undefined) return undefined;
  const git = githubUrl(repo);
  const steps = unescaped(rest).split("/").filter(Boolean);
  checkAddress(SUBJECT, { git, rev: steps[0] ?? "", subdir: steps.join("/") });
  if (view === "blob" && steps.length > 1) steps.pop();
  let length = 1;
  if (steps.length > 1 && !FULL_COMMIT.test(steps[0] ?? "")) {
    const run = (repository: ScratchRepository): Promise<Map<string, string>> =>
      listRefs(repository, ["refs/heads/*", "refs/tags/*"]);
    const refs = fetcher.result(gitFetch(scope.machine, { url: git, question: ["refs"], source: text, run }));
    const isRef = (name: string): boolean =>
      refs.has(`refs/heads/${name}`) || refs.has(`refs/tags/${name}`) || refs.has(name);
    length = Math.max(1, steps.findLastIndex((_, index) => isRef(steps.slice(0, index + 1).join("/"))) + 1);
  }
  const subdir = steps.slice(length).join("/");
  return { git, rev: steps.slice(0, length).join("/"), ...(subdir && { subdir }) };
}

function unescaped(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    throw badSource(SUBJECT, "has a % that starts no escape");
  }
}

function remoteSpec(text: string, options: SpecOptions): SourceSettings {
  if (/^[^/@:]+:[^/@]+@[\w-]+(\.[\w-]+)+\//.test(text)) return { git: `https://${text}` };
  const [address, rev] = splitRev(text, options.scope);
  const at = rev === undefined ? {} : { rev };
  if (isUrl(address)) return { git: address, ...at };
  const local = folderSpec(address, rev, options);
  if (local) return local;
  if (OWNER_AND_REPO.test(address)) return { git: githubUrl(address), ...at };
  if (/^[\w-]+(\.[\w-]+)*\.[a-z]{2,}\/[^/]+\/./.test(address)) return remoteSpec(`https://${text}`, options);
  const cause =
    isAbsolute(text) || /^[.~]/.test(text) ? "no such folder" : "is no folder, no git URL and no owner/repo";
  throw badSource(shown(text), cause);
}

/** An `@` before the path belongs to the user's name, and one that starts a step belongs to the path. */
function splitRev(text: string, scope: Scope): [address: string, rev?: string] {
  const hash = text.indexOf("#");
  if (hash > 0) return [text.slice(0, hash), text.slice(hash + 1)];
  const start = isUrl(text) ? (/^[^/]*:\/\/[^/]*|^[^/]*:/.exec(text)?.[0].length ?? 0) : 0;
  const marks = [...text.matchAll(/(?<![/:])@/g)].map(({ index }) => index).filter((index) => index > start);
  const exists = (end: number): boolean => liveDisk.kind(localFolder(text.slice(0, end), scope) ?? "") !== undefined;
  const found = text.startsWith("file:///") ? [text.length, ...marks].find(exists) : undefined;
  const cut = found ?? marks[0] ?? text.length;
  return cut === text.length ? [text] : [text.slice(0, cut), text.slice(cut + 1)];
}
