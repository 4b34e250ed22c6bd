import { slotPath } from "../../formats/template.ts";
import { capabilitiesOf } from "../../harness/capabilities.ts";
import type { Harnesses } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import type { Surface } from "../../harness/surfaces.ts";
import { portableTool } from "../../harness/tools.ts";
import { dialectOf } from "../../hooks/dialect.ts";
import { GUARDED, type HookSpec, isPlainMatcher, PERMISSIONS_FILE, TOOL_EVENTS } from "../../hooks/protocol.ts";
import { idOf } from "../../model/item-id.ts";
import type { Layer } from "../../model/vocabulary.ts";
import {
  carrierOf,
  deliver,
  emit,
  note,
  type RenderContext,
  recipients,
  textFile,
  unsupported,
} from "../../render/context.ts";
import { surfacesFor } from "../../render/place.ts";
import { dataFile, pluginFolder, runtimePlace, safeName } from "../../render/runtime.ts";
import { shQuoted } from "../../system/shell.ts";
import { HOOK_ADVICE } from "../rule/item.ts";
import { ruleRenderer } from "../rule/render.ts";
import type { Hook, Wiring } from "./item.ts";
import { readsFile, registerNative } from "./native.ts";
import { register } from "./register.ts";

export function renderHooks(context: RenderContext, hooks: readonly Hook[]): void {
  if (hooks.length === 0) return;
  const guests = [...context.known.values()].filter(
    (harness) =>
      !context.selected.includes(harness) &&
      hooks.some((hook) => hook.anySelection && hook.harnesses?.includes(harness.key)),
  );
  const widened = { ...context, selected: [...context.selected, ...guests] };
  const surfaces = surfacesFor(widened, "hook");
  const enforced = new Map<Surface, Hook[]>();
  for (const hook of hooks) {
    if (hook.wiring) {
      emitWiring(widened, hook, hook.wiring);
      continue;
    }
    for (const [name, meant] of misspelt(hook, context.known)) {
      const message = `its matcher "${name}" misses that tool in some harnesses. Did you mean "${meant}"?`;
      context.notices.push({ level: "warning", item: idOf(hook), message });
    }
    const item = hook.owner ?? hook;
    const advised: Harness[] = [];
    const runners: Harness[] = [];
    const wanted = recipients(hook.anySelection ? widened : context, hook);
    for (const harness of registerNative(context, hook, wanted, surfaces)) {
      const { enforcement, events } = capabilitiesOf(harness).hook[context.scope.kind];
      const surface = surfaces.find((each) => each.harness === harness && each.use === "own");
      if (hook.optional && !events?.includes(hook.event)) continue;
      if (enforcement === "advisory" && !hook.enforcedOnly) advised.push(harness);
      else if (enforcement === "advisory") unsupported(context, item, harness, "it runs no hooks");
      else if (!events?.includes(hook.event)) unsupported(context, item, harness, `it has no event like ${hook.event}`);
      else if (!surface) unsupported(context, item, harness, "it has no uncommitted place for a personal hook");
      else {
        enforced.set(surface, [...(enforced.get(surface) ?? []), hook]);
        runners.push(harness);
      }
    }
    if (runners.length > 0) emitSpec(context, hook, runners);
    if (advised.length > 0) emitAdvice(context, hook, advised);
  }
  for (const [surface, list] of enforced) {
    const { harness } = surface;
    // A harness that also runs this one's hooks has registrations of its own, so the relay steps aside when it calls.
    const callers = surfaces
      .filter((other) => other.harness !== harness && readsFile(other, surface.path))
      .filter((other) => other.use === "sees" || other.path !== surface.path)
      .map((other) => other.harness);
    const dialect = textFile(dataFile(dialectOf(harness, callers)));
    for (const hook of list) {
      const event = harness.hooks?.dialect?.events[hook.event] ?? {};
      const item = hook.owner ?? hook;
      emit(context, item, [harness], `${runtimePlace(context)}/dialects/${harness.key}.json`, dialect);
      const failsClosedOn = hook.failClosed && GUARDED.has(hook.event) ? hook.event : undefined;
      if (harness.hooks?.carrier) carrierOf(context, harness).hooks.push({ item, failsClosedOn });
      else register(context, hook, surface, event.grouped ? list.filter((each) => each.event === hook.event) : [hook]);
      deliver(context, item, harness, {
        state: "enforced",
        name: safeName(hook.name),
        places: [surface.path],
        ...(hook.owner && { installsAs: "hook" }),
      });
      if (event.caveat) note(context, "info", item, harness, `${event.caveat}.`);
      if (hook.async && !slotPath(harness.hooks?.dialect?.entry ?? {}, "async"))
        note(
          context,
          "info",
          item,
          harness,
          "it runs in the background there too, but with no time limit, and its output is dropped.",
        );
      if (GUARDED.has(hook.event) && !event.deny && !hook.enforcedOnly)
        note(
          context,
          hook.failClosed ? "warning" : "info",
          item,
          harness,
          `it runs there, but cannot block on ${hook.event}.`,
        );
      if (hook.event === "PostToolUse" && !event.output && !hook.enforcedOnly)
        note(context, "info", item, harness, "it runs there, but cannot replace a tool's output.");
    }
  }
}

