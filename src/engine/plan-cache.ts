import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import type { Scope } from "../config/scope.ts";
import type { Item } from "../kinds/index.ts";
import { errorCode } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import type { Path } from "../model/paths.ts";
import { forGlobal } from "../model/wording.ts";
import { assetPath } from "../system/assets.ts";
import { type Disk, liveDisk } from "../system/disk.ts";
import { digest } from "../system/hash.ts";
import { isInside } from "../system/paths.ts";
import type { Change } from "./changes.ts";
import { generationOf, statePaths } from "./journal.ts";
import type { Plan } from "./plan.ts";

// Planning a large set-up takes several times as long as reading it. So an apply leaves a record of every read that its
// plan rested on. A later run repeats those reads, comparing content and not times, and plans only if an answer differs.

/** Below this many reads, planning is about as quick. */
const LEAST_READS = 500;
/** Answers are compared in batches, so that a change is found without reading all the rest. */
const BATCH = 100;

/** All that there is to say about a set-up that has nothing to change. */
export interface UpToDate {
  readonly notices: readonly Notice[];
  readonly items: number;
  readonly harnesses: number;
  /** The output that is meant to be committed. */
  readonly committed: readonly string[];
}

interface CachedReads {
  readonly build: string;
  readonly variables: readonly string[];
  /** Each question, with the paths that it was asked of. */
  readonly reads: readonly (readonly [Question, readonly Path[]])[];
  /** A digest of the environment, then one for each batch of reads. */
  readonly answers: readonly string[];
  readonly upToDate: UpToDate;
}

export function upToDateOf({ setup, ledger, notices }: Plan): UpToDate {
  const { owned = {}, shared = {} } = ledger.committed ?? {};
  // An AGENTS.md that holds only tackroom's blocks is no item of the user's.
  const isBlank = (item: Item): boolean => item.kind === "instructions" && item.body.trim() === "";
  return {
    notices:
      setup.scope.kind === "global" ? notices.map((each) => ({ ...each, message: forGlobal(each.message) })) : notices,
    items: setup.items.filter((item) => !item.disabled && !isBlank(item)).length,
    harnesses: setup.selected.length + setup.extra.length,
    committed: [...Object.keys(shared), ...Object.keys(owned).filter((place) => !ledger.local?.owned[place])],
  };
}

