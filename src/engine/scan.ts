import { basename, join } from "node:path";
import { pathOf, type Scope } from "../config/scope.ts";
import { FormatError, isObject, type Json, type KeyPath, valueAt } from "../formats/editor.ts";
import { extract } from "../formats/template.ts";
import { decode } from "../formats/text.ts";
import { editorFor, lenient } from "../harness/editors.ts";
import type { Harness } from "../harness/schema.ts";
import { type Surface, type Syntax, surfacesOf, toSurface } from "../harness/surfaces.ts";
import { errorCode, located } from "../model/errors.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { KINDS, type Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import { HOOK_EVENTS, type HookEvent } from "../model/vocabulary.ts";
import { isAside } from "../sources/item-files.ts";
import { type Disk, readBytes } from "../system/disk.ts";
import { digest } from "../system/hash.ts";
import { isInside } from "../system/machine.ts";
import { isMember } from "./entry-editor.ts";
import { factsOf } from "./facts.ts";
import { pathResolver } from "./path-resolver.ts";
import type { Ledger } from "./records.ts";

export const DISABLED = ".disabled";

/** Something that a harness holds, and that tackroom did not write. */
export interface Found {
  readonly kind: Kind;
  readonly name: string;
  readonly place: string;
  /** Of the harness whose form it is in. */
  readonly surface: Surface;
  readonly readers: readonly string[];
  readonly disabled: boolean;
  /** For an entry in a structured file: where it stands, and for a list's member its index. */
  readonly at?: KeyPath;
  readonly index?: number;
  readonly value?: Json;
  /** For a hook: one handler of the entry, which may be a group of several. */
  readonly hook?: {
    readonly event: HookEvent | undefined;
    readonly matcher: string | undefined;
    readonly handler: Json;
  };
}

type NativeEntry = Omit<Found, "kind" | "surface" | "readers" | "disabled"> & { readonly disabled?: boolean };

export interface ScanResult {
  readonly found: readonly Found[];
  /** Files that could not be read. */
  readonly notices: readonly Notice[];
}

/** A harness's config as a value, read as leniently as its syntax allows; undefined where there is none. */
export function readDocument(disk: Disk, path: string, syntax: Syntax): Json | undefined {
  const bytes = readBytes(disk, path);
  return bytes && editorFor(lenient(syntax)).parse(decode(bytes).text);
}

/** What these harnesses hold in a scope beside what `ledger` records. */
export function scan(
  scope: Scope,
  disk: Disk,
  harnesses: readonly Harness[],
  ledger: Ledger,
  kinds: readonly Kind[] = KINDS,
): ScanResult {
  const resolver = pathResolver(scope, disk);
  const records = Object.values(ledger);
  const notices = new Map<string, Notice>();
  const found = new Map<string, Found>();
  const isOurs = ({ place, at, value }: NativeEntry): boolean => {
    if (at === undefined) return records.some(({ owned }) => Object.hasOwn(owned, resolver.own(place).place));
    const entries = records.flatMap(({ shared }) => shared[resolver.through(place).place]?.entries ?? []);
    return entries.some(
      (entry) =>
        entry.at.join("\n") === at.join("\n") && (entry.member === undefined || isMember(value ?? null, entry.member)),
    );
  };
  const scanner = new Scanner(scope, disk, (place, line, cause) =>
    notices.set(place, { level: "warning", message: located(place, line, cause) }),
  );
  for (const kind of kinds) {
    const surfaces = harnesses.flatMap((harness) => readSurfaces(scope, harness, kind));
    // The owner of a location comes first, since what is there is in its form.
    for (const surface of surfaces.toSorted((a, b) => Number(b.use === "own") - Number(a.use === "own"))) {
      for (const entry of scanner.at(surface).filter((each) => !isOurs(each))) {
        const key = JSON.stringify([kind, entry.place, entry.at, entry.index, entry.name]);
        const first = found.get(key) ?? { kind, surface, readers: [], disabled: false, ...entry };
        found.set(key, { ...first, readers: [...new Set([...first.readers, surface.harness.key])] });
      }
    }
  }
  return { found: [...found.values()], notices: [...notices.values()] };
}

