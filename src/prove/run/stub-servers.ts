// A call that a rule should deny must do no harm if it gets through, so its server is replaced for that run.

import type { Scope } from "../../config/scope.ts";
import { pathOf } from "../../config/scope.ts";
import { scan } from "../../engine/scan.ts";
import type { Json } from "../../formats/editor.ts";
import { isObject, valueAt } from "../../formats/editor.ts";
import { fillObject } from "../../formats/template.ts";
import { sameValue, withValue } from "../../formats/values.ts";
import { entryTemplates } from "../../kinds/mcp/read.ts";
import { TOKEN } from "../../kinds/shared/evidence.ts";
import type { Path } from "../../model/paths.ts";
import { assetPath } from "../../system/assets.ts";
import { personalServers } from "../expectations.ts";
import type { CheckInput } from "../input.ts";
import { mainScope } from "../input.ts";

/** The tools that each stub offers, by the name of its server. */
export type Stubs = ReadonlyMap<string, readonly string[]>;

export const STUB_ANSWER = `${TOKEN}-stub`;
/** Every stub has this tool too, to show that it is there. */
export const STUB_CONTROL = "tackroom_control";

/** A config file's value, with a stub in each entry of these servers. What an entry says of its tools stays. */
export function withStubs(input: CheckInput, scope: Scope, path: Path, value: Json, stubs: Stubs): Json {
  const harnesses = [...input.known.values()];
  const personal = input.project
    ? harnesses.flatMap((harness) => personalServers(input.files, mainScope(input), harness))
    : [];
  const entries = [...scan(scope, scope.machine.disk, harnesses, {}, ["mcp"]).found, ...personal];
  let result = value;
  for (const { name, place, surface, at, index, value: old } of entries) {
    const tools = stubs.get(name);
    if (!tools || !at || pathOf(scope, place) !== path) continue;
    const args = [assetPath("dist/runtime/stub-server.cjs"), STUB_ANSWER, STUB_CONTROL, ...tools];
    const values = { name, scope: scope.kind, command: process.execPath, args, argv: [process.execPath, ...args] };
    const kept = Object.entries(isObject(old) ? old : {}).filter(([key]) => /tools|abled|exposure/i.test(key));
    const entry = { ...fillObject(entryTemplates(surface.harness).stdio ?? {}, values), ...Object.fromEntries(kept) };
    const list = valueAt(result, at);
    const replaced =
      index === undefined ? entry : Array.isArray(list) ? list.map((row) => (sameValue(row, old) ? entry : row)) : [];
    result = at.length === 0 ? replaced : (withValue(result, at, replaced) as Json);
  }
  return result;
}
