import { fillObject } from "../../formats/template.ts";
import { capabilitiesOf } from "../../harness/capabilities.ts";
import type { Harnesses } from "../../harness/load.ts";
import type { EventDialect, Harness } from "../../harness/schema.ts";
import type { Surface } from "../../harness/surfaces.ts";
import { portableTool } from "../../harness/tools.ts";
import { dialectOf, nativeMatcher } from "../../hooks/dialect.ts";
import {
  ALL_HOOKS,
  DEFAULT_TIMEOUT,
  FAIL_CLOSED,
  GUARDED,
  type HookSpec,
  isPlainMatcher,
  TOOL_EVENTS,
} from "../../hooks/protocol.ts";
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
import { dataFile, pluginFolder, runtimePlace, safeName, shellCommand } from "../../render/runtime.ts";
import { ruleRenderer } from "../rule/render.ts";
import type { Hook, Wiring } from "./item.ts";

/** The relay keeps the hook's own time limit, and needs a moment more to answer for it. */
const GRACE_SECONDS = 3;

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
    const advised: Harness[] = [];
    const runners: Harness[] = [];
    for (const harness of recipients(hook.anySelection ? widened : context, hook)) {
      const { enforcement, events } = capabilitiesOf(harness).hook[context.scope.kind];
      const surface = surfaces.find((each) => each.harness === harness && each.use === "own");
      if (hook.optional && !events?.includes(hook.event)) continue;
      if (enforcement === "advisory" && !hook.enforcedOnly) advised.push(harness);
      else if (enforcement === "advisory") unsupported(context, hook, harness, "it runs no hooks");
      else if (!events?.includes(hook.event)) unsupported(context, hook, harness, `it has no event like ${hook.event}`);
      else if (!surface) unsupported(context, hook, harness, "it has no uncommitted place for a personal hook");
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
    const callers = surfaces.flatMap(
      (other) =>
        (other.path === surface.path && other.use === "sees" && other.harness.hooks?.dialect?.caller_env) || [],
    );
    const dialect = textFile(dataFile(dialectOf(harness, callers)));
    for (const hook of list) {
      const event = harness.hooks?.dialect?.events[hook.event] ?? {};
      emit(context, hook, [harness], `${runtimePlace(context)}/dialects/${harness.key}.json`, dialect);
      const failsClosedOn = hook.failClosed && GUARDED.has(hook.event) ? hook.event : undefined;
      if (harness.hooks?.carrier) carrierOf(context, harness).hooks.push({ item: hook, failsClosedOn });
      else
        register(
          context,
          hook,
          surface,
          event,
          event.grouped ? list.filter((each) => each.event === hook.event) : [hook],
        );
      deliver(context, hook, harness, { state: "enforced", name: safeName(hook.name), places: [surface.path] });
      if (event.caveat) note(context, "info", hook, harness, `${event.caveat}.`);
      if (GUARDED.has(hook.event) && !event.deny && !hook.enforcedOnly) {
        note(
          context,
          hook.failClosed ? "warning" : "info",
          hook,
          harness,
          `it runs there, but cannot block on ${hook.event}.`,
        );
      }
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
  const { files } = hook;
  emit(context, hook, runners, `${runtime}/hooks/${safeName(hook.name)}.json`, textFile(dataFile(spec)));
  emit(context, hook, runners, `${runtime}/relay.cjs`, textFile(context.facts.runtime("relay.cjs")));
  if (files) emit(context, hook, runners, `${runtime}/${spec.folder}`, { kind: "tree", files });
}

function emitWiring(context: RenderContext, hook: Hook, { place, syntax, seed, entries }: Wiring): void {
  const harnesses = context.selected.filter(({ key }) => hook.harnesses?.includes(key));
  const name = safeName(hook.name);
  const format = { syntax, seed, rejectsBom: false };
  emit(context, hook, harnesses, `${runtimePlace(context)}/scripts/${name}`, { kind: "tree", files: hook.files ?? [] });
  for (const entry of entries) emit(context, hook, harnesses, place, { kind: "entry", format, ...entry });
  for (const harness of harnesses) deliver(context, hook, harness, { state: "enforced", name, places: [place] });
}

function register(
  context: RenderContext,
  hook: Hook,
  surface: Surface,
  event: EventDialect,
  group: readonly Hook[],
): void {
  const { harness } = surface;
  const dialect = harness.hooks?.dialect;
  const name = event.grouped ? ALL_HOOKS : safeName(hook.name);
  const failClosed = group.some((each) => each.failClosed);
  const holdsBack = failClosed && GUARDED.has(hook.event);
  const member = `${harness.key} ${hook.event} ${name}`;
  const start = {
    program: "relay.cjs",
    landmark: event.grouped ? `dialects/${harness.key}.json` : `hooks/${name}.json`,
    projectVariable: dialect?.project_env,
    exitWhenLost: holdsBack ? 2 : dialect?.failure_denies && hook.event === "PreToolUse" ? 0 : 1,
  };
  const seconds = Math.ceil(Math.max(...group.map((each) => each.timeout ?? DEFAULT_TIMEOUT))) + GRACE_SECONDS;
  const value = fillObject(event.entry ?? dialect?.entry ?? {}, {
    name,
    command: shellCommand(context, start, holdsBack ? `${FAIL_CLOSED} ${member}` : member),
    matcher: event.grouped ? undefined : nativeMatcher(harness, hook.event, hook.matcher),
    seconds,
    milliseconds: seconds * 1000,
    fail_closed: failClosed || undefined,
  });
  const at = [...surface.key, event.name ?? hook.event];
  emit(context, hook, [harness], surface.path, { kind: "entry", format: surface, at, member, value }, surface.local);
}

function emitAdvice(context: RenderContext, hook: Hook, harnesses: readonly Harness[]): void {
  const folder = hook.files ? `${runtimePlace(context)}/scripts/${safeName(hook.name)}/` : "";
  const action = hook.command ?? `${folder}${hook.script ?? hook.module}`;
  const body = [
    `Nothing runs the hook "${hook.name}" for you here, so keep to it yourself.${hook.description ? ` ${hook.description}` : ""}`,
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
