import { posix } from "node:path";
import type { Scope } from "../config/scope.ts";
import type { Harness } from "../harness/schema.ts";
import { type Item, kindModule, render } from "../kinds/index.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import type { Layer } from "../model/vocabulary.ts";
import { type Delivery, type Installed, type Output, type Rendered, textFile } from "../render/context.ts";
import { factsOf } from "../render/facts.ts";
import { installedBy } from "../render/installed.ts";
import { runtimePlace } from "../render/runtime.ts";
import { compare } from "../system/hash.ts";
import { addressKey } from "./entry-editor.ts";
import { ignoredAmong } from "./git-ignored.ts";
import type { Setup } from "./setup.ts";

/** Every layer rendered. The committed one depends on nothing personal. */
export function renderSetup(setup: Setup): Rendered {
  const { scope, known, configs, selected, extra } = setup;
  const facts = factsOf(scope, setup.disk);
  const layer = (name: Layer, harnesses: readonly Harness[], items: readonly Item[], installed?: Installed): Rendered =>
    render(
      {
        scope,
        known,
        facts,
        installed,
        layer: name,
        selected: harnesses,
        configs: name === "local" ? configs.toReversed() : configs.slice(0, 1),
      },
      items,
    );
  if (scope.kind === "global") return withRuntimeIgnored(scope, layer("global", selected, setup.items));
  const isPersonal = personalTest(setup);

  const shared = setup.items.filter((item) => !isPersonal(item));
  const everyone = [...selected, ...extra];
  const committed = layer("committed", selected, shared);
  const extraKeys = extra.map(({ key }) => key);
  const forExtra = (item: Item): Item => ({
    ...item,
    harnesses: extraKeys.filter((key) => item.harnesses?.includes(key) ?? true),
  });
  // What needs a runtime is rendered for a personal harness as a personal item, with a runtime of its own.
  const needsRuntime = ({ kind }: Item): boolean => kindModule(kind).needsRuntime;
  const borrowed = extra.length > 0 ? shared.filter(needsRuntime).map(forExtra) : [];
  const personal = [...setup.items.filter(isPersonal), ...borrowed];
  const local = layer("local", everyone, personal, personal.length > 0 ? installedBy(committed) : undefined);
  const parts = [committed, withoutLeaksOf(local, borrowed, extraKeys)];
  if (extra.length > 0)
    parts.push(
      beyond(
        committed,
        layer(
          "committed",
          everyone,
          shared.filter((item) => !needsRuntime(item)),
        ),
        extraKeys,
      ),
    );
  const ignored = new Set(shared.filter((item) => item.ignored).map(idOf));
  const outputs = parts
    .flatMap((part) => part.outputs)
    .map(
      (output): Output =>
        output.kind !== "entry" && ignored.has(output.items[0] ?? "") ? { ...output, layer: "local" } : output,
    );
  return withoutUnreadBlocks({
    outputs: [...outputs, ...selfIgnoring(outputs)],
    deliveries: parts.flatMap((part) => part.deliveries),
    notices: parts.flatMap((part) => part.notices),
  });
}

/** An item that git ignores is installed as a personal one. A rule may still have its block in an AGENTS.md that git ignores too. */
function personalTest({ scope, items }: Setup): (item: Item) => boolean {
  const mayBeBlock = (item: Item): boolean => Boolean(item.ignored) && kindModule(item.kind).knownBy === "text";
  const isPrivate = items.some(mayBeBlock) && ignoredAmong(scope, [INSTRUCTIONS_FILE], "none").size > 0;
  return (item) => Boolean(item.personal) || (Boolean(item.ignored) && !(isPrivate && mayBeBlock(item)));
}

