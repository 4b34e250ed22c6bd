import { posix } from "node:path";
import type { Json } from "../../formats/editor.ts";
import { PROJECT_ROOT, type Reference, referencesIn, splitReferences } from "../../formats/references.ts";
import { fillObject, merge, type Values } from "../../formats/template.ts";
import { capabilitiesOf } from "../../harness/capabilities.ts";
import type { Harness } from "../../harness/schema.ts";
import { PLUGIN_ROOT } from "../../model/item.ts";
import type { LaunchSpec } from "../../model/launch-spec.ts";
import { deliver, emit, note, type RenderContext, recipients, textFile, unsupported } from "../../render/context.ts";
import { entryFor } from "../../render/entries.ts";
import { packagesOf } from "../../render/packages.ts";
import { accepting, type Destination, destinationsFor, nameAt, placer } from "../../render/place.ts";
import { dataFile, nodeArguments, pluginFolder, runtimePlace, safeName } from "../../render/runtime.ts";
import type { Server } from "./item.ts";
import { entryTemplates, withoutOwnReferences } from "./read.ts";

type Field = "command" | "args" | "env" | "url" | "headers";
type Text = readonly [field: Field, key: string, text: string];

export function renderServers(context: RenderContext, servers: readonly Server[]): void {
  if (servers.length === 0) return;
  const place = placer(context, "mcp");
  for (const server of servers) {
    const able = accepting(context, server, recipients(context, server));
    const wanted = able.filter((harness) => {
      const obstacle = obstacleFor(context, server, harness);
      if (obstacle) unsupported(context, server, harness, obstacle);
      return !obstacle;
    });
    // It has been told why it cannot use the entry, so seeing another's is no leak.
    const { warnings, ...placement } = place(wanted);
    const said = warnings.filter(({ harness }) => wanted.includes(harness) || !able.includes(harness));
    for (const destination of destinationsFor(context, server, { ...placement, warnings: said }))
      emitServer(context, server, destination);
  }
}

function obstacleFor(context: RenderContext, server: Server, harness: Harness): string | undefined {
  if (!capabilitiesOf(harness).mcp[context.scope.kind].transports?.includes(server.transport)) {
    return `it does not speak MCP over ${server.transport.toUpperCase()}`;
  }
  if (isForOthers(context, server, harness)) return "it has a reference that only another harness fills in";
  const stuck =
    server.transport === "stdio" ? undefined : textsOf(server).find((text) => !canSay(context, harness, text));
  if (!stuck) return undefined;
  const what = stuck[0] === "url" ? "the URL" : `the header ${stuck[1]}`;
  if (referencesIn([stuck[2]]).length === 0) return `it would take part of ${what} for a variable`;
  return `it cannot fill ${what} from a variable in this form, and a secret's value is never written`;
}

/** Such as `${input:key}`, which would reach the server as it stands. */
function isForOthers({ known }: RenderContext, server: Server, harness: Harness): boolean {
  const texts = textsOf(server).flatMap(
    ([, , text]) => withoutOwnReferences(harness, text).match(/\$\{\w+:[^-}][^}]*\}/g) ?? [],
  );
  return texts.some((text) => [...known.values()].some((other) => withoutOwnReferences(other, text) === ""));
}

function textsOf({ command, args, env, url, headers }: Server): Text[] {
  return [
    ...(command === undefined ? [] : [["command", "", command] as const]),
    ...args.map((text) => ["args", "", text] as const),
    ...Object.entries(env).map(([key, text]) => ["env", key, text] as const),
    ...(url === undefined ? [] : [["url", "", url] as const]),
    ...Object.entries(headers).map(([key, text]) => ["headers", key, text] as const),
  ];
}

/** Whether the harness would hand the server this text as meant: references filled, and the rest as typed. */
function canSay(context: RenderContext, harness: Harness, [field, key, whole]: Text): boolean {
  const text = withoutOwnReferences(harness, whole);
  const { style, defaults, fields = [], variables, expands } = harness.mcp?.references ?? {};
  const parts = splitReferences(text);
  const references = referencesIn([text]);
  if (references.length > 0 && refusesReferences(context, harness)) return false;
  if (style === "forward") return references.length === 0 || forwarded([field, key, text]) !== undefined;
  if (!fields.includes(field)) return references.length === 0;
  if (expands && parts.some((part) => typeof part === "string" && new RegExp(expands).test(part))) return false;
  return references.every(
    ({ variable, fallback }) => (defaults || fallback === undefined) && new RegExp(variables ?? "").test(variable),
  );
}

