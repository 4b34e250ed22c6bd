import { existsSync } from "node:fs";
import { roster } from "../../fleet/agents.ts";
import { furnish } from "../../fleet/attach.ts";
import { canResume } from "../../fleet/command-line.ts";
import { launchInTmux } from "../../fleet/launch.ts";
import { furnishings, launchContextAt, prepare } from "../../fleet/prepare.ts";
import { select } from "../../fleet/select.ts";
import { type AgentRecord, readSignal } from "../../fleet/store.ts";
import { harnessNamed } from "../../harness/load.ts";
import { errorCode, messageOf, TackroomError } from "../../model/errors.ts";
import type { AgentInfo } from "../../model/fleet.ts";
import type { CallOptions } from "../../model/options.ts";
import { type Finding, type Result, resultOf } from "../../model/result.ts";
import { count } from "../../model/wording.ts";
import { abbreviateHome } from "../../system/paths.ts";
import { type Context, contextOf } from "../context.ts";
import { applyFirst } from "./apply-first.ts";
import { agentInfo } from "./views.ts";

export interface RestoreOptions extends CallOptions {
  /** Names or numbers. The default is every stopped agent, which needs consent. */
  readonly agents?: readonly string[] | undefined;
  /** Go on with each one's conversation. */
  readonly resume?: boolean | undefined;
  /** Only list them, as `stopped`. */
  readonly dryRun?: boolean | undefined;
}

export type RestoreResult = Result<{
  readonly restored: readonly { readonly name: string; readonly resumed: boolean }[];
  readonly failed: readonly { readonly name: string; readonly reason: string }[];
  readonly stopped?: readonly AgentInfo[];
}>;

export async function restore(options: RestoreOptions = {}): Promise<RestoreResult> {
  const context = contextOf(options);
  const { machine } = context;
  const { agents: words = [], resume = false } = options;
  const { agents, stopped } = roster(machine);
  // One that has exited comes back only when it is named.
  const known = [...stopped.map((record) => ({ record })), ...agents.filter(({ pane }) => pane.dead)];
  const records = words.length > 0 ? [...new Set(words.map((word) => select(word, known, context).record))] : stopped;
  if (records.length === 0) return resultOf({ restored: [], failed: [] });
  if (context.dryRun) return resultOf({ restored: [], failed: [], stopped: records.map(agentInfo) });
  if (words.length === 0) {
    const width = Math.max(...records.map(({ name }) => name.length));
    const details = records.map(({ name, root, model = "" }) =>
      [name.padEnd(width), abbreviateHome(root, machine.home), model].join("  ").trimEnd(),
    );
    await context.consent({ topic: "agents", heading: "This starts:", details });
  }

  const restored: { name: string; resumed: boolean }[] = [];
  const failed: { name: string; reason: string }[] = [];
  for (const record of records) {
    try {
      restored.push({ name: record.name, resumed: await relaunch(context, record, resume) });
    } catch (error) {
      const code = errorCode(error);
      // Once one agent is back, the caller must learn which.
      if (code === undefined || (context.signal?.aborted && restored.length === 0)) throw error;
      failed.push({ name: record.name, reason: messageOf(error) });
    }
  }
  const finding: Finding = { code: "not_restored", message: `${count(failed.length, "agent")} did not start.` };
  return resultOf({ restored, failed }, failed.length > 0 ? finding : undefined);
}

/** Gives whether it goes on with its conversation. */
async function relaunch(context: Context, record: AgentRecord, resume: boolean): Promise<boolean> {
  const { machine, signal } = context;
  if (!existsSync(record.root)) {
    const folder = abbreviateHome(record.root, machine.home);
    throw new TackroomError("bad_cwd", `${folder} is gone. \`tackroom kill ${record.name}\` forgets the agent.`);
  }
  const launchContext = await launchContextAt(record.root, machine);
  const { conversation: id } = readSignal(machine, record.id);
  const resumed =
    resume &&
    (id !== undefined || !record.hadSibling) &&
    canResume(harnessNamed(launchContext.known, record.harness), id);
  const opening = { resume: resumed ? { id } : undefined };
  // What could not start is refused before anything is written.
  prepare(launchContext, record, opening);
  await applyFirst(context, launchContext, [record]);
  const launch = prepare(launchContext, record, opening);
  const { agent } = await launchInTmux(machine, launch, { conversation: resumed ? id : undefined }, signal);
  furnish(machine, agent, furnishings(launchContext));
  return resumed;
}
