import { isObject, type Json, type JsonObject, type KeyPath } from "../../formats/editor.ts";
import { formatFrontmatter, parseFrontmatter } from "../../formats/frontmatter.ts";
import { extract } from "../../formats/template.ts";
import { decode } from "../../formats/text.ts";
import type { Harness } from "../../harness/schema.ts";
import { portableServerTool, portableTool } from "../../harness/tools.ts";
import { someOf } from "../../model/wording.ts";
import { trimLines } from "../../render/prose.ts";
import type { Found, NativeSite } from "../shared/found.ts";
import {
  bytesOf,
  itemFileFor,
  type NativeCopy,
  NotAdoptable,
  notWrittenBack,
  parseNative,
} from "../shared/native-copy.ts";
import { agentFrom } from "./item.ts";
import { DEFAULT_AGENT_FIELDS, NATIVE_TOOLS, overrideFault, sharesFolder, valueFault } from "./settings.ts";
import { grantTools } from "./tools.ts";

type Pair = readonly [key: string, value: Json];

export function adoptAgent(found: Found, site: NativeSite): NativeCopy {
  if (found.at)
    throw new NotAdoptable(
      `it is a row in ${found.place}, which has no description to go by. Write it in agents/ yourself.`,
    );
  const bytes = bytesOf(site, found);
  if (!found.surface.harness.agents?.portable) return translated(found, site, bytes);
  const agent = agentFrom(found.name, bytes, found.place);
  const renamed = typeof agent.fields.name === "string" && agent.fields.name !== found.name;
  const remarks = renamed
    ? [`is now called "${found.name.replace("/", "__")}", after its file, and no longer "${agent.fields.name}".`]
    : [];
  return { found, essence: { text: trimLines(agent.body) }, files: itemFileFor(found, bytes), rank: 1, remarks };
}

function translated(found: Found, site: NativeSite, bytes: Buffer): NativeCopy {
  const { harness } = found.surface;
  const { fields: template = DEFAULT_AGENT_FIELDS, format, tools: toolShape } = harness.agents ?? {};
  const sharers = [...site.known.values()].filter((each) => each !== harness && sharesFolder(each, harness));
  const readers = [harness, ...sharers.filter(({ key }) => found.readers.includes(key))];
  const { fields, body: prose } = parseNative(bytes, found.place, format);
  const { description, effort, tools, denied, body = prose } = extract(template, fields);
  const own = ownKeys(found, fields, [harness, ...sharers]);

  const written = toolShape?.style === "permissions" ? undefined : namesIn(tools);
  const listed = written && [...new Set(written.flatMap((name) => portableName(name, site, harness) ?? []))];
  const strangers = written?.filter((name) => !portableName(name, site, harness)) ?? [];
  const keepsList = written !== undefined && !written.includes("*") && !comesBack(written, listed, readers, site);
  const odd = [
    ...(keepsList && overrideFault(harness, NATIVE_TOOLS, written) ? strangers : []),
    // Without one of these, the agent would be allowed more.
    ...(namesIn(denied)?.filter((name) => !portableName(name, site, harness)) ?? []),
  ];
  if (odd.length > 0)
    throw new NotAdoptable(`its tool "${odd[0]}" has no name that tackroom could write back for ${harness.key}.`);
  const list: Pair[] = keepsList && !overrideFault(harness, NATIVE_TOOLS, written) ? [[NATIVE_TOOLS, written]] : [];
  const common = Object.entries({
    description,
    effort,
    tools: listed,
    disallowedTools: namesIn(denied)?.flatMap((name) => portableName(name, site, harness) ?? []),
  }).filter((pair): pair is [string, Json] => pair[1] !== undefined);
  const text = formatFrontmatter(Object.fromEntries(common), `${trimLines(String(body))}\n`);
  agentFrom(found.name, Buffer.from(text), found.place);

  const restricted = [...own.values()].flat().some(([key]) => /permission|sandbox|readonly|^agents$|^hooks$/.test(key));
  const version: NativeCopy = {
    found,
    essence: { text: trimLines(String(body)) },
    files: itemFileFor(found, text),
    remarks: [
      restricted &&
        `its limits in ${found.place} hold for ${harness.key} alone. Give it "tools" to limit it everywhere.`,
      strangers.length > 0 &&
        `it keeps its tools in ${found.place}. Elsewhere it goes without ${someOf(strangers, 3)}, which the others lack.`,
    ].filter((remark) => remark !== false),
    specifics(base) {
      const shared = parseFrontmatter(decode(base.files?.[0]?.bytes ?? Buffer.alloc(0)).text).fields;
      const differing = common.filter(
        ([key, value]) => base !== version && !sameNames(value, shared[key]) && !(key === "tools" && list.length > 0),
      );
      return [...own].flatMap(([reader, keys]): [KeyPath, JsonObject][] => {
        const pairs = reader === harness ? [...differing, ...list, ...keys] : keys;
        return pairs.length > 0 ? [[["agent-frontmatter", reader.key, found.name], Object.fromEntries(pairs)]] : [];
      });
    },
  };
  return version;
}

/** The keys that no portable agent has, each under the first of the folder's harnesses that reads it. */
function ownKeys(found: Found, fields: JsonObject, harnesses: readonly Harness[]): Map<Harness, Pair[]> {
  const template: JsonObject = found.surface.harness.agents?.fields ?? DEFAULT_AGENT_FIELDS;
  const own = new Map(harnesses.map((harness): [Harness, Pair[]] => [harness, []]));
  const lost: string[] = [];
  for (const [key, value] of Object.entries(fields)) {
    const shape = template[key];
    if (shape === value || (key === "name" && value === found.name)) continue;
    const reader = harnesses.find((harness) => {
      if (shape === "$model") return !overrideFault(harness, "model", value);
      const rule = harness.agents?.accepts?.[key];
      return rule !== undefined && !valueFault(rule, value);
    });
    if (reader) own.get(reader)?.push([shape === "$model" ? "model" : key, value]);
    else if (shape === undefined ? key !== "name" : harnesses.some(({ agents }) => agents?.accepts?.[key]))
      lost.push(key);
  }
  if (lost.length > 0) throw notWrittenBack(found, lost);
  return own;
}

/** Whether the portable list would be written as the list that it was made from. */
function comesBack(
  written: readonly string[],
  listed: readonly string[] | undefined,
  readers: readonly Harness[],
  { known }: NativeSite,
): boolean {
  const back = readers.flatMap((each) => namesIn(grantTools(each, [...known.values()], listed, []).tools) ?? []);
  return sameNames([...new Set(written)], [...new Set(back)]);
}

function namesIn(value: Json | undefined): string[] | undefined {
  if (value === undefined || isObject(value)) return undefined;
  return Array.isArray(value) ? value.map(String) : String(value).split(/\s*,\s*/);
}

function sameNames(a: Json | undefined, b: Json | undefined): boolean {
  return namesIn(a)?.sort().join() === namesIn(b)?.sort().join();
}

function portableName(name: string, { known }: NativeSite, harness: Harness): string | undefined {
  if (name === "*") return name;
  return portableTool(name, [harness, ...known.values()]) ?? portableServerTool(name);
}
