import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { JsonObject } from "../../formats/editor.ts";
import type { HookEvent } from "../../model/vocabulary.ts";
import type { CarrierSetup } from "../carrier-setup.ts";
import type { NativeCommand } from "../execute.ts";
import type { Verdict } from "../protocol.ts";

/** What a carrier uses of the relay's exports. */
export interface Relay {
  /** Runs every hook of the event on the harness's own payload. */
  fire(harness: string, event: HookEvent, payload: JsonObject): Promise<Verdict>;
  /** The commands that the hooks' modules answer themselves. */
  commands(harness: string): NativeCommand[];
}

declare const TACKROOM_SETUP: CarrierSetup;
export const setup: CarrierSetup = TACKROOM_SETUP;

/** Tells this carrier from the others in one harness. */
export const identity: string = setup.plugin === undefined ? setup.layer : `plugin-${setup.plugin}`;

export function fromHere(path: string): string {
  return resolve(dirname(fileURLToPath(import.meta.url)), path);
}

export function relay(): Relay {
  const file = join(fromHere(setup.runtime), "relay.cjs");
  return createRequire(file)(file) as Relay;
}

/** Runs the event's hooks. It never throws: a carrier that did could stop the harness. */
export async function fire(
  event: HookEvent,
  payload: object,
  warn: (message: string) => void = console.error,
): Promise<Verdict> {
  if (!setup.hooks) return {};
  let verdict: Verdict;
  try {
    verdict = await relay().fire(setup.harness, event, JSON.parse(JSON.stringify(payload)) as JsonObject);
  } catch (error) {
    const trouble = `The ${event} hooks did not run: ${String(error).split("\n")[0]}. Run \`tackroom apply\`.`;
    verdict = setup.failClosed.includes(event) ? { deny: trouble } : { warning: trouble };
  }
  if (verdict.warning) await contained(async () => warn(`tackroom: ${verdict.warning}`))();
  return verdict;
}

/** A handler whose own faults, such as an event of a shape it does not know, change nothing. */
export function contained<A extends unknown[], R>(
  handler: (...args: A) => Promise<R>,
): (...args: A) => Promise<R | undefined> {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch (error) {
      console.error(`tackroom: ${String(error)}`);
      return undefined;
    }
  };
}

export function textOf(parts: readonly { type?: string; text?: string }[] | undefined): string {
  return (parts ?? []).flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}

export function joined(...texts: (string | undefined)[]): string | undefined {
  return texts.filter(Boolean).join("\n\n") || undefined;
}

/** Makes an object that the harness holds equal to another. */
export function replaceContents(held: object, wanted: object): void {
  for (const key of Object.keys(held)) if (!(key in wanted)) Reflect.deleteProperty(held, key);
  Object.assign(held, wanted);
}

/** Removes and returns a map's value. */
export function take<K, V>(map: Map<K, V>, key: K): V | undefined {
  const value = map.get(key);
  map.delete(key);
  return value;
}
