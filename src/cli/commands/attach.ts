import { type Agent, listAgents } from "../../fleet/agents.ts";
import { attach as attachTo, currentSession, float, POPUP_VARIABLE } from "../../fleet/attach.ts";
import { Tmux } from "../../fleet/tmux.ts";
import { errorCode, messageOf, TackroomError } from "../../model/errors.ts";
import type { Invocation, Outcome } from "../command.ts";
import { chooseAgent } from "../fleet/choose.ts";
import { agentView } from "../fleet/view.ts";
import { printable } from "../terminal.ts";

export async function attach(invocation: Invocation): Promise<Outcome> {
  const agent = await chooseAgent(invocation, invocation.args[0], (await listAgents(invocation.machine)).agents);
  if (!invocation.interactive && !agent.tmux.isAround)
    throw new TackroomError(
      "no_terminal",
      `attaching needs a terminal. \`tackroom peek ${agent.record.name}\` prints its screen.`,
    );
  await attachTo(invocation.machine, agent);
  return { data: { agent: agentView(agent) }, lines: () => [] };
}

export async function peek(invocation: Invocation<{ plain: boolean }>): Promise<Outcome> {
  const { machine, args, options } = invocation;
  const { agents } = await listAgents(machine);
  const around = new Tmux(machine.env);
  if (options.plain || !invocation.interactive || !around.isAround) {
    const agent = await chooseAgent(invocation, args[0], agents);
    const screen = agent.screen.replace(/ +$/gm, "").trimEnd();
    return { data: { agent: agentView(agent), screen }, lines: () => [printable(screen)] };
  }
  // A session that shows itself would do so without end.
  const session = currentSession(machine, around);
  const isHere = ({ tmux, pane }: Agent): boolean => tmux.isAround && pane.session === session;
  const inPopup = Boolean(machine.env[POPUP_VARIABLE]);
  try {
    const agent = await chooseAgent(invocation, args[0], args[0] ? agents : agents.filter((each) => !isHere(each)));
    if (isHere(agent)) throw new TackroomError("usage", `${agent.record.name} is in the session that you are in.`);
    await (inPopup ? attachTo(machine, agent, true) : float(machine, "peek", agent.record.number));
  } catch (error) {
    // The popup closes with this process, and the message would go with it.
    if (inPopup && errorCode(error) !== "cancelled")
      around.attempt([["display-message", messageOf(error).replace(/[#%]/g, "$&$&")]]);
    throw error;
  }
  return { data: {}, lines: () => [] };
}
