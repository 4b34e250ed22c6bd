import { posix } from "node:path";
import type { Agent } from "../kinds/agent/item.ts";
import type { Item } from "../kinds/index.ts";
import type { Server } from "../kinds/mcp/item.ts";
import type { Plugin } from "../kinds/plugin/item.ts";
import type { Rule } from "../kinds/rule/item.ts";
import { readTree } from "../kinds/shared/item-root.ts";
import { suggestion } from "../model/errors.ts";
import { ROOT } from "../model/item.ts";
import type { Notice } from "../model/notice.ts";
import { oneLine, trimLines } from "../render/prose.ts";
import { openCatalog } from "../sources/catalog/catalog.ts";
import { locate } from "../sources/catalog/files.ts";
import type { Pins, ProviderContext } from "../sources/provider.ts";
import { readAsset } from "../system/assets.ts";
import { invalid } from "../system/validate.ts";
import { bundleOf } from "./bundle.ts";
import { CAPSULE_ROOT, type Capabilities, soundCapabilities, textsOf } from "./capabilities.ts";
import { type Capsule, readCapsule, variablesOf } from "./capsule.ts";
import { INDEX_FILE, MANIFEST_FILE, pointerName } from "./registry.ts";
import type { SourcedRegistry } from "./sources.ts";

/** All that attaching one capsule brings. */
export interface Attachment {
  readonly capsule: Capsule;
  readonly items: readonly Item[];
  readonly notices: readonly Notice[];
  readonly pins: Pins;
}

export const capsuleId = (name: string): string => `capsule/${name}`;

export function attachmentOf(registry: SourcedRegistry, name: string, context: ProviderContext): Attachment {
  const capsule = readCapsule(registry, name);
  const { servers, skills, plugins, remotes, warnings } = soundCapabilities(capsule, context.harnesses);
  const fetched = remotes.map((remote) => fetchPlugin(registry, capsule, remote, context));
  const items = [
    ...withOwnFiles(
      capsule,
      servers.map(({ item }) => item),
    ),
    ...skills.map(({ item }) => item),
    ...[...plugins, ...fetched].flatMap((plugin) => plugin.items),
  ];
  return {
    capsule,
    items: items.map((item) => ({ ...item, source: registry.source, via: [capsuleId(name)] })),
    notices: [...warnings, ...fetched.flatMap(({ notices }) => notices)],
    pins: Object.assign({}, ...fetched.map(({ pins }) => pins)),
  };
}

/** A server that runs a file of the capsule gets a copy in the project, as a plugin's does, so no path names the registry. */
function withOwnFiles({ registry, name, path, file, manifest }: Capsule, servers: readonly Server[]): Item[] {
  const uses = (server: Server): boolean => textsOf(server).some((text) => text.includes(CAPSULE_ROOT));
  if (!servers.some(uses)) return [...servers];
  const holder: Plugin = {
    kind: "plugin",
    name: `${name}-capsule`,
    origin: file,
    description: manifest["when-to-use"],
    files: readTree(registry.itemRoot, locate(registry, posix.dirname(path))).filter(
      (each) => each.path !== MANIFEST_FILE,
    ),
  };
  const rooted = (text: string): string => text.replaceAll(CAPSULE_ROOT, () => ROOT);
  const moved = (server: Server): Server => ({
    ...server,
    plugin: holder.name,
    command: rooted(server.command ?? ""),
    args: server.args.map(rooted),
    env: Object.fromEntries(Object.entries(server.env).map(([key, text]) => [key, rooted(text)])),
  });
  return [holder, ...servers.map((server) => (uses(server) ? moved(server) : server))];
}

