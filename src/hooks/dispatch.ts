import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { JsonObject } from "../formats/editor.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import type { Dialect } from "./dialect.ts";
import { execute, type HookLocation } from "./execute.ts";
import {
  ALL_HOOKS,
  combine,
  HOOK_LOG,
  type HookSpec,
  type LogEntry,
  matchesEvent,
  type PortableEvent,
  parseObject,
  TOOL_EVENTS,
  type Verdict,
  verdictOf,
} from "./protocol.ts";
import { fitVerdict, pick, toolCalls, toPortable } from "./translate.ts";

export function readDialect(runtime: string, harness: string): Dialect {
  return JSON.parse(readFileSync(join(runtime, "dialects", `${harness}.json`), "utf8")) as Dialect;
}

export function readSpecs(runtime: string, harness: string, event: HookEvent, name: string): HookSpec[] {
  const folder = join(runtime, "hooks");
  const files = name === ALL_HOOKS ? readdirSync(folder).filter((file) => file.endsWith(".json")) : [`${name}.json`];
  const specs = files.sort().map((file) => JSON.parse(readFileSync(join(folder, file), "utf8")) as HookSpec);
  return specs.filter((spec) => spec.event === event && spec.harnesses.includes(harness));
}

export function locationOf(runtime: string, { layer }: HookSpec, env: HookLocation["env"]): HookLocation {
  return { runtime, base: resolve(runtime, { global: "..", committed: "../..", local: "../../.." }[layer]), env };
}

/** Runs the hooks that match a harness's own payload, side by side, and gives what that harness is to do. */
export async function dispatch(
  dialect: Dialect,
  name: HookEvent,
  payload: JsonObject,
  specs: readonly HookSpec[],
  location: (spec: HookSpec) => HookLocation,
  onRun?: () => void,
): Promise<Verdict> {
  const [first] = specs;
  const { when = {}, unless, once_per_prompt: counter } = dialect.events[name] ?? {};
  const applies = Object.entries(when).every(([field, values]) => values.includes(pick(payload, field) ?? null));
  if (!first || !applies || (unless !== undefined && pick(payload, unless) !== undefined)) return {};
  const event = toPortable(
    dialect,
    name,
    payload,
    location(first).env[dialect.project_env ?? ""] ?? location(first).base,
  );
  if (
    counter !== undefined &&
    !isNewPrompt(event, Number(pick(payload, counter)), `${location(first).runtime} ${first.name}`)
  )
    return {};
  const runs = specs.flatMap((spec) => {
    const calls = TOOL_EVENTS.includes(name)
      ? toolCalls(dialect, event, spec.matcher)
      : matchesEvent(spec, event)
        ? [event]
        : [];
    return calls.map((call) => runLogged(spec, call, location(spec)));
  });
  if (runs.length > 0) onRun?.();
  return fitVerdict(dialect, event, combine(await Promise.all(runs)));
}

async function runLogged(spec: HookSpec, event: PortableEvent, location: HookLocation): Promise<Verdict> {
  const log = (entry: Omit<LogEntry, "hook" | "layer">): void => {
    const file = location.env[HOOK_LOG];
    try {
      if (file) appendFileSync(file, `${JSON.stringify({ hook: spec.name, layer: spec.layer, ...entry })}\n`);
    } catch {
      // A guard must guard all the same.
    }
  };
  log({ phase: "start" });
  const ending = await execute(spec, event, location);
  const verdict = verdictOf(spec, event, ending);
  log({ phase: "end", code: ending.code, failure: ending.failure, stderr: ending.stderr.slice(-500), verdict });
  return verdict;
}

/** For an event that fires before every model call: a new prompt shows in its text, or in the call count starting over. */
function isNewPrompt(event: PortableEvent, count: number, hook: string): boolean {
  const hash = (text: string): string => process.getBuiltinModule("node:crypto").hash("sha256", text).slice(0, 32);
  const file = join(
    process.getBuiltinModule("node:os").tmpdir(),
    `tackroom-prompt-${hash(`${event.session_id} ${hook}`)}`,
  );
  const now = { prompt: hash(String(event.prompt)), count };
  let last: JsonObject | undefined;
  try {
    last = parseObject(readFileSync(file, { encoding: "utf8", flag: "a+" }));
    writeFileSync(file, JSON.stringify(now));
  } catch {
    // Running once too often is better than not running.
  }
  return last?.prompt !== now.prompt || !(count > Number(last.count));
}
