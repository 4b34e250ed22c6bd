import { join } from "node:path";
import { ITEMS_FOLDER, PERSONAL_FOLDER, pathOf, placeOf } from "../config/scope.ts";
import { conform } from "../harness/names.ts";
import { digest } from "../system/hash.ts";
import { shQuoted } from "../system/shell.ts";
import type { RenderContext } from "./context.ts";

type RuntimeLocation = Pick<RenderContext, "scope" | "layer" | "packed">;

/** Stands for a packed plugin's folder in a server's arguments, where its own variable would be respelled as a user's is. */
export const PACKED_ROOT = "<plugin>";

/** Where generated code and its data go, so that a teammate needs Node but not tackroom. */
export function runtimePlace({ scope, layer, packed }: RuntimeLocation): string {
  if (packed) return "runtime";
  if (layer === "global") return placeOf(scope, join(scope.items, "runtime"));
  return `${layer === "local" ? PERSONAL_FOLDER : ITEMS_FOLDER}/runtime`;
}

export function pluginFolder(plugin: string): string {
  return `plugins/${safeName(plugin)}`;
}

export function pluginPlace(context: RenderContext, plugin: string): string {
  const place = `${runtimePlace(context)}/${pluginFolder(plugin)}`;
  // A skill's paths start at its own folder, which is two below the plugin's.
  if (context.packed) return `${context.packed.rootInText ?? "../.."}/${place}`;
  return context.layer === "global" ? pathOf(context.scope, place) : place;
}

/** A form of a name that needs no quoting in any shell, and that no other name shares. */
export function safeName(name: string): string {
  const joined = name.replace("/", "__");
  const safe = conform(joined, { rule: "word" });
  return safe === joined ? safe : `${safe ?? "item"}-${digest(name).slice(0, 6)}`;
}

export function dataFile(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export interface Start {
  /** The runtime file to run. */
  readonly program: string;
  /** The runtime file that marks the right project, as another one may be nested in it. */
  readonly landmark: string;
  /** The harness's own variable for the project's folder. */
  readonly projectVariable?: string | undefined;
  readonly exitWhenLost: number;
}

/**
 * Node's arguments for running a runtime file. In a project they are the same on every machine: a one-liner walks up from
 * where the harness starts it. It holds no `$`, `%`, `!` or double quote, so sh, cmd, PowerShell and the harnesses' own
 * variable expansion all leave it alone.
 */
export function nodeArguments(
  context: RuntimeLocation,
  { program, landmark, projectVariable, exitWhenLost }: Start,
): string[] {
  const runtime = runtimePlace(context);
  if (context.packed) return [`${PACKED_ROOT}/${runtime}/${program}`];
  if (context.layer === "global") return [pathOf(context.scope, `${runtime}/${program}`)];
  const start = `${projectVariable ? `process.env.${projectVariable}||` : ""}process.cwd()`;
  const walk = `var f='${runtime}/${landmark}',s=${start},d=s;while(fs.existsSync(d+'/'+f)==false){if(d==path.dirname(d))throw 0;d=path.dirname(d)}`;
  const lost = `console.error('tackroom: found no '+f+' in or above '+(s||'a removed folder'));process.exit(${exitWhenLost})`;
  return ["-e", `try{${walk}}catch(e){${lost}}void require(d+'/${runtime}/${program}').main()`];
}

export function shellCommand(context: RuntimeLocation, start: Start, words: string): string {
  const [first = "", script] = nodeArguments(context, start);
  if (script !== undefined) return `node -e "${script}" ${words}`;
  if (context.packed) return `node "${context.packed.root}${first.slice(PACKED_ROOT.length)}" ${words}`;
  // Some harnesses expand `$NAME` before the shell sees its quotes, so the two are kept apart.
  const quoted = process.platform === "win32" ? `"${first}"` : shQuoted(first).replaceAll("$", "$$''");
  return `node ${quoted} ${words}`;
}
