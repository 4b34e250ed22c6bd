// rulesync's servers, hooks and permissions. Each file has a shared table, and may have one more for each target.

import { isObject, type JsonObject } from "../../formats/editor.ts";
import { DECISIONS } from "../../hooks/protocol.ts";
import { adoptHook } from "../../kinds/hook/adopt.ts";
import { commandOf, handlersIn } from "../../kinds/hook/read.ts";
import { hookName } from "../../kinds/hook/scan.ts";
import { ruleFault } from "../../kinds/permission/item.ts";
import { NotAdoptable } from "../../kinds/shared/native-copy.ts";
import type { Place } from "../../model/paths.ts";
import { HOOK_EVENTS } from "../../model/vocabulary.ts";
import type { ForeignItem } from "./foreign.ts";
import { type Reader, tableOf, without } from "./reader.ts";

interface Block {
  readonly place: Place;
  /** Undefined for the shared table. */
  readonly target: string | undefined;
  readonly table: JsonObject;
  /** All that the file has for that target. */
  readonly section: JsonObject;
  /** The harnesses that get one of its keys. A target's own key replaces the shared one. */
  reach(key?: string): string[] | undefined;
}

function blocksOf(reader: Reader, names: readonly string[], key: string): Block[] {
  const place = names.map((name) => `.rulesync/${name}`).find((each) => reader.has(each));
  if (place === undefined) return [];
  return reader.attempt(place, (): Block[] => {
    const document = reader.document(place);
    const own = Object.entries(without(document, [key])).flatMap(([target, section]): Block[] =>
      isObject(section)
        ? [{ place, target, section, table: tableOf(section[key]), reach: () => reader.reach(target) }]
        : [],
    );
    const reach = (name?: string): string[] | undefined => {
      const replacing = own.filter(({ table }) => (name === undefined ? Object.keys(table).length > 0 : name in table));
      const taken = replacing.flatMap((block) => block.reach() ?? []);
      return taken.length > 0 ? [...reader.site.known.keys()].filter((each) => !taken.includes(each)) : undefined;
    };
    return [{ place, target: undefined, section: {}, table: tableOf(document[key]), reach }, ...own];
  });
}

export function readServers(reader: Reader): ForeignItem[] {
  return blocksOf(reader, ["mcp.jsonc", "mcp.json", ".mcp.json"], "mcpServers").flatMap(({ place, table, reach }) =>
    Object.entries(table).flatMap(([name, entry]) => {
      if (!isObject(entry)) return [];
      const [listed, rest] = [reader.reach(entry.targets), reach(name)];
      const harnesses = listed?.filter((key) => rest?.includes(key) ?? true) ?? rest;
      return reader.server(name, without(entry, ["targets"]), place, harnesses);
    }),
  );
}

export function readHooks(reader: Reader): ForeignItem[] {
  return blocksOf(reader, ["hooks.jsonc", "hooks.json"], "hooks").flatMap(({ place, target, table, reach }) =>
    handlersIn(table).flatMap(({ written, matcher, handler }) => {
      const spelled = written === "beforeSubmitPrompt" ? "userpromptsubmit" : written.toLowerCase();
      const event = HOOK_EVENTS.find((each) => each.toLowerCase() === spelled);
      const name = hookName(event ?? written, [commandOf(handler), matcher].join(" "));
      const read = (): ForeignItem => {
        const harnesses = reach(written);
        if (target !== undefined && !harnesses?.some((key) => reader.site.known.get(key)?.hooks?.portable))
          throw new NotAdoptable(`its script is written for ${target}'s own payloads, and not the portable ones.`);
        // As in rulesync, a relative path starts at the project, wherever the agent has moved to.
        const command = commandOf(handler)?.replace(/^(\.\/|(?=\.))/, () => '"$CLAUDE_PROJECT_DIR"/');
        const isShell = command !== undefined && tableOf(handler).args === undefined;
        const hook = { event, matcher, handler: isShell ? { ...tableOf(handler), command } : handler };
        const { table = {} } = adoptHook(reader.asFound("hook", name, place, { at: [written], hook }), reader.site);
        return { kind: "hook", name, place, harnesses, table, entry: tableOf(handler) };
      };
      return reader.attempt(place, read, `hook/${name}`);
    }),
  );
}

const TOOLS = ["Bash", "Read", "Edit", "Write", "WebFetch", "WebSearch", "Grep", "Glob", "NotebookEdit", "Agent"];

export function readPermissions(reader: Reader, targets: readonly string[] | undefined): ForeignItem[] {
  const [shared, ...own] = blocksOf(reader, ["permissions.jsonc", "permissions.json"], "permission");
  if (!shared) return [];
  const { place } = shared;
  for (const { target } of own) reader.leave(place, `its settings for ${target} alone have no counterpart.`);
  const table: Record<string, string[]> = {};
  for (const [category, patterns] of Object.entries(shared.table)) {
    const tool = TOOLS.find((each) => each.toLowerCase() === category) ?? category;
    for (const [pattern, action] of Object.entries(tableOf(patterns))) {
      const rule = pattern === "*" ? tool : `${tool}(${pattern})`;
      const decision = DECISIONS.find((each) => each === action);
      const fault = decision ? ruleFault(rule, decision, "project") : "is neither allowed, asked for nor denied";
      // Without one of its limits, the rest would allow more than it did.
      if (!decision || fault) return reader.leave(place, `the rule ${rule} ${fault}.`);
      table[decision] = [...(table[decision] ?? []), rule];
    }
  }
  if (Object.keys(table).length === 0) return [];
  // The rules are in Claude Code's syntax. Elsewhere, "ask for all but these" could turn into a denial of every call.
  const all = reader.reach(targets && [...targets]) ?? [...reader.site.known.keys()];
  const harnesses = all.filter(
    (key) => reader.site.known.get(key)?.permissions?.style === "portable" && (shared.reach()?.includes(key) ?? true),
  );
  if (harnesses.length === 0) return reader.leave(place, "its targets keep these rules in their own syntax.");
  const remark =
    "the other harnesses keep the rules that rulesync wrote for them. Add them to its harnesses to share these.";
  const remarks = harnesses.length < all.length ? [remark] : [];
  return [{ kind: "permission", name: "rulesync", place, harnesses, table, remarks }];
}
