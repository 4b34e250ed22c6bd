import { realpathSync } from "node:fs";
import { suggestion, TackroomError } from "../model/errors.ts";
import type { Machine } from "../system/machine.ts";
import { isInside } from "../system/paths.ts";
import { roster } from "./agents.ts";
import { knownWorkspaces } from "./names.ts";
import type { AgentRecord } from "./store.ts";

/** The agent's name within its workspace: `claude`, `claude@2`. */
export function labelOf({ harness, instance }: Pick<AgentRecord, "harness" | "instance">): string {
  return instance === undefined ? harness : `${harness}@${instance}`;
}

interface Caller {
  readonly machine: Machine;
  readonly cwd: string;
}

/** The one of these agents that `word` means. Nothing is ever matched by its beginning. */
export function select<T extends { readonly record: AgentRecord }>(
  word: string,
  agents: readonly T[],
  caller: Caller,
): T {
  const records = agents.map(({ record }) => record);
  const found = meant(word, records, caller);
  const only = agents.find(({ record }) => record === found[0]);
  if (only && found.length === 1) return only;
  const names = (only ? found : records).map(({ name }) => name);
  if (only)
    throw new TackroomError("ambiguous_agent", `"${word}" could be ${names.join(" or ")}. Name one.`, {
      choices: names,
    });
  throw new TackroomError("unknown_agent", whyNone(word, names, caller));
}

/**
 * A number, a name, a label or a workspace. Inside a workspace a label is that workspace's alone, or a second
 * `kill claude` would end another project's agent.
 */
function meant(word: string, records: readonly AgentRecord[], { machine, cwd }: Caller): AgentRecord[] {
  if (/^\d+$/.test(word)) return records.filter(({ number }) => number === Number(word));
  const here = realpathSync.native(cwd);
  const [nearest] = knownWorkspaces(machine)
    .filter(({ root }) => isInside(root, here))
    .sort((a, b) => b.root.length - a.root.length);
  const tests: ((record: AgentRecord) => boolean)[] = [
    ({ name }) => name === word,
    (record) => labelOf(record) === word && record.root === nearest?.root,
    (record) => record.workspace === word || (labelOf(record) === word && !nearest),
  ];
  return tests.map((test) => records.filter(test)).find((list) => list.length > 0) ?? [];
}

function whyNone(word: string, names: readonly string[], caller: Caller): string {
  const { agents, stopped } = roster(caller.machine);
  const [absent] = meant(word, stopped, caller);
  if (absent) return `${absent.name} is stopped. \`tackroom restore ${absent.name}\` starts it again.`;
  const [running] = meant(
    word,
    agents.map(({ record }) => record),
    caller,
  );
  if (running) return `${running.name} is running already.`;
  const elsewhere = names.filter((name) => name.endsWith(`/${word}`));
  if (elsewhere.length > 0) return `this workspace has no agent "${word}". Did you mean ${elsewhere.join(" or ")}?`;
  return `there is no agent "${word}". ${names.length > 0 ? suggestion(word, names) : "`tackroom run` starts one."}`;
}