function fetchPlugin(
  registry: SourcedRegistry,
  capsule: Capsule,
  { plugin: { name, ...settings }, at }: Capabilities["remotes"][number],
  context: ProviderContext,
): Omit<Attachment, "capsule"> {
  if (settings.git.startsWith("file:") && registry.home === undefined)
    throw invalid(capsule, at, "names a repository on this machine, which only a registry on this machine may.");
  const catalog = openCatalog(registry.source, settings, context, `${registry.source}/${capsule.name}/${name}`);
  const offer = catalog.find("plugin", name);
  if (offer === undefined) {
    const offered = catalog.offers.flatMap((each) => (each.kind === "plugin" ? [each.name] : []));
    throw invalid(capsule, at, `that repository has no plugin "${name}". ${suggestion(name, offered)}`);
  }
  const notices: Notice[] = [];
  const items = offer.read(name, (notice) => notices.push({ ...notice, level: "warning" }));
  return { items, notices, pins: catalog.pins() };
}

/** The paragraph that sends an agent to the registry. It is committed, so it names only a path that every clone has. */
export function pointerTo({ source, settings }: SourcedRegistry): Rule {
  const path = posix.join(settings.path?.replaceAll("\\", "/") ?? "/", settings.subdir ?? "", INDEX_FILE);
  const command = `run \`tackroom capsule list --print --registry ${source}\``;
  const first = /^[\w.][\w./-]*$/.test(path) ? `read \`${path}\` (from the project's root)` : command;
  const body = readAsset("builtin/registry/_system/bootstrap.md")
    .replace("read `REGISTRY/INDEX.md`", () => first)
    .replaceAll("REGISTRY", () => source);
  const name = pointerName(source);
  return {
    kind: "rule",
    name,
    source,
    origin: `${source}:${INDEX_FILE}`,
    description: "",
    fields: {},
    body,
    paths: [],
  };
}

/** One subagent that starts with each capsule's required files in its prompt. */
export function agentOf(
  name: string,
  source: string,
  origin: string,
  attachments: readonly Attachment[],
  given: string | undefined,
): Agent {
  const named = (kind: Item["kind"]): string[] => [
    ...new Set(attachments.flatMap(({ items }) => items.flatMap((item) => (item.kind === kind ? [item.name] : [])))),
  ];
  // A plugin's part is `plugin/item` here, and has another name in each harness.
  const [servers = [], skills = []] = [named("mcp"), named("skill")].map((all) =>
    all.filter((each) => !each.includes("/")),
  );
  const variables = [...new Set(attachments.flatMap(({ capsule }) => variablesOf(capsule)))];
  const listed = (lead: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${lead} ${names.map((each) => `\`${each}\``).join(", ")}.`] : [];
  const seen = new Set<string>();
  const sections = attachments.flatMap(({ capsule }) => {
    const files = bundleOf(capsule).filter(({ path }) => !seen.has(path) && seen.add(path));
    const more = files.some(({ required }) => !required);
    const avoid = capsule.manifest["when-not-to-use"];
    return [
      `# Capsule: ${capsule.name}`,
      ...(avoid ? [`Not for: ${oneLine(avoid)}`] : []),
      capsule.body,
      ...files.flatMap(({ path, required, text }) => (required && path !== capsule.path ? [text] : [])),
      ...(more
        ? [`For its further files, run \`tackroom capsule equip ${capsule.name} --print --registry ${source}\`.`]
        : []),
    ];
  });
  const paragraphs = [
    "You work as the capsules below describe. If one is wrong, report that; never change its registry.",
    ...listed("Your MCP servers:", servers),
    ...listed("Your skills:", skills),
    ...listed("Stop and report if one of these variables is not set:", variables),
    ...sections,
  ];
  const description = given ?? attachments.map(({ capsule }) => oneLine(capsule.manifest["when-to-use"])).join(" ");
  return {
    kind: "agent",
    name,
    source,
    origin,
    description,
    // By key: a server written out in an agent's file keeps `${VAR}` as text.
    fields: servers.length > 0 ? { mcpServers: servers } : {},
    body: `${paragraphs.map(trimLines).filter(Boolean).join("\n\n")}\n`,
    denied: [],
  };
}
