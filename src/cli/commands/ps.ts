import { type Agent, listAgents, type Roster } from "../../fleet/agents.ts";
import { hasTmux, type Pane, Tmux } from "../../fleet/tmux.ts";
import { TackroomError } from "../../model/errors.ts";
import { count } from "../../model/wording.ts";
import { abbreviateHome } from "../../system/machine.ts";
import type { Invocation, Outcome } from "../command.ts";
import { agentView, ageOf, gistOf, recordView, STATUS_COLOURS } from "../fleet/view.ts";
import { shorten, table } from "../layout.ts";
import { columns, dim, printable, widthOf } from "../terminal.ts";

type Options = Record<"waiting" | "all" | "watch" | "notify" | "plain" | "popup", boolean>;

const NOTHING: Outcome = { data: {}, lines: () => [] };

export async function ps(invocation: Invocation<Options>): Promise<Outcome> {
  const { machine, options, json } = invocation;
  const shows = ({ status }: Agent): boolean => !options.waiting || status === "waiting";
  const watches = options.watch || options.notify;
  if (json && (watches || options.popup))
    throw new TackroomError(
      "usage",
      "--json prints one object, so it goes with none of --watch, --notify and --popup.",
    );
  if (options.popup) return (await import("../../fleet/attach.ts")).float(machine, "ps").then(() => NOTHING);
  const isLive = !options.plain && !options.all && invocation.interactive && machine.env.TERM !== "dumb";
  if (isLive || watches) {
    const { alarm, printChanges } = await import("../fleet/watch.ts");
    const observer = alarm(machine, options.notify ?? false);
    if (!isLive) return printChanges(machine, shows, observer);
    await (await import("../fleet/board.ts")).showBoard(machine, { shows, observer: watches ? observer : undefined });
    return NOTHING;
  }
  const fleet = await listAgents(machine);
  const agents = fleet.agents.filter(shows);
  const isKnown = ({ agent }: Pane): boolean => fleet.agents.some(({ record }) => record.id === agent);
  const others =
    options.all && hasTmux(machine.env) ? new Tmux(machine.env).panes(true).filter((pane) => !isKnown(pane)) : [];
  const more = {
    stopped: fleet.stopped.map(recordView),
    others: others.map(({ id, sessionName, path }) => ({ pane: id, session: sessionName, path })),
  };
  return {
    data: { agents: agents.map(agentView), ...(options.all && more) },
    lines: () => listLines(invocation, { ...fleet, agents }, others),
  };
}

function listLines(
  { options, machine }: Invocation<Options>,
  { agents, stopped }: Roster<Agent>,
  others: Pane[],
): string[] {
  const now = Date.now();
  const place = (path: string): string => abbreviateHome(path, machine.home);
  const rows = [
    ...agents.map((agent) => {
      const { record, status, prompt } = agent;
      const keys = prompt?.choices.map(({ key, label }) => `[${key}] ${shorten(printable(label), 32)}`) ?? [];
      const cells = [String(record.number), STATUS_COLOURS[status](status), record.name, ageOf(agent, now)];
      return { cells, gist: [gistOf(agent), ...keys].join(" ") };
    }),
    ...(options.all ? stopped : []).map(({ number, name, root }) => ({
      cells: [String(number), dim("stopped"), name, "-"],
      gist: place(root),
    })),
    ...others.map(({ id, sessionName, path }) => ({ cells: [id, dim("other"), sessionName, "-"], gist: place(path) })),
  ];
  const heads = table(rows.map(({ cells }) => [...cells, "|"])).map((line) => line.slice(0, -1));
  const lines = heads.map((head, index) => {
    const room = process.stdout.isTTY ? Math.max(2, columns() - widthOf(head)) : 400;
    return (head + shorten(rows[index]?.gist ?? "", room)).trimEnd();
  });
  const none = options.waiting ? "No agent is waiting." : "No agent is running. `tackroom run` starts one.";
  const back = `\`tackroom restore\` brings back ${count(stopped.length, "stopped agent")}.`;
  // A pipe gets rows and nothing else, so that they can be counted.
  return process.stdout.isTTY
    ? [...(lines.length > 0 ? lines : [none]), ...(stopped.length > 0 ? [dim(back)] : [])]
    : lines;
}
