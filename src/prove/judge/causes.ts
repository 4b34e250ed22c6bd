import { basename, dirname, join } from "node:path";
import { placeOf } from "../../config/scope.ts";
import { documentAt, importsOf } from "../../kinds/shared/native-document.ts";
import { Prompt } from "../../kinds/shared/prompt.ts";
import { INSTRUCTIONS_FILE, idOf } from "../../model/item.ts";
import type { Kind } from "../../model/vocabulary.ts";
import { liveDisk } from "../../system/disk.ts";
import { isCut } from "../checks/limits.ts";
import { configFilesOf } from "../config-files.ts";
import { namesakeOf, ownCopies, type ServerSpec, type Subject } from "../expectations.ts";
import { type Scene, subjectsFor, viewpoint } from "../input.ts";
import { escapeRegExp } from "../run/restate.ts";
import type { Sighting } from "./evidence.ts";
import { driftFault, dropFault, type Fault, hiddenFault, holdFault, readsShared, type VoidFile } from "./faults.ts";
import type { Diagnosis } from "./server-check.ts";

export interface Clues {
  readonly scene: Scene;
  readonly voids: readonly VoidFile[];
  /** What the harness printed. */
  readonly output: string;
  readonly sightings: ReadonlyMap<Subject, Sighting>;
  diagnose(server: ServerSpec): Promise<Diagnosis | undefined>;
}

/** Gives a fault its likely cause, which may show it to be none. */
export async function explain(subject: Subject, sighting: Sighting, clues: Clues): Promise<Sighting> {
  if (sighting.explained) return sighting;
  if (sighting.result === "duplicated") return { ...sighting, ...repetition(subject, sighting, clues.scene) };
  const contest = contestOf(subject, sighting, clues);
  if (contest) return contest;
  if (sighting.result === "loaded" && subject.hold !== undefined)
    return { ...sighting, warning: `it loads in a headless run, but ${subject.hold} may switch it off in a session.` };
  if (sighting.result !== "missing") return sighting;
  const { scene } = clues;
  const rival = namesakeOf(subject, scene.subjects);
  const isReplaced = rival && ONE_BY_NAME.includes(subject.storedAs) && clues.sightings.get(rival)?.result === "loaded";
  const fault: Diagnosis | undefined =
    voidFault(subject, clues) ??
    holdFault(subject) ??
    ownCopies(subject).flatMap((copy) => dropFault(scene, subject, copy) ?? [])[0] ??
    driftFault(scene, subject) ??
    hiddenFault(scene, subject) ??
    subfolderFault(subject, scene) ??
    limitFault(subject, sighting, scene) ??
    shadowFault(subject, isReplaced ? rival : undefined, scene) ??
    (subject.server && !subject.item?.plugin ? await clues.diagnose(subject.server) : undefined) ??
    complaint(subject, clues);
  if (!fault) return { ...sighting, fix: `\`tackroom prove --show ${subject.harness.key}\` prints what it sent.` };
  return { ...sighting, result: fault.excused ? "unchecked" : "missing", reason: fault.cause, fix: fault.fix };
}

/** The kinds of which a harness keeps one for each name. Rules and hooks of one name all take effect. */
const ONE_BY_NAME: readonly Kind[] = ["skill", "agent", "command", "mcp"];

/** Settles whose a sighting is, where a project's item and a global one share a name. A server's tools never tell. */
function contestOf(subject: Subject, sighting: Sighting, clues: Clues): Sighting | undefined {
  const rival = ONE_BY_NAME.includes(subject.storedAs) ? namesakeOf(subject, clues.scene.subjects) : undefined;
  const other = rival && clues.sightings.get(rival);
  if (!rival || !other) return undefined;
  const isShared = sighting.result === "loaded" && other.result === "loaded" && sighting.text === other.text;
  const absence = absenceOf(subject.scope === "project" ? subject : rival, clues);
  if (subject.scope === "project")
    return isShared && absence ? { result: "missing", reason: absence.cause, fix: absence.fix } : undefined;
  const isLost = sighting.result === "missing" && other.result === "loaded";
  if (isLost || (subject.storedAs === "mcp" && !absence))
    return { result: "unsupported", reason: "the project's own of this name takes its place." };
  return isShared && !absence
    ? { result: "unsupported", reason: "the project has its like under this name, and only one of them arrives." }
    : undefined;
}