function readSurfaces(scope: Scope, harness: Harness, kind: Kind): Surface[] {
  const { machine } = scope;
  if (kind === "instructions" && scope.kind === "project") {
    const { reads = [], file } = harness.context ?? {};
    return [...reads, ...(file ? [file] : [])].map((path) => toSurface(harness, kind, { path }, machine));
  }
  if (kind === "hook" && (harness.hooks?.carrier || !harness.hooks?.dialect)) return [];
  const layers = scope.kind === "global" ? (["global"] as const) : (["committed", "local"] as const);
  const surfaces = layers.flatMap((layer) => surfacesOf(harness, kind, layer, machine));
  return surfaces.flatMap((surface) =>
    [surface.path, ...surface.instead, ...surface.hides].map((path) => ({ ...surface, path })),
  );
}

class Scanner {
  readonly #scope: Scope;
  readonly #disk: Disk;
  readonly #complain: (place: string, line: number | undefined, cause: string) => void;

  constructor(scope: Scope, disk: Disk, complain: (place: string, line: number | undefined, cause: string) => void) {
    this.#scope = scope;
    this.#disk = disk;
    this.#complain = complain;
  }

  at(surface: Surface): NativeEntry[] {
    const { kind, shape, path } = surface;
    if (kind === "instructions") return this.#instructions(surface);
    if (shape === "subdir") return this.#folders(surface);
    if (shape === "file-dir") return this.#files(surface, path, "");
    const folder = path.slice(0, path.lastIndexOf("/"));
    const files =
      shape === "structured"
        ? [path]
        : this.#list(folder).flatMap((name) => (name.endsWith(".json") ? [`${folder}/${name}`] : []));
    return files.flatMap((place) => this.#entries(surface, place));
  }

  /** Undefined where a link leads out of the project, as nothing is read there. */
  #real(place: string): string | undefined {
    const real = this.#disk.realPath(pathOf(this.#scope, place));
    return this.#scope.kind === "global" || isInside(this.#scope.root, real) ? real : undefined;
  }

  #list(place: string): string[] {
    const real = this.#real(place);
    return real === undefined
      ? []
      : this.#disk
          .list(real)
          .map(({ name }) => name)
          .filter((name) => !name.startsWith("."));
  }

  #instructions({ path }: Surface): NativeEntry[] {
    const facts = factsOf(this.#scope, this.#disk);
    const source = this.#scope.kind === "global" ? join(this.#scope.base, INSTRUCTIONS_FILE) : INSTRUCTIONS_FILE;
    const text = facts.usersText(path).replace(/^@(\.\.?\/)?AGENTS\.md\s*$/m, "");
    return text.trim() === "" || facts.sameFile(path, source) ? [] : [{ name: path, place: path }];
  }

  #folders({ path, marker }: Surface): NativeEntry[] {
    return this.#list(path).flatMap((name) => {
      const has = (file: string): boolean =>
        this.#disk.kind(join(this.#disk.realPath(pathOf(this.#scope, `${path}/${name}`)), file)) !== undefined;
      return has(marker) || has(marker + DISABLED) ? [{ name, place: `${path}/${name}`, disabled: !has(marker) }] : [];
    });
  }

  #files(surface: Surface, folder: string, namespace: string): NativeEntry[] {
    return this.#list(folder).flatMap((entry) => {
      const place = `${folder}/${entry}`;
      if (namespace === "" && this.#disk.kind(pathOf(this.#scope, place)) === "folder")
        return this.#files(surface, place, `${entry}/`);
      const disabled = entry.endsWith(DISABLED);
      const file = disabled ? entry.slice(0, -DISABLED.length) : entry;
      const ext = [surface.ext, ...(surface.kind === "agent" && surface.ext.endsWith(".md") ? [".md"] : [])].find(
        (each) => file.endsWith(each),
      );
      return ext === undefined || isAside(file, surface.kind)
        ? []
        : [{ name: namespace + file.slice(0, -ext.length), place, disabled }];
    });
  }

  #entries(surface: Surface, place: string): NativeEntry[] {
    let document: Json | undefined;
    try {
      const real = this.#real(place);
      document = real === undefined ? undefined : readDocument(this.#disk, real, surface.syntax);
    } catch (error) {
      if (!(error instanceof FormatError) && errorCode(error) === undefined) throw error;
      this.#complain(place, (error as FormatError).line, (error as Error).message);
    }
    if (surface.kind === "hook") return hooksIn(surface, place, document);
    const table = valueAt(document, surface.key);
    if (Array.isArray(table)) return rowsIn(surface, place, table);
    const toggle = surface.kind === "plugin" ? (surface.harness.plugins?.switch ?? []) : undefined;
    return Object.entries(isObject(table) ? table : {}).map(([name, value]) => {
      return {
        name,
        place,
        at: [...surface.key, name],
        value,
        disabled: toggle !== undefined && valueAt(value, toggle) === false,
      };
    });
  }
}

