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
import { count } from "../../model/wording.ts";
import { abbreviateHome } from "../../system/machine.ts";
import type { Invocation, Outcome } from "../command.ts";
import { setUp } from "../fleet/set-up.ts";
import { recordView } from "../fleet/view.ts";
import { table, wrap } from "../layout.ts";
import { obtainConsent } from "../session.ts";
import { bold, printLines, red } from "../terminal.ts";

type Options = { resume: boolean; dryRun: boolean };

export async function restore(invocation: Invocation<Options>): Promise<Outcome> {
  const { machine, args, options } = invocation;
  const { agents, stopped } = roster(machine);
  // One that has exited comes back only when it is named.
  const known = [...stopped.map((record) => ({ record })), ...agents.filter(({ pane }) => pane.dead)];
  const records = args.length > 0 ? [...new Set(args.map((word) => select(word, known, invocation).record))] : stopped;
  if (records.length === 0) return { data: { restored: [], failed: [] }, lines: () => ["No agent is stopped."] };
  const rows = table(records.map(({ name, model, root }) => [name, abbreviateHome(root, machine.home), model ?? ""]));
  if (options.dryRun)
    return { data: { restored: [], failed: [], stopped: records.map(recordView) }, lines: () => rows };
  if (!invocation.yes && args.length === 0) await obtainConsent(invocation, "This starts:", rows);

  const restored: (Awaited<ReturnType<typeof relaunch>> & { name: string })[] = [];
  const failed: { name: string; reason: string }[] = [];
  for (const record of records) {
    try {
      restored.push({ name: record.name, ...(await relaunch(invocation, record)) });
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      failed.push({ name: record.name, reason: messageOf(error) });
    }
  }
  const how = (resumed: boolean): string =>
    !options.resume ? "" : resumed ? ", with its conversation" : ", afresh: it has no conversation to resume";
  return {
    data: { restored, failed },
    finding:
      failed.length > 0
        ? { code: "not_restored", message: `${count(failed.length, "agent")} did not start.` }
        : undefined,
    lines: () => [
      ...restored.map(({ name, resumed }) => `Restored ${bold(name)}${how(resumed)}.`),
      ...failed.flatMap(({ name, reason }) => wrap(`${bold(name)}: ${reason}`, red("failed: "), "  ")),
    ],
  };
}

async function relaunch(invocation: Invocation<Options>, record: AgentRecord): Promise<{ resumed: boolean }> {
  const { machine, options } = invocation;
  if (!existsSync(record.root)) {
    const folder = abbreviateHome(record.root, machine.home);
    throw new TackroomError("bad_cwd", `${folder} is gone. \`tackroom kill ${record.name}\` forgets the agent.`);
  }
  const launchContext = await launchContextAt(record.root, machine);
  const { conversation: id } = readSignal(machine, record.id);
  const resumed =
    Boolean(options.resume) &&
    (id !== undefined || !record.hadSibling) &&
    canResume(harnessNamed(launchContext.known, record.harness), id);
  const opening = { resume: resumed ? { id } : undefined };
  prepare(launchContext, record, opening);
  printLines((await setUp(invocation, launchContext, [record])).lines, process.stderr);
  const { agent } = await launchInTmux(machine, prepare(launchContext, record, opening), {
    conversation: resumed ? id : undefined,
  });
  furnish(machine, agent, furnishings(launchContext));
  return { resumed };
}