/** Why the harness cannot have read a project's item at all. */
function absenceOf(subject: Subject, clues: Clues): Fault | undefined {
  const { scene } = clues;
  const drops = ownCopies(subject).map((copy) => dropFault(scene, subject, copy));
  const isUnwritten = scene.project?.plan?.drift.some(
    ({ state, items, harnesses }) =>
      state === "missing" && items.includes(idOf(subject)) && harnesses.includes(subject.harness.key),
  );
  return (
    voidFault(subject, clues) ??
    (drops.every(Boolean) ? drops[0] : undefined) ??
    (isUnwritten ? driftFault(scene, subject) : undefined) ??
    hiddenFault(scene, subject) ??
    subfolderFault(subject, scene)
  );
}

function voidFault(subject: Subject, { voids, scene }: Clues): Fault | undefined {
  const { setting } = subject.harness.context ?? {};
  const site = subject.scope === "project" && setting && scene.project;
  const shim = site && configFilesOf(subject.harness, site.scope).find(({ kinds }) => kinds.includes(subject.storedAs));
  return voids.find(({ path }) => subject.copies.some((copy) => copy.path === path) || (shim && shim.path === path));
}

function subfolderFault({ scope, harness, storedAs }: Subject, scene: Scene): Fault | undefined {
  const { from, project } = scene;
  if (from === undefined || from === project?.scope.root || scope !== "project") return undefined;
  const isImported = storedAs === "instructions" && harness.context?.import_in !== undefined;
  if (!harness.root_only?.includes(storedAs) && !isImported) return undefined;
  return {
    cause: "started below the project's root, it does not look for this there.",
    fix: "start it at the root, as `tackroom run` does.",
  };
}

function limitFault({ harness, storedAs, copies }: Subject, { reason }: Sighting, scene: Scene): Fault | undefined {
  const limit = harness.context?.max_bytes;
  if (storedAs !== "instructions" || limit === undefined) return undefined;
  if (!copies.some(({ path }) => isCut(scene, harness, path))) return undefined;
  return {
    cause: `${reason.replace(/\.$/, "")}, as it cuts the instructions at ${limit / 1024} KiB.`,
    fix: "shorten them, or move parts into skills; see `tackroom cost`.",
  };
}

function shadowFault(subject: Subject, rival: Subject | undefined, scene: Scene): Fault | undefined {
  const stranger = subject.item ? subject.copies.find(({ found }) => found) : undefined;
  const path = rival?.copies[0]?.path ?? stranger?.path;
  if (path === undefined || subject.storedAs === "mcp") return undefined;
  return {
    cause: `${shown(scene, path)} has the same name, and takes its place.`,
    fix: "rename or remove one of them.",
  };
}

/** Whether a line speaks of the item with this name. A plain word must be quoted, or follow its kind. */
function mentions(line: string, alias: string): boolean {
  const name = `${escapeRegExp(alias)}(?![\\w-]|\\.\\w)`;
  const forms = [
    `["'\`]${name}["'\`]`,
    `\\b([Ss]kill|[Aa]gent|[Cc]ommand|[Ss]erver|[Hh]ook|[Rr]ule|MCP|mcp)[:=]? ?(?<!\\w)${name}(?=[:,.]|\\s*$| (is|was|has|failed|could)\\b)`,
    ...(alias.length >= 6 && /[^a-z]/i.test(alias) ? [`(?<![\\w-])${name}`] : []),
  ];
  return new RegExp(forms.join("|")).test(line);
}

/** What the harness itself said of it, or of its file where that is not about another entry. */
function complaint({ alias, copies, harness }: Subject, { output, scene }: Clues): Fault | undefined {
  const places = copies.map(
    ({ path }) => new RegExp(`(?<![\\w.-])${escapeRegExp(shown(scene, path))}(?![\\w-]|\\.\\w)`),
  );
  const isOfFile = (line: string): boolean =>
    places.some((place) => place.test(line)) &&
    !subjectsFor(scene, harness).some((other) => mentions(line, other.alias));
  const line = output
    .split("\n")
    .find((each) => /warn|error|invalid|fail|ignor|skip/i.test(each) && (mentions(each, alias) || isOfFile(each)));
  return line === undefined ? undefined : { cause: `it says: ${line.trim().slice(0, 300).replace(/\.$/, "")}.` };
}