/** The rows that have the shape which tackroom would give this kind. */
function rowsIn({ kind, harness, key }: Surface, place: string, rows: readonly Json[]): NativeEntry[] {
  const template = kind === "agent" ? harness.agents?.fields : Object.values(harness.mcp?.entries ?? {})[0];
  return rows.flatMap((value, index) => {
    const { name } = extract(template ?? {}, value);
    return typeof name === "string" ? [{ name, place, at: key, index, value }] : [];
  });
}

function hooksIn({ harness, key }: Surface, place: string, document: Json | undefined): NativeEntry[] {
  const { dialect, any_key: anyKey } = harness.hooks ?? {};
  const sets = anyKey && isObject(document) ? Object.keys(document).map((name) => [name]) : [key];
  return sets.flatMap((set) => {
    const events = valueAt(document, set);
    return Object.entries(isObject(events) ? events : {}).flatMap(([native, list]) => {
      const event = HOOK_EVENTS.find((each) => each === native || dialect?.events[each]?.name === native);
      return (Array.isArray(list) ? list : []).flatMap((value, index) => {
        const [handlers, matcher] = [valueAt(value, ["hooks"]), valueAt(value, ["matcher"])];
        return (Array.isArray(handlers) ? handlers : [value]).map((handler) => {
          const hook = { event, matcher: typeof matcher === "string" ? matcher : undefined, handler };
          return {
            name: hookName(event ?? native, commandOf(handler) ?? JSON.stringify(handler)),
            place,
            at: [...set, native],
            index,
            value,
            hook,
          };
        });
      });
    });
  });
}

export function commandOf(handler: Json): string | undefined {
  const command = valueAt(handler, ["command"]) ?? valueAt(handler, ["bash"]);
  return typeof command === "string" ? command : undefined;
}

/** Hooks have no names of their own, so one is made from the script or program, the event and the command. */
function hookName(event: string, command: string): string {
  const script = /[\w.-]+(?=\.(sh|bash|py|[cm]?[jt]s|rb|ps1)\b)/.exec(command)?.[0];
  // The first word of a shell line says little where it is the shell's own.
  const program = /^(?!(?:if|for|while|case|test|cd|echo|cat|jq|(?:ba)?sh)\s)[\w./-]+(?=\s|$)/.exec(command)?.[0];
  const word = (script ?? basename(program ?? event.replace(/\B[A-Z]/g, "-$&")))
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-");
  return `${word.replace(/^-|-$/g, "").slice(0, 30) || "hook"}-${digest(`${event} ${command}`).slice(0, 4)}`;
}