function refusesReferences({ layer }: RenderContext, { mcp }: Harness): boolean {
  return layer !== "global" && Boolean(mcp?.references?.global_only);
}

/** For a harness that only names variables: the one that this whole text stands for. */
function forwarded([field, key, text]: Text): { variable: string; bearer: boolean } | undefined {
  const [, scheme, variable] = /^(Bearer )?\$\{(\w+)\}$/.exec(text) ?? [];
  if (variable === undefined) return undefined;
  const bearer = scheme !== undefined;
  const fits =
    field === "env" ? !bearer && key === variable : field === "headers" && (!bearer || /^authorization$/i.test(key));
  return fits ? { variable, bearer } : undefined;
}

function emitServer(context: RenderContext, source: Server, destination: Destination): void {
  const { surface, serves } = destination;
  const name = nameAt(context, source, [destination]);
  if (name === undefined) return;
  const texts = [source.cwd ?? "", ...textsOf(source).map(([, , text]) => text)];
  const usesRoot = source.plugin !== undefined && texts.some((text) => text.search(PLUGIN_ROOT) >= 0);
  // One reference would make such a reader drop the whole file, with all that the user has in it.
  const judges = [...serves, ...(destination.readers ?? []).filter((each) => refusesReferences(context, each))];
  const direct =
    !usesRoot && judges.every((harness) => textsOf(source).every((text) => canSay(context, harness, text)));
  const isFilledHere = serves.some((harness) =>
    textsOf(source).some(([, , text]) => withoutOwnReferences(harness, text) !== text),
  );
  // An editor has one folder, and starts its servers there.
  const knowsRoot = source.cwd === undefined && serves.every(({ mcp }) => mcp?.references?.project_root);
  const needsFolder = !knowsRoot && (source.cwd !== undefined || namesProject(source) || needsRoot(context, source));
  const launched = source.transport === "stdio" && (!direct || (needsFolder && !isFilledHere));
  if (isFilledHere && source.cwd !== undefined)
    for (const harness of serves)
      note(
        context,
        "warning",
        source,
        harness,
        'its "cwd" has no effect beside a reference that only this harness fills in. Set it under "native".',
      );
  const server = launched ? throughLauncher(context, source, destination) : source;
  const values = { name, scope: context.scope.kind, ...valuesFor(surface.harness, server) };
  const natives = context.configs.flatMap(({ settings }) =>
    serves.map(({ key }) => settings.mcp?.[source.name]?.native?.[key] ?? {}),
  );
  const entry = [...serves.map(({ key }) => source.native?.[key] ?? {}), ...natives].reduce(
    merge,
    fillObject(entryTemplates(surface.harness)[server.transport] ?? {}, values),
  );
  emit(context, source, serves, surface.path, entryFor(surface, name, entry), surface.local);
  for (const harness of serves) deliver(context, source, harness, { name, places: [surface.path] });
}

function namesProject(server: Server): boolean {
  return [server.cwd, ...textsOf(server).map(([, , text]) => text)].some((text) => text?.includes(PROJECT_ROOT));
}

const RELATIVE = /^(?![/\\~@-]|\w+:)[^\s$]*[./][^\s$]*$/;
/** By its form alone, as a file may not be built yet. A package or an image has neither such a start nor such an ending. */
const PROJECT_FILE =
  /^\.\.?[/\\]|^\.env\b|\/.*\.([cm]?[jt]s|py|rb|php|sh|bash|ps1|jar|dll|csproj|json|toml|ya?ml|db|sqlite3?)$/;

/** A harness starts a server in the folder that it was started in itself, where a path from the root leads nowhere. */
function needsRoot(context: RenderContext, server: Server): boolean {
  const { command = "", args, env, cwd, plugin } = server;
  if (context.scope.kind !== "project" || context.packed) return false;
  if (namesProject(server)) return true;
  const paths = [command, ...args, ...Object.values(env)]
    .map((word) => word.replace(/^-[\w-]+=/, ""))
    .filter((word) => RELATIVE.test(word));
  const isFile = (word: string): boolean =>
    PROJECT_FILE.test(word) ||
    (word === command && word.includes("/")) ||
    ((word !== "." || packagesOf(context).length > 0) && context.facts.exists(word));
  return plugin === undefined && (cwd !== undefined || paths.some(isFile));
}