function shown(scene: Scene, path: string): string {
  return placeOf(viewpoint(scene), basename(path) === "SKILL.md" ? dirname(path) : path);
}

/** The files that bring the same item to one harness. */
export function sourcesOf(subject: Subject, scene: Scene): string[] {
  const paths = subject.copies.map(({ path }) => path);
  if (subject.storedAs !== "instructions" && subject.storedAs !== "rule") {
    const twins = namesakeOf(subject, scene.subjects)?.copies.map(({ path }) => path) ?? [];
    return [...new Set([...paths, ...twins].map((path) => shown(scene, path)))];
  }
  return proseSources(subject, scene);
}

interface ProseFile {
  readonly text: string;
  readonly lines: Prompt;
  readonly imports: readonly string[];
}

/** Each text is looked for in every file, so a scene reads each file once. */
const proseFiles = new WeakMap<Scene, Map<string, ProseFile>>();

function proseAt(scene: Scene, path: string): ProseFile {
  const files = proseFiles.get(scene) ?? new Map<string, ProseFile>();
  const read = (): ProseFile => {
    const text = documentAt(path)?.body.trim() ?? "";
    return { text, lines: new Prompt(text), imports: importsOf(path, scene.machine.home) };
  };
  const file = files.get(path) ?? read();
  proseFiles.set(scene, files.set(path, file));
  return file;
}

function proseSources(subject: Subject, scene: Scene): string[] {
  const { harness } = subject;
  const { reads = [], imports, no_imports_in: verbatim = [], mode } = harness.context ?? {};
  const textOf = (path: string): string => proseAt(scene, path).text;
  const body = ownCopies(subject)[0]?.document.body ?? "";
  const holdsIt = (path: string): boolean => (proseAt(scene, path).lines.arrival(body)?.copies ?? 0) > 0;
  const inFolders = scene.folders.flatMap((folder) =>
    [...(readsShared(scene, harness, folder) ? [INSTRUCTIONS_FILE] : []), ...reads].map((file) => join(folder, file)),
  );
  const others = subjectsFor(scene, harness)
    .filter(({ storedAs, scope }) => storedAs === "rule" || (storedAs === "instructions" && scope === "global"))
    .flatMap(({ copies }) => copies.map(({ path }) => path));
  const sources = new Map<string, string>();
  for (const path of [...inFolders, ...others]) {
    const expands = imports && !verbatim.includes(basename(path));
    const imported = expands && !holdsIt(path) ? proseAt(scene, path).imports.find(holdsIt) : undefined;
    if (imported === undefined && !holdsIt(path)) continue;
    // A harness that reads several files by itself sends those of a project once where they say just the same.
    const whole = imported !== undefined && /^@\S+$/.test(textOf(path)) ? imported : path;
    const same = mode === "native" ? `${inFolders.includes(whole)}\n${textOf(whole)}` : liveDisk.realPath(path);
    if (!sources.has(same)) sources.set(same, `${imported === undefined ? "" : "the import in "}${shown(scene, path)}`);
  }
  return [...sources.values()];
}

/** Where the user's own file now brings the instructions, `apply` takes back what it had added for that. */
export function wayToOne({ harness: { context }, storedAs }: Subject, { project }: Scene): string {
  const shims = storedAs === "instructions" ? [context?.setting?.path, context?.import_in, context?.file] : [];
  const isNeedless = project?.plan?.drift.some(
    ({ state, place, items }) =>
      state === "orphaned" && shims.includes(place) && items.includes(`instructions/${INSTRUCTIONS_FILE}`),
  );
  return isNeedless ? "run `tackroom apply`, which takes back its own part." : "keep one of them.";
}

function repetition(subject: Subject, { reason }: Sighting, scene: Scene): Pick<Sighting, "reason" | "fix"> {
  const sources = sourcesOf(subject, scene);
  const drift = driftFault(scene, subject);
  if (sources.length < 2)
    return { reason, fix: drift?.fix ?? `look for a second entry in ${sources[0] ?? "its settings"}.` };
  return {
    reason: `${reason.replace(/\.$/, "")}: from ${sources.join(", and from ")}.`,
    fix: wayToOne(subject, scene),
  };
}
