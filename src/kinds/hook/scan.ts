import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isObject, valueAt } from "../../formats/editor.ts";
import type { Surface } from "../../harness/surfaces.ts";
import { HOOK_EVENTS } from "../../model/vocabulary.ts";
import { groupBy } from "../../system/collections.ts";
import { digest } from "../../system/hash.ts";
import type { NativeEntry } from "../shared/found.ts";
import type { Scanner } from "../shared/scanner.ts";
import { commandOf, handlersIn } from "./read.ts";

/** Hooks have no names of their own, so one is made from the script or program, the event and the command. */
export function hookName(event: string, command: string): string {
  const script = /[\w.-]+(?=\.(sh|bash|py|[cm]?[jt]s|rb|ps1)\b)/.exec(command)?.[0];
  // The first word of a shell line says little where it is the shell's own.
  const program = /^(?!(?:if|for|while|case|test|cd|echo|cat|jq|(?:ba)?sh)\s)[\w./-]+(?=\s|$)/.exec(command)?.[0];
  const word = (script ?? basename(program ?? event.replace(/\B[A-Z]/g, "-$&")))
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-");
  return `${word.replace(/^-|-$/g, "").slice(0, 30) || "hook"}-${digest(`${event} ${command}`).slice(0, 4)}`;
}

export function scanHooks(surface: Surface, scanner: Scanner): NativeEntry[] {
  const { dialect, any_key: anyKey, event_aliases: aliases = {} } = surface.harness.hooks ?? {};
  return scanner.documents(surface).flatMap(({ place, document }) => {
    const sets = anyKey && isObject(document) ? Object.keys(document).map((name) => [name]) : [surface.key];
    return sets.flatMap((set) => {
      const all = handlersIn(valueAt(document, set));
      const alike = groupBy(all, ({ handler }) => commandOf(handler));
      return all.map(({ written, group, groupIndex, matcher, handler }): NativeEntry => {
        const event = HOOK_EVENTS.find(
          (each) => each === written || dialect?.events[each]?.name === written || aliases[written] === each,
        );
        // One program may serve several hooks, which then differ in their arguments or their condition.
        const more = ["args", "if"].flatMap((key) => valueAt(handler, [key]) ?? []);
        const name = hookName(event ?? written, [commandOf(handler) ?? JSON.stringify(handler), ...more].join(" "));
        const same = (alike.get(commandOf(handler)) ?? []).filter(
          (other) => other.written === written && isDeepStrictEqual(other.handler, handler),
        );
        return {
          name,
          place,
          at: [...set, written],
          index: groupIndex,
          value: group,
          hook: { event, matcher, handler, matchers: same.map((each) => each.matcher) },
        };
      });
    });
  });
}
