import type { Config } from "../config/config.ts";
import type { Scope } from "../config/scope.ts";
import type { Harnesses } from "../harness/load.ts";
import type { Item } from "../kinds/index.ts";
import { errorCode, messageOf, TackroomError } from "../model/errors.ts";
import type { Notice } from "../model/notice.ts";
import type { Disk } from "../system/disk.ts";
import type { Fetcher } from "./fetcher.ts";

/** The commit at which a git source is held, and what it was resolved from. */
export interface Pin {
  readonly git: string;
  readonly rev?: string;
  readonly commit: string;
}
export type Pins = Readonly<Record<string, Pin>>;

/** A provider is called once for tackroom.toml, and once more for the personal layer. */
export interface ProviderContext {
  readonly scope: Scope;
  readonly disk: Disk;
  readonly harnesses: Harnesses;
  readonly config: Config;
  /** The shared config, then the personal one. */
  readonly configs: readonly Config[];
  /** What the lock holds; for the personal layer, its own pins too. */
  readonly pins: Pins;
  /** Whether to move this source, or its pin with this key, to the newest commit. */
  refreshes(source: string, key?: string): boolean;
  /** Refuse to resolve what the lock does not pin. */
  readonly frozen: boolean;
  /** Whether the user allows reading this folder outside the project. */
  mayRead(folder: string): boolean;
  /** Without one, a git source is read only from the cache. */
  readonly fetcher: Fetcher | undefined;
}

export interface Provided {
  readonly items: Item[];
  /** An error about an item means that it could not be read, so its installed output stays as it is. */
  readonly notices: Notice[];
  readonly pins?: Pins;
}

export type Provider = (context: ProviderContext) => Provided | Promise<Provided>;

/** Adds what `read` yields; one bad item is reported, and the rest go on. */
export function collect(provided: Provided, id: string, read: () => Item | readonly Item[]): void {
  try {
    provided.items.push(...[read()].flat());
  } catch (error) {
    if (!(error instanceof TackroomError) && errorCode(error) === undefined) throw error;
    provided.notices.push({ level: "error", item: id, message: messageOf(error) });
  }
}
