// Which items a text names, by the names that they have at their source.

import { type Rename, withFieldNames, withNames } from "../../formats/field-references.ts";
import { type NameReference, nameReferencesIn, referenceTest } from "../../formats/text-references.ts";
import { conform } from "../../harness/names.ts";
import type { Hook } from "../../kinds/hook/item.ts";
import type { Item } from "../../kinds/index.ts";
import { idOf } from "../../model/item-id.ts";
import type { Kind } from "../../model/kinds.ts";
import type { Notice } from "../../model/notice.ts";
import { isMarkdown, nameKey } from "../../model/references.ts";

type Named = Parameters<Rename>[0];

const KINDS_MEANT: Record<NameReference["kind"], readonly Kind[]> = {
  call: ["skill", "command"],
  any: ["skill", "command", "agent"],
  skill: ["skill", "command"],
  command: ["command", "skill"],
  agent: ["agent"],
  mcp: ["mcp"],
};

/** Harnesses join a folder, a plugin and a name in different ways. */
const plain = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]+/g, "-");
const groupOf = ({ source, offered }: Item): string => `${source} ${offered?.plugin}`;

export class NameResolver {
  /** By kind, and by the plugin's name with the item's. */
  readonly #qualified = new Map<string, Item[]>();
  /** By plugin or source, kind and name. */
  readonly #bare = new Map<string, Item>();
  readonly #servers: Item[];

  constructor(items: readonly Item[]) {
    this.#servers = items.filter(({ kind, offered }) => kind === "mcp" && offered);
    for (const item of items) {
      const { kind, offered } = item;
      if (!offered) continue;
      // A harness takes the name in the frontmatter where there is one.
      const stated = "fields" in item && kind !== "command" ? item.fields.name : undefined;
      for (const name of new Set([offered.name, typeof stated === "string" ? stated : offered.name].map(plain))) {
        const bare = `${groupOf(item)} ${kind} ${name}`;
        if (!this.#bare.has(bare) || name === plain(offered.name)) this.#bare.set(bare, item);
        if (offered.plugin === undefined) continue;
        const key = `${kind} ${kind === "mcp" ? "plugin-" : ""}${plain(offered.plugin)}-${name}`;
        this.#qualified.set(key, [...(this.#qualified.get(key) ?? []), item]);
      }
    }
  }

  #find(asker: Item, { kind: meant, written }: Named): Item | undefined {
    const name = plain(written);
    const isQualified = written.includes(":") || meant === "mcp";
    for (const kind of KINDS_MEANT[meant]) {
      const all = (isQualified && this.#qualified.get(`${kind} ${name}`)) || [];
      const found =
        all.find(({ source }) => source === asker.source) ??
        all[0] ??
        this.#bare.get(`${groupOf(asker)} ${kind} ${name}`);
      if (found) return found;
    }
    return undefined;
  }

  /** What it names under another name than the installed one. `report` hears of what it names that is not installed. */
  resolve(item: Item, report: (notice: Notice) => void): Map<string, string> {
    const names = new Map<string, string>();
    if (!("fields" in item) || item.builtin || (!item.offered && this.#qualified.size === 0)) return names;
    const absent = new Set<string>();
    const look = (reference: Named, isReal: () => boolean = () => true): undefined => {
      const found = this.#find(item, reference);
      if (found && (found.name !== reference.written || /[^a-z0-9-]/.test(found.name)))
        names.set(nameKey(reference), idOf(found));
      const sibling = found ? undefined : siblingOf(item, reference);
      if (sibling !== undefined && isReal()) absent.add(sibling);
      return undefined;
    };
    const pages = item.kind === "skill" ? item.files.filter(({ path }) => isMarkdown(path)) : [];
    for (const text of [item.body, ...pages.map(({ bytes }) => bytes.toString())]) {
      const isReal = referenceTest(text);
      for (const reference of nameReferencesIn(text)) look(reference, () => isReal(reference));
    }
    withFieldNames(item.fields, (reference) => look(reference));
    for (const id of absent) {
      const message = `it names ${id}, which is not installed. \`tackroom add ${item.source} ${id}\` adds it.`;
      report({ level: "info", item: idOf(item), message });
    }
    return names;
  }

  /** A hook's matcher and condition in the installed names. Its script still sees a server's tools as the source names them. */
  renamed(hook: Hook & Item): Hook {
    const installed = ({ kind, name }: Item): string =>
      conform(name.replace("/", kind === "skill" ? "-" : "__"), { rule: "word" }) ?? name;
    const rename: Rename = (reference) => {
      const found = this.#find(hook, reference);
      return found && installed(found);
    };
    const plugin = hook.offered?.plugin;
    const servers = this.#servers.filter(
      (server) => groupOf(server) === groupOf(hook) && server.name !== server.offered?.name,
    );
    const prefixes = servers.map((server): [string, string] => {
      const written = nameReferencesIn(`${hook.matcher} ${hook.if}`).find(
        (each) => each.kind === "mcp" && this.#find(hook, each) === server,
      );
      const usual = plugin === undefined ? server.offered?.name : `plugin_${plugin}_${server.offered?.name}`;
      return [installed(server), written?.written ?? usual ?? ""];
    });
    // A pattern may cover all of a plugin's servers, as `mcp__plugin_kit_.*` does.
    const inPattern = (text: string): string =>
      withNames(text.replace(/(?<=\^)(?=[\w-]+:)|(?<=:[\w-]+)(?=\$)/g, " "), rename)
        .replace(/(?<=\^) | (?=\$)/g, "")
        .replaceAll(`mcp__plugin_${plugin}_`, servers.length > 0 ? `mcp__${hook.plugin ?? plugin}__` : "$&");
    return {
      ...hook,
      matcher: hook.matcher && inPattern(hook.matcher),
      if: hook.if && withNames(hook.if, rename),
      ...(prefixes.length > 0 && { servers: Object.fromEntries(prefixes) }),
    };
  }
}

/** The id under which the item's source offers what it names. */
function siblingOf({ offered }: Item, { kind: meant, written }: Named): string | undefined {
  if (!offered) return undefined;
  const { plugin, hasSibling } = offered;
  const name = plain(written).replace(
    new RegExp(`^${meant === "mcp" ? "plugin-" : ""}${plain(plugin ?? " ")}-`),
    (prefix) => (meant === "mcp" || written.includes(":") ? "" : prefix),
  );
  const kind = KINDS_MEANT[meant].find((each) => hasSibling(`${each}/${name}`));
  return kind && `${kind}/${plugin === undefined ? "" : `${plugin}/`}${name}`;
}
