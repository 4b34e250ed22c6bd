import { dirname } from "node:path";
import { TackroomError } from "../model/errors.ts";
import type { Terminal } from "../model/fleet.ts";
import { assetPath } from "../system/assets.ts";
import type { Machine } from "../system/machine.ts";
import type { Placed } from "./agents.ts";
import { Tmux, type TmuxCommand } from "./tmux.ts";

/** Set for a tackroom that runs in one of its own popups. */
export const POPUP_VARIABLE = "TACKROOM_POPUP";

// tmux runs a bar's or a popup's command through a shell, so paths and names reach it as variables and never as text.
const SELF = 'env XDG_STATE_HOME="$TACKROOM_STATE_HOME" "$TACKROOM_NODE" "$TACKROOM_CLI"';
const IN_POPUP = SELF.replace("env", `env ${POPUP_VARIABLE}=1`);
const POPUPS = {
  peek: { keys: ["j", "a", "f", "p"], size: ["-w", "90%", "-h", "80%"] },
  ps: { keys: ["h", "g", "G"], size: ["-w", "80%", "-h", "60%"] },
};
type Popup = keyof typeof POPUPS;

function selfVariables(machine: Machine): TmuxCommand[] {
  const variables = {
    TACKROOM_NODE: process.execPath,
    TACKROOM_CLI: assetPath("dist/cli.cjs"),
    TACKROOM_STATE_HOME: dirname(machine.stateDir),
  };
  return Object.entries(variables).map(([name, value]) => ["set-environment", "-g", name, value]);
}

function popupCommand(popup: Popup, number?: number): TmuxCommand {
  return ["display-popup", "-E", ...POPUPS[popup].size, `${IN_POPUP} ${popup} ${number ?? ""}`.trimEnd()];
}

/** The prefix key of each popup, and the keys that are bound to anything. */
export function boundKeys(tmux: Tmux): { own: Partial<Record<Popup, string>>; taken: Set<string> } {
  const lines = tmux.attempt([["list-keys", "-T", "prefix"]]).stdout.split("\n");
  const keyOf = (line = ""): string | undefined => /-T prefix +(\S+)/.exec(line)?.[1];
  const own = (popup: Popup): string | undefined =>
    keyOf(lines.find((line) => line.includes(POPUP_VARIABLE) && new RegExp(` ${popup}["']?$`).test(line)));
  return { own: { peek: own("peek"), ps: own("ps") }, taken: new Set(lines.flatMap((line) => keyOf(line) ?? [])) };
}

/** Gives the agent's session a status bar, and the running server two keys that were free. No file is touched. */
export function furnish(machine: Machine, { tmux, pane }: Placed, wanted: { bar: boolean; keys: boolean }): void {
  const commands: TmuxCommand[] = [];
  if (wanted.keys) {
    const { own, taken } = boundKeys(tmux);
    for (const popup of ["peek", "ps"] as const) {
      const key = own[popup] ? undefined : POPUPS[popup].keys.find((each) => !taken.has(each));
      if (key) commands.push(["bind-key", "-T", "prefix", key, ...popupCommand(popup)]);
    }
  }
  if (wanted.bar) {
    const options = {
      "status-left-length": "40",
      "status-right-length": "80",
      "status-interval": "2",
      "status-right": `#(${SELF} bar "#{@tackroom}") #{prefix} d detaches `,
    };
    for (const [name, value] of Object.entries(options)) commands.push(["set-option", "-t", pane.session, name, value]);
  }
  // The agent is running by now, and does so without these too.
  if (commands.length > 0) tmux.attempt([...selfVariables(machine), ...commands]);
}

/** Floats the board, or one agent, over the current pane until the user closes it. */
export async function float(machine: Machine, terminal: Terminal, popup: Popup, number?: number): Promise<void> {
  const tmux = new Tmux(machine.env);
  if (!tmux.isAround) throw new TackroomError("not_in_tmux", "a popup works only inside tmux.");
  const [program, args] = tmux.commandLine([...selfVariables(machine), popupCommand(popup, number)]);
  await terminal({ program, args, env: machine.env });
}

/**
 * Inside the agent's tmux server the client switches over and this returns at once; anywhere else, and when `nested`, it
 * returns once the user detaches.
 */
export async function showAgent(
  machine: Machine,
  { record, tmux, pane }: Placed,
  terminal: Terminal | undefined,
  nested = false,
): Promise<void> {
  const focus = [
    ["select-window", "-t", pane.id],
    ["select-pane", "-t", pane.id],
  ];
  if (tmux.isAround && !nested) return void tmux.run([["switch-client", "-t", pane.session], ...focus]);
  if (!terminal)
    throw new TackroomError(
      "no_terminal",
      `attaching needs a terminal. \`tackroom peek ${record.name}\` prints its screen.`,
    );
  const [program, args] = tmux.commandLine([...focus, ["attach-session", "-t", pane.session]]);
  await terminal({ program, args, env: { ...machine.env, TMUX: undefined, TMUX_PANE: undefined } });
}

/** The session that this process's pane or popup belongs to. */
export function currentSession(machine: Machine, tmux: Tmux): string | undefined {
  if (!tmux.isAround) return undefined;
  const { TMUX = "", TMUX_PANE: pane } = machine.env;
  return tmux.panes().find(({ id }) => id === pane)?.session ?? `$${TMUX.split(",").at(-1)}`;
}
