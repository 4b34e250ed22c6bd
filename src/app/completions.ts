// The values that a shell may complete an argument with.

import { declarationsOf } from "../config/config.ts";
import { loadSetup } from "../engine/setup.ts";
import { loadHarnesses } from "../harness/load.ts";
import { idOf } from "../model/item-id.ts";
import type { CallOptions } from "../model/options.ts";
import { localProvider } from "../sources/local.ts";
import { contextOf, scopeOf } from "./context.ts";

export async function harnessKeys(options: CallOptions): Promise<string[]> {
  return [...(await loadHarnesses(contextOf(options).machine)).keys()];
}

/** It reads no source, as that could take a fetch. */
export async function itemIds(options: CallOptions): Promise<string[]> {
  const { items, configs } = await loadSetup(scopeOf(contextOf(options)), { providers: [localProvider] });
  return [...new Set([...items, ...configs.flatMap(({ settings }) => declarationsOf(settings))].map(idOf))];
}