/** The same server, started by a launcher that fills in its references from the environment. */
function throughLauncher(context: RenderContext, server: Server, { serves }: Destination): Server {
  const file = safeName(server.name);
  const landmark = `servers/${file}.json`;
  const plugin = server.plugin === undefined ? undefined : pluginFolder(server.plugin);
  const rooted = (text: string): string => (plugin ? text.replace(PLUGIN_ROOT, () => "${PLUGIN_ROOT}") : text);
  const spec: LaunchSpec = {
    command: rooted(server.command ?? ""),
    args: server.args.map(rooted),
    env: Object.fromEntries(Object.entries(server.env).map(([key, text]) => [key, rooted(text)])),
    cwd: server.cwd && rooted(server.cwd),
    root: needsRoot(context, server) ? posix.relative(runtimePlace(context), ".") : undefined,
    plugin,
  };
  emit(context, server, serves, `${runtimePlace(context)}/${landmark}`, textFile(dataFile(spec)));
  const bytes = context.facts.runtime("launch.cjs");
  emit(context, server, serves, `${runtimePlace(context)}/launch.cjs`, { kind: "file", bytes });
  const inherits = serves.every((harness) => harness.mcp?.references?.inherits ?? !harness.mcp?.references);
  const needed = referencesIn([spec.command, spec.cwd, ...spec.args, ...Object.values(spec.env)]).map(
    ({ variable }) => variable,
  );
  const env = inherits
    ? []
    : needed
        .filter((variable) => !["PLUGIN_ROOT", "CLAUDE_PROJECT_DIR"].includes(variable))
        .map((variable) => [variable, `\${${variable}}`]);
  const args = [...nodeArguments(context, { program: "launch.cjs", landmark, exitWhenLost: 1 }), file];
  return { ...server, command: "node", args, env: Object.fromEntries(env) };
}

function valuesFor(harness: Harness, server: Server): Values {
  const { style, syntax = "${NAME}", project_root: root } = harness.mcp?.references ?? {};
  const spell = ({ variable, fallback }: Reference): string =>
    (`\${${variable}}` === PROJECT_ROOT && root) ||
    (withoutOwnReferences(harness, `\${${variable}}`) ? syntax : "${NAME}").replace("NAME", () =>
      fallback === undefined ? variable : `${variable}:-${fallback}`,
    );
  const script = ({ variable, fallback }: Reference): string =>
    `(process.env.${variable} || ${JSON.stringify(fallback ?? "")})`;
  const say = (text: string): Json => {
    const parts = splitReferences(text);
    if (style !== "js" || parts.every((part) => typeof part === "string")) {
      return parts.map((part) => (typeof part === "string" ? part : spell(part))).join("");
    }
    return { $js: parts.map((part) => (typeof part === "string" ? JSON.stringify(part) : script(part))).join(" + ") };
  };
  const named = textsOf(server).map((text) => ({ text, ...(style === "forward" ? forwarded(text) : undefined) }));
  const table = (pairs: [string, Json][]): Json | undefined =>
    pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  const literal = (field: Field): Json | undefined =>
    table(named.flatMap(({ text, variable }) => (text[0] === field && !variable ? [[text[1], say(text[2])]] : [])));
  const variables = named.flatMap(({ text, variable }) => (text[0] === "env" && variable ? [variable] : []));
  const command = server.command === undefined ? undefined : say(server.command);
  return {
    command,
    args: server.args.length > 0 ? server.args.map(say) : undefined,
    argv: command === undefined ? undefined : [command, ...server.args.map(say)],
    env: literal("env"),
    url: server.url === undefined ? undefined : say(server.url),
    headers: literal("headers"),
    forwarded: variables.length > 0 ? variables : undefined,
    bearer: named.find(({ bearer }) => bearer)?.variable,
    header_variables: table(
      named.flatMap(({ text, variable, bearer }) =>
        text[0] === "headers" && variable && !bearer ? [[text[1], variable]] : [],
      ),
    ),
  };
}