/** The global runtime lies beside the set-up, which may be kept in git, but it is each machine's own. */
function withRuntimeIgnored(scope: Scope, rendered: Rendered): Rendered {
  const folder = runtimePlace({ scope, layer: "global" });
  const items = new Set(rendered.outputs.flatMap(({ place, items }) => (place.startsWith(`${folder}/`) ? items : [])));
  if (items.size === 0) return rendered;
  const place = `${folder}/.gitignore`;
  const ignore: Output = { ...textFile("*\n"), place, layer: "global", items: [...items].sort(compare), harnesses: [] };
  return { ...rendered, outputs: [...rendered.outputs, ignore] };
}

/** A block in AGENTS.md does not reach a harness that the instructions do not reach. */
function withoutUnreadBlocks({ outputs, deliveries, notices }: Rendered): Rendered {
  const unread = deliveries.filter(
    ({ item, state }) => item === `instructions/${INSTRUCTIONS_FILE}` && state === "unsupported",
  );
  const reason = `it does not read ${INSTRUCTIONS_FILE}`;
  const checked = deliveries.map((delivery): Delivery => {
    const { item, harness, places } = delivery;
    if (places[0] !== INSTRUCTIONS_FILE || !unread.some((each) => each.harness === harness)) return delivery;
    notices.push({ level: "warning", item, harnesses: [harness], message: `not installed: ${reason}.` });
    return { item, harness, state: "unsupported", places: [], reason };
  });
  return { outputs, deliveries: checked, notices };
}

function withoutLeaksOf(local: Rendered, borrowed: readonly Item[], extra: readonly string[]): Rendered {
  const ids = new Set(borrowed.map(idOf));
  return {
    ...local,
    notices: local.notices.filter(
      ({ item = "", harnesses = [] }) => !ids.has(item) || harnesses.some((key) => extra.includes(key)),
    ),
  };
}

/** What personal harnesses need beyond the committed output: whole files can be kept local, entries in shared files cannot. */
function beyond(committed: Rendered, all: Rendered, extra: readonly string[]): Rendered {
  const keyOf = (output: Output): string => output.place + (output.kind === "entry" ? addressKey(output) : "");
  const there = new Set(committed.outputs.map(keyOf));
  const needed = all.outputs.filter(
    (output) => !there.has(keyOf(output)) && output.harnesses.some((key) => extra.includes(key)),
  );
  const stuck = needed.filter((output) => output.kind === "entry" && output.layer !== "local");
  const isStuck = (item: string, harness: string): boolean =>
    stuck.some((each) => each.items.includes(item) && each.harnesses.includes(harness));
  const reason = "only the personal layer selects it, and it has no uncommitted place for this";
  const personal = all.deliveries.filter(({ harness }) => extra.includes(harness));
  const deliveries = personal.map(
    (each): Delivery =>
      isStuck(each.item, each.harness)
        ? { item: each.item, harness: each.harness, state: "unsupported", places: [], reason }
        : each,
  );
  return {
    outputs: needed.filter((output) => !stuck.includes(output)).map((output) => ({ ...output, layer: "local" })),
    deliveries,
    notices: [
      ...all.notices.filter(({ harnesses = [] }) => harnesses.some((key) => extra.includes(key))),
      ...personal
        .filter(({ item, harness }) => isStuck(item, harness))
        .map(
          ({ item, harness }) =>
            ({ level: "warning", item, harnesses: [harness], message: `not installed: ${reason}.` }) as const,
        ),
    ],
  };
}

/** A patch holds this machine's paths, so it must stay out of git even if the project becomes a repository only later. */
function selfIgnoring(outputs: readonly Output[]): Output[] {
  const patches = outputs.filter(
    (output) => output.layer === "local" && output.kind === "entry" && output.format.syntax === "yaml-list",
  );
  return patches.map(({ place, items }) => ({
    kind: "entry",
    place: posix.join(posix.dirname(place), ".gitignore"),
    format: { syntax: "ignore", rejectsBom: false, seed: undefined },
    at: ["local"],
    value: `/.gitignore\n/${posix.basename(place)}`,
    layer: "local",
    items,
    harnesses: [],
  }));
}