/** Notes what one plan reads through the disk and the environment of `scope`, so providers must read through those. */
export class PlanCache {
  readonly scope: Scope;
  readonly #disk: Disk;
  readonly #variables = new Set<string>();
  // Most changes are to a source's folder or text, so those questions come first.
  readonly #reads: Record<Question, Map<Path, Answer>> = {
    list: new Map(),
    state: new Map(),
    kind: new Map(),
    size: new Map(),
    realPath: new Map(),
    ignored: new Map(),
    nested: new Map(),
  };

  constructor(scope: Scope) {
    const env = new Proxy(scope.machine.env, {
      get: (values, name) => {
        this.#variables.add(String(name));
        return values[String(name)];
      },
    });
    const base = scope.machine.disk;
    this.#disk = base;
    const noted = <A extends Answer>(question: Question, path: Path, answer: A): A => {
      const answers = this.#reads[question];
      if (!answers.has(path)) answers.set(path, answer);
      return answer;
    };
    const disk: Disk = {
      kind: (path) => noted("kind", path, base.kind(path)),
      state: (path, limit) => noted("state", path, base.state(path, limit)),
      size: (path) => noted("size", path, base.size(path)),
      list: (path) => noted("list", path, base.list(path)),
      realPath: (path) => noted("realPath", path, base.realPath(path)),
      ignored: (path) => noted("ignored", path, base.ignored(path)),
      nested: (root) => noted("nested", root, base.nested(root)),
    };
    this.scope = { ...scope, machine: { ...scope.machine, env, disk } };
  }

  /** To be called once the plan is applied. */
  save(plan: Plan): void {
    const { conflicts, notices } = plan;
    const changes = [...plan.changes, ...plan.bookkeeping];
    if (plan.dependsOnGit || plan.setup.gitFailure()) return;
    if (changes.length === 0 || conflicts.length > 0 || notices.some(({ level }) => level === "error")) return;
    const asked = Object.entries(this.#reads) as [Question, Map<Path, Answer>][];
    if (asked.reduce((sum, [, answers]) => sum + answers.size, changes.length) < LEAST_READS) return;
    const file = fileOf(this.scope);
    try {
      this.#allowFor(changes);
      if (!this.#allowForIgnored(changes)) return;
      const variables = [...this.#variables];
      const cached: CachedReads = {
        build: build(),
        variables,
        reads: asked.map(([question, answers]) => [question, [...answers.keys()]]),
        answers: [
          ...digestsOf(
            this.scope,
            variables,
            asked.flatMap(([, answers]) => [...answers.values()]),
          ),
        ],
        upToDate: upToDateOf(plan),
      };
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      writeFileSync(`${file}.${process.pid}`, JSON.stringify(cached));
      renameSync(`${file}.${process.pid}`, file);
    } catch (error) {
      // Without it, the next run plans.
      if (errorCode(error) === undefined) throw error;
    }
  }

  /** What was written may be ignored itself. False where git's answer has changed in any other way. */
  #allowForIgnored(changes: readonly Change[]): boolean {
    return ([...this.#reads.ignored] as [Path, readonly Path[]][]).every(([folder, before]) => {
      const written = changes.filter(({ path }) => path.startsWith(folder + sep));
      if (written.length === 0) return true;
      const after = this.#disk.ignored(folder);
      this.#reads.ignored.set(folder, after);
      const differing = [
        ...before.filter((path) => !after.includes(path)),
        ...after.filter((path) => !before.includes(path)),
      ];
      return differing.every((each) => each !== folder && written.some(({ path }) => isInside(each, path)));
    });
  }

  /** What was written counts as the plan had it, and is not read back: an edit made since must not pass for ours. */
  #allowFor(changes: readonly Change[]): void {
    const { kind, size, list, state } = this.#reads;
    const folders = new Set<string>();
    // Writes come first: a folder with a file just written in it needs no look.
    for (const { path, after } of [...changes.filter(({ after }) => after), ...changes.filter(({ after }) => !after)]) {
      kind.delete(path);
      size.delete(path);
      list.delete(path);
      state.set(path, after);
      for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) {
        folders.add(folder);
        kind.set(folder, after ? "folder" : liveDisk.kind(folder));
        if (list.has(folder)) list.set(folder, liveDisk.list(folder));
      }
    }
  }
}

/** What the last apply left, if a plan would read just the same now. */
export function stillUpToDate(scope: Scope): UpToDate | undefined {
  try {
    const {
      build: made,
      variables,
      reads,
      answers,
      upToDate,
    } = JSON.parse(readFileSync(fileOf(scope), "utf8")) as CachedReads;
    if (made !== build() || generationOf(statePaths(scope)) === undefined) return undefined;
    let batch = 0;
    for (const found of digestsOf(scope, variables, answersTo(scope.machine.disk, reads)))
      if (found !== answers[batch++]) return undefined;
    return upToDate;
  } catch {
    // Planning says what is wrong, if anything is.
    return undefined;
  }
}

function* answersTo(disk: Disk, reads: CachedReads["reads"]): Generator<Answer> {
  for (const [question, paths] of reads) for (const path of paths) yield disk[question](path);
}

function* digestsOf({ machine }: Scope, variables: readonly string[], answers: Iterable<Answer>): Generator<string> {
  const { home, configDir, stateDir, env } = machine;
  yield digest(JSON.stringify([home, configDir, stateDir, variables.map((name) => env[name])]));
  let batch: Answer[] = [];
  for (const answer of answers) {
    if (batch.push(answer) < BATCH) continue;
    yield digestOfBatch(batch);
    batch = [];
  }
  yield digestOfBatch(batch);
}

function digestOfBatch(answers: readonly Answer[]): string {
  const contents = createHash("sha256");
  const shapes = answers.map((answer) => {
    if (typeof answer !== "object" || !("bytes" in answer)) return answer;
    contents.update(answer.bytes);
    // Of a mode, a plan heeds only the executable bit, which Windows does not keep. The rest depends on the umask.
    return [answer.bytes.length, process.platform === "win32" ? 0 : answer.mode & 0o100];
  });
  return contents.update(JSON.stringify(shapes)).digest("hex");
}

function fileOf(scope: Scope): string {
  return join(scope.machine.cacheDir, "settled", `${digest(scope.base)}.json`);
}

/** Another build may render otherwise. */
function build(): string {
  const path = assetPath("dist/harnesses.json");
  return `${path} ${statSync(path).ctimeMs}`;
}

type Question = keyof Disk;
type Answer = ReturnType<Disk[Question]>;
