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
  readonly mustBeWhole?: boolean;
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
  // Some harnesses expand `$NAME` before the shell sees its quotes, so the two are kept apart.
  const quoted = process.platform === "win32" ? `"${first}"` : shQuoted(first).replaceAll("$", "$$''");
  const file = context.packed ? `"${context.packed.root}${first.slice(PACKED_ROOT.length)}"` : quoted;
  // A file that was cut short would run, do nothing, and exit with 0.
  return `node ${start.mustBeWhole ? '-e "void require(process.argv[1]).main()" ' : ""}${file} ${words}`;
}

/** What a command does where Node or the runtime fails: it prints `stdout` and exits with 0, or else `stderr`. */
export type Fallback = { readonly stdout: string } | { readonly stderr: string; readonly exit: number };

/**
 * The same text is read by sh, cmd and PowerShell, whose older version has no `||`. To sh, `\'` is one more word and `#`
 * ends the line. To PowerShell, all up to the next `'` is one more word, and its own part follows. Neither text may hold
 * a `'`. `lastWords` end the command, as they do one without a fallback.
 */
export function withFallback(command: string, fallback: Fallback, lastWords: string): string {
  const [posix, powershell] =
    "stdout" in fallback
      ? [`echo ${JSON.stringify(fallback.stdout)}`, `'${fallback.stdout}'; exit 0`]
      : [
          `echo "${fallback.stderr}" >&2 && exit ${fallback.exit}`,
          `[Console]::Error.WriteLine('${fallback.stderr}'); exit ${fallback.exit}`,
        ];
  return `${command} \\' && exit 0 || ${posix} #'; if (-not $?) { ${powershell} } # ${lastWords}`;
}
