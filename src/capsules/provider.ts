import type { Item } from "../kinds/index.ts";
import { errorCode, suggestion } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import { attempt } from "../sources/catalog/files.ts";
import { once } from "../sources/catalog/offers.ts";
import type { Pin, Provided, ProviderContext } from "../sources/provider.ts";
import { type FieldPath, invalid } from "../system/validate.ts";
import { isRegistry, pointerName, requireRegistry, wordFault } from "./registry.ts";
import { capsuleSources, itemSources, openRegistry, refuseInside, type SourcedRegistry, sourcesOf } from "./sources.ts";

interface Request {
  readonly at: FieldPath;
  readonly source: string;
  readonly capsules: readonly string[];
  readonly harnesses?: readonly string[] | undefined;
  readonly enabled?: boolean | undefined;
  readonly agent?: string;
  readonly description?: string | undefined;
}

/** The pointer to each registry of one config, and what its `[capsules]` and `[capsule-agents]` bring. */
export async function capsulesProvider(context: ProviderContext): Promise<Provided> {
  const { config, configs } = context;
  const sources = sourcesOf(configs.filter((each) => config.personal || !each.personal));
  const requests = requestsOf(context, [...sources.keys()]).filter(({ enabled }) => enabled !== false);
  const pins: Record<string, Pin> = {};
  const keepPins = (isKept: (key: string) => boolean): void => {
    for (const [key, pin] of Object.entries(context.pins)) if (isKept(key)) pins[key] ??= pin;
  };
  const openers = new Map(
    [...sources].map(([source, settings]) => [
      source,
      once(() => {
        keepPins((key) => key === source);
        const registry = openRegistry(source, settings, context);
        if (registry.pin) pins[source] = registry.pin;
        return registry;
      }),
    ]),
  );
  const open = (source: string): SourcedRegistry => (openers.get(source) as () => SourcedRegistry)();
  const { registries, unread } = declaredRegistries(context, open);
  if (registries.length + unread.length + requests.length === 0) return { items: [], notices: [], pins };

  const { agentOf, attachmentOf, capsuleId, pointerTo } = await import("./items.ts");
  const provided: Provided = { items: registries.map(pointerTo), notices: [], pins };
  const fail = (item: string, message: string): undefined =>
    void provided.notices.push({ level: "error", item, message });
  for (const { source, message } of unread) fail(`rule/${pointerName(source)}`, message);
  const brought: Item[] = [];
  for (const { source, capsules, harnesses, agent, description } of requests) {
    const attachments = capsules.flatMap((name) =>
      attempt(
        () => {
          const registry = requireRegistry(open(source), `source "${source}"`);
          refuseInside(registry.home, context.disk.realPath(context.scope.root));
          return [attachmentOf(registry, name, context)];
        },
        (message) => {
          keepPins((key) => key.startsWith(`${source}/${name}/`));
          for (const id of [capsuleId(name), ...(agent === undefined ? [] : [`agent/${agent}`])]) fail(id, message);
          return [];
        },
      ),
    );
    for (const attachment of attachments) {
      Object.assign(pins, attachment.pins);
      provided.notices.push(...attachment.notices);
      brought.push(...attachment.items.map((item) => ({ ...item, harnesses })));
    }
    if (agent === undefined || attachments.length < capsules.length) continue;
    attempt(
      () => void brought.push({ ...agentOf(agent, source, config.file, attachments, description), harnesses }),
      (message) => fail(`agent/${agent}`, message),
    );
  }
  provided.items.push(...merged(brought));
  return provided;
}

function requestsOf({ config, harnesses }: ProviderContext, sources: readonly string[]): Request[] {
  const { capsules = {}, "capsule-agents": agents = {} } = config.settings;
  const requests: Request[] = [
    ...Object.entries(capsules).map(([name, table]) => ({ ...table, at: ["capsules", name], capsules: [name] })),
    ...Object.entries(agents).map(([agent, table]) => ({ ...table, at: ["capsule-agents", agent], agent })),
  ];
  for (const { at, source, capsules: names, agent, harnesses: keys = [] } of requests) {
    for (const name of [...names, ...(agent === undefined ? [] : [agent])]) {
      const fault = wordFault(name);
      if (fault) throw invalid(config, at, `the name ${JSON.stringify(name)} ${fault}.`);
    }
    if (!sources.includes(source))
      throw invalid(config, [...at, "source"], `unknown source "${source}". ${suggestion(source, sources)}`);
    const key = keys.find((each) => !harnesses.has(each));
    if (key !== undefined)
      throw invalid(config, [...at, "harnesses"], `unknown harness "${key}". ${suggestion(key, harnesses.keys())}`);
  }
  return requests;
}

/** Any source with a registry's layout is one. */
function declaredRegistries(
  context: ProviderContext,
  open: (source: string) => SourcedRegistry,
): { registries: SourcedRegistry[]; unread: { source: string; message: string }[] } {
  const { config, configs } = context;
  const [forItems, forCapsules] = [itemSources(configs), capsuleSources([config])];
  const unread: { source: string; message: string }[] = [];
  const opened = [...sourcesOf([config])].flatMap(([source, settings]) => {
    if (forCapsules.has(source) || !forItems.has(source)) {
      return attempt(
        () => [open(source)],
        (message) => {
          unread.push({ source, message });
          return [];
        },
      );
    }
    // Its items have opened it already if they need it, and have reported what went wrong.
    try {
      return [openRegistry(source, settings, { ...context, frozen: true, offline: true })];
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      return [];
    }
  });
  return { registries: opened.filter(isRegistry), unread };
}

/** A capsule may be attached both alone and through agents, and several capsules may name one skill in commons/. */
function merged(items: readonly Item[]): Item[] {
  const kept = new Map<string, Item>();
  for (const item of items) {
    const identity = `${idOf(item)}\n${item.origin}`;
    const twin = kept.get(identity) ?? item;
    const harnesses = item.harnesses && twin.harnesses && [...new Set([...twin.harnesses, ...item.harnesses])];
    kept.set(identity, { ...item, harnesses, via: [...new Set([...(twin.via ?? []), ...(item.via ?? [])])] });
  }
  return [...kept.values()];
}
