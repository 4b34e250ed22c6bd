import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { formatFrontmatter, parseFrontmatter } from "../../formats/frontmatter.ts";
import { extract } from "../../formats/template.ts";
import { decode } from "../../formats/text.ts";
import type { Harness } from "../../harness/schema.ts";
import { portableTool } from "../../harness/tools.ts";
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
import { DEFAULT_AGENT_FIELDS, modelFault, valueFault } from "./settings.ts";

export function adoptAgent(found: Found, site: NativeSite): NativeCopy {
  const { harness } = found.surface;
  const { fields: template = DEFAULT_AGENT_FIELDS, format, accepts = {}, tools: toolShape } = harness.agents ?? {};
  if (found.at)
    throw new NotAdoptable(
      `it is a row in ${found.place}, which has no description to go by. Write it in agents/ yourself.`,
    );
  const bytes = bytesOf(site, found);
  if (harness.agents?.portable) {
    const agent = agentFrom(found.name, bytes, found.place);
    const renamed = typeof agent.fields.name === "string" && agent.fields.name !== found.name;
    const remarks = renamed
      ? [`is now called "${found.name.replace("/", "__")}", after its file, and no longer "${agent.fields.name}".`]
      : [];
    return { found, essence: { text: trimLines(agent.body) }, files: itemFileFor(found, bytes), rank: 1, remarks };
  }
  const { fields, body: prose } = parseNative(bytes, found.place, format);
  const { description, model, effort, tools, denied, body = prose } = extract(template, fields);
  const listed = toolShape?.style === "permissions" ? undefined : portableTools(tools, site, harness);
  const own = Object.entries(fields).filter(([key, value]) => {
    const shape = (template as JsonObject)[key];
    return shape === undefined ? key !== "name" : key in accepts && shape !== value;
  });
  const lost = own.filter(([key, value]) => !accepts[key] || valueFault(accepts[key], value)).map(([key]) => key);
  if (lost.length > 0) throw notWrittenBack(found, lost);
  const common = Object.entries({
    description,
    effort,
    tools: listed,
    disallowedTools: portableTools(denied, site, harness),
  }).filter(([, value]) => value !== undefined);
  const text = formatFrontmatter(Object.fromEntries(common) as JsonObject, `${trimLines(String(body))}\n`);
  agentFrom(found.name, Buffer.from(text), found.place);
  const restricted = own.some(([key]) => /permission|sandbox|readonly/.test(key));
  const version: NativeCopy = {
    found,
    essence: { text: trimLines(String(body)) },
    files: itemFileFor(found, text),
    remarks: restricted
      ? [`its limits in ${found.place} hold for ${harness.key} alone. Give it "tools" to limit it everywhere.`]
      : [],
    specifics(base) {
      const shared = parseFrontmatter(decode(base.files?.[0]?.bytes ?? Buffer.alloc(0)).text).fields;
      const differing = common.filter(([key, value]) => base !== version && !sameNames(value, shared[key]));
      const pinned = model !== undefined && !modelFault(harness, model) ? [["model", model]] : [];
      const overrides = Object.fromEntries([...differing, ...pinned, ...own]) as JsonObject;
      return Object.keys(overrides).length > 0 ? [[["agent-frontmatter", harness.key, found.name], overrides]] : [];
    },
  };
  return version;
}

function namesIn(value: Json | undefined): string[] | undefined {
  if (value === undefined || isObject(value)) return undefined;
  return Array.isArray(value) ? value.map(String) : String(value).split(/\s*,\s*/);
}

function sameNames(a: Json | undefined, b: Json | undefined): boolean {
  return namesIn(a)?.sort().join() === namesIn(b)?.sort().join();
}

function portableTools(value: Json | undefined, { known }: NativeSite, harness: Harness): string[] | undefined {
  return namesIn(value)?.map((name) => {
    const portable = portableTool(name, [harness, ...known.values()]);
    if (portable === undefined)
      throw new NotAdoptable(`its tool "${name}" has no name that tackroom could write back for ${harness.key}.`);
    return portable;
  });
}
