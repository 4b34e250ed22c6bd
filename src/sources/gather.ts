import { type Config, declarationsOf } from "../config/config.ts";
import type { Declaration } from "../config/schema.ts";
import { installKey } from "../harness/names.ts";
import { type Item, kindModule } from "../kinds/index.ts";
import { located } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import { KINDS, TABLES } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import { compare } from "../system/hash.ts";
import type { Pins, Provided, Provider, ProviderContext } from "./provider.ts";

/** All that one config asks for, with the user's settings laid on each item. */
export async function gather(providers: readonly Provider[], context: ProviderContext): Promise<Required<Provided>> {
  const { config } = context;
  const found: Item[] = [];
  const notices: Notice[] = [];
  let pins: Pins = {};
  for (const provider of providers) {
    // A source that two providers read is resolved once, so that both see one commit.
    const resolved = pins;
    const provided = await provider({
      ...context,
      pins: { ...context.pins, ...resolved },
      refreshes: (source, key = source) => !Object.hasOwn(resolved, key) && context.refreshes(source),
    });
    found.push(...provided.items);
    notices.push(...provided.notices);
    pins = { ...pins, ...provided.pins };
  }
  const declarations = new Map(declarationsOf(config.settings).map((each) => [idOf(each), each.declared]));
  const items = withoutClashes(
    found.map((item) => settle(item, config, declarations)),
    notices,
  );
  for (const item of items.filter((each) => !each.disabled)) {
    for (const message of item.remarks ?? []) notices.push({ level: "warning", item: idOf(item), message });
  }
  if (!config.personal) notices.push(...strayDeclarations(config, items, notices));
  for (const kind of KINDS) {
    const own = items.filter((item) => item.kind === kind);
    notices.push(...(kindModule(kind).checkSettings?.(config, context.harnesses, own) ?? []));
  }
  return { items: items.sort((a, b) => compare(idOf(a), idOf(b))), notices, pins };
}

function settle(item: Item, config: Config, declarations: ReadonlyMap<string, Declaration>): Item {
  const { settings, personal } = config;
  const own: Declaration = (item.kind === "instructions" ? settings.instructions : declarations.get(idOf(item))) ?? {};
  const plugin = item.plugin === undefined ? undefined : declarations.get(`plugin/${item.plugin}`);
  const chosen = own.harnesses ?? plugin?.harnesses;
  const extra = own.instructions?.trim();
  const settled: Item = {
    ...item,
    harnesses:
      chosen && item.harnesses ? chosen.filter((key) => item.harnesses?.includes(key)) : (chosen ?? item.harnesses),
    disabled: item.disabled || own.enabled === false || plugin?.enabled === false,
    personal: item.personal || personal,
    ...(extra && { extra }),
  };
  return kindModule(item.kind).configure?.(settled, own, settings) ?? settled;
}

/** Names that are one file on some system are both refused, as neither may silently replace the other. */
function withoutClashes(items: readonly Item[], notices: Notice[]): Item[] {
  const groups = new Map<string, Item[]>();
  for (const item of items.filter(({ disabled }) => !disabled)) {
    const key = installKey(item);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  const off = items.filter(({ disabled }) => disabled);
  return [off, ...groups.values()].flatMap((group) => {
    if (group === off || group.length === 1) return group;
    const rivals = group.map((item) => `${idOf(item)} (${item.origin})`).join(" and ");
    const message = `${rivals} would install under one name. Rename one, or give a source's item an alias with "from".`;
    for (const item of new Set(group.map(idOf))) notices.push({ level: "error", item, message });
    return [];
  });
}

function strayDeclarations(config: Config, items: readonly Item[], notices: readonly Notice[]): Notice[] {
  const known = new Set([...items.map(idOf), ...notices.map((notice) => notice.item)]);
  return declarationsOf(config.settings).flatMap(({ kind, name, declared }): Notice[] => {
    const plugin = name.includes("/") && config.settings.plugins?.[name.split("/")[0] ?? ""];
    if (known.has(idOf({ kind, name })) || plugin || declared.enabled === false) return [];
    const message = `there is no ${kind} "${name}". Give it a "source", write it, or delete this table.`;
    const where = located(config.file, config.lineOf([TABLES[kind], name]), message);
    return [{ level: "error", item: idOf({ kind, name }), message: where }];
  });
}
