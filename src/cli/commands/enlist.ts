import { roster } from "../../fleet/agents.ts";
import { enlistPane } from "../../fleet/launch.ts";
import { launchContextAt } from "../../fleet/prepare.ts";
import { Tmux } from "../../fleet/tmux.ts";
import { harnessNamed } from "../../harness/load.ts";
import { TackroomError } from "../../model/errors.ts";
import type { Invocation, Outcome } from "../command.ts";
import { recordView } from "../fleet/view.ts";
import { bold } from "../terminal.ts";

export async function enlist({ machine, args: [word = "", key = ""] }: Invocation): Promise<Outcome> {
  const tmux = new Tmux(machine.env);
  const [pane, another] = tmux.panes(true).filter(({ id, sessionName }) => id === word || sessionName === word);
  if (!pane || another || pane.dead) {
    const cause = another ? "has several panes" : "is no living tmux pane or session";
    throw new TackroomError("unknown_pane", `"${word}" ${cause}. \`tackroom ps --all\` shows each pane's id.`);
  }
  const holder = roster(machine).agents.find(({ record }) => record.id === pane.agent);
  if (holder) throw new TackroomError("agent_running", `that pane is on the board already, as ${holder.record.name}.`);
  const { root, known } = await launchContextAt(pane.path, machine);
  const record = await enlistPane(machine, tmux, pane, {
    harness: harnessNamed(known, key).key,
    root,
    args: [],
    env: {},
  });
  return { data: { agent: recordView(record) }, lines: () => [`${pane.id} is now ${bold(record.name)}.`] };
}