/** The names in a tool matcher that are some other spelling of a portable one, each with that name. */
export function misspelt({ event, matcher = "" }: Hook, known: Harnesses): [string, string][] {
  const names = TOOL_EVENTS.includes(event) && isPlainMatcher(matcher) ? matcher.split("|") : [];
  return names.flatMap((name) => {
    const meant = portableTool(name, known.values());
    return meant === undefined || names.includes(meant) ? [] : [[name, meant]];
  });
}

export function specOf(hook: Hook, layer: Layer, runners: readonly Harness[]): HookSpec {
  const { event, matcher, script, command, module, timeout, env, failClosed, files, plugin } = hook;
  return {
    name: hook.name,
    event,
    matcher,
    script,
    command,
    args: hook.args,
    shell: hook.shell,
    rules: hook.rules,
    if: hook.if,
    async: hook.async ? true : undefined,
    exact: hook.exact,
    servers: hook.servers,
    module,
    folder: files && `scripts/${safeName(hook.filesName ?? hook.name)}`,
    plugin: plugin && pluginFolder(plugin),
    timeout,
    env: Object.keys(env).length > 0 ? env : undefined,
    failClosed: failClosed || undefined,
    layer,
    harnesses: runners.map(({ key }) => key),
  };
}

function emitSpec(context: RenderContext, hook: Hook, runners: readonly Harness[]): void {
  const runtime = runtimePlace(context);
  // Like a global hook, a plugin's runs in whichever project the session is in.
  const spec = specOf(hook, context.packed ? "global" : context.layer, runners);
  const { files, owner: item = hook } = hook;
  emit(context, item, runners, `${runtime}/hooks/${safeName(hook.name)}.json`, {
    kind: "file",
    bytes: Buffer.from(dataFile(spec)),
    widens: hook.rules?.approvesIn !== undefined,
  });
  for (const file of ["relay.cjs", ...((hook.rules ?? hook.if) ? [PERMISSIONS_FILE] : [])])
    emit(context, item, runners, `${runtime}/${file}`, { kind: "file", bytes: context.facts.runtime(file) });
  if (files) emit(context, item, runners, `${runtime}/${spec.folder}`, { kind: "tree", files });
}

function emitWiring(context: RenderContext, hook: Hook, { place, syntax, seed, entries }: Wiring): void {
  const harnesses = context.selected.filter(({ key }) => hook.harnesses?.includes(key));
  const name = safeName(hook.name);
  const format = { syntax, seed, rejectsBom: false };
  emit(context, hook, harnesses, `${runtimePlace(context)}/scripts/${name}`, { kind: "tree", files: hook.files ?? [] });
  for (const entry of entries) emit(context, hook, harnesses, place, { kind: "entry", format, ...entry });
  for (const harness of harnesses) deliver(context, hook, harness, { state: "enforced", name, places: [place] });
}

function emitAdvice(context: RenderContext, hook: Hook, harnesses: readonly Harness[]): void {
  const folder = hook.files ? `${runtimePlace(context)}/scripts/${safeName(hook.name)}/` : "";
  const action =
    (hook.command && [hook.command, ...(hook.args ?? []).map(shQuoted)].join(" ")) ??
    `${folder}${hook.script ?? hook.module}`;
  const body = [
    `${HOOK_ADVICE} "${hook.name}" for you here, so keep to it yourself.${hook.description ? ` ${hook.description}` : ""}`,
    `At ${hook.event}${hook.matcher ? ` (for ${hook.matcher})` : ""}, run the following with the event as JSON on stdin. Heed what it prints, and do not go on if it exits with 2.`,
    action.replace(/^/gm, "    "),
  ].join("\n\n");
  ruleRenderer(context)(
    hook,
    { name: `hook-${safeName(hook.name)}`, description: "", body: `${body}\n`, paths: [] },
    harnesses,
    "advisory",
  );
  if (hook.files) emit(context, hook, harnesses, folder.slice(0, -1), { kind: "tree", files: hook.files });
  for (const harness of harnesses)
    note(context, "warning", hook, harness, "it runs no hooks, so this one is only advice to the model.");
}
