import type { Key } from "node:readline";
import { type BoardAgent, type BoardSource, floatBoard, openBoard } from "../../app/running-agents/board.ts";
import { choiceFor, promptId } from "../../model/agent-prompt.ts";
import { TackroomError } from "../../model/errors.ts";
import type { AgentView } from "../../model/fleet.ts";
import type { CallOptions } from "../../model/options.ts";
import { withoutLast } from "../text-width.ts";
import { type BoardState, drawBoard } from "./board-view.ts";
import { runTmuxClient } from "./foreground.ts";
import { FullScreen } from "./full-screen.ts";

const REFRESH_MS = 1000;
/** A key that follows a change this closely was meant for what stood there before. */
const REACTION_MS = 400;

type OnWaiting = (agents: readonly AgentView[]) => void;

/** The live board. It returns when the user leaves it. `onWaiting` is told of the agents that start to wait. */
export async function showBoard(options: Parameters<typeof openBoard>[0], onWaiting: OnWaiting): Promise<void> {
  await new Board(await openBoard(options), onWaiting).show();
}

export function showPopup(options: CallOptions): Promise<void> {
  return floatBoard({ ...options, terminal: runTmuxClient });
}

class Board {
  readonly #source: BoardSource;
  readonly #onWaiting: OnWaiting;
  readonly #screen = new FullScreen({ key: (text, key) => this.#onKey(text, key), redraw: () => this.#update({}) });
  #state: BoardState = { agents: [], stopped: 0, selected: undefined, asking: undefined, message: "", now: 0 };
  #busy = false;
  #pasting = false;
  #changedAt = 0;
  #leave: (error?: unknown) => void = () => {};

  constructor(source: BoardSource, onWaiting: OnWaiting) {
    this.#source = source;
    this.#onWaiting = onWaiting;
  }

  async show(): Promise<void> {
    await this.#refresh();
    this.#changedAt = 0;
    const timer = setInterval(() => this.#refresh().catch((error) => this.#report(error)), REFRESH_MS);
    try {
      this.#screen.hold();
      await new Promise<void>((settle, fail) => {
        this.#leave = (error) => (error === undefined ? settle() : fail(error));
      });
    } finally {
      clearInterval(timer);
      this.#screen.release();
    }
  }

  get #chosen(): BoardAgent | undefined {
    return this.#state.agents.find(({ record }) => record.id === this.#state.selected);
  }

  #update(change: Partial<BoardState>): void {
    this.#state = { ...this.#state, ...change, now: Date.now() };
    const { width, height } = this.#screen.size;
    this.#screen.draw(drawBoard(this.#state, width, height));
  }

  async #refresh(): Promise<void> {
    const { agents, stopped, startedWaiting } = await this.#source.list();
    this.#onWaiting(startedWaiting);
    const subject = (agent?: BoardAgent): string => `${agent?.record.id} ${agent?.prompt && promptId(agent.prompt)}`;
    const before = this.#chosen;
    const chosen = agents.find(({ record }) => record.id === before?.record.id) ?? agents[0];
    if (subject(chosen) !== subject(before)) this.#changedAt = Date.now();
    this.#update({ agents, stopped, selected: chosen?.record.id });
  }

  #report(error: unknown): void {
    if (error instanceof TackroomError) this.#update({ message: error.message });
    else this.#leave(error);
  }

  /** Does one thing at a time. Keys that come meanwhile are dropped, as they would meet another screen. */
  async #act(work: () => Promise<string>): Promise<void> {
    this.#busy = true;
    this.#update({ asking: undefined });
    try {
      this.#update({ message: await work() });
      await this.#refresh();
    } catch (error) {
      this.#report(error);
    }
    this.#busy = false;
  }

  #onKey(text: string | undefined, key: Key): void {
    const { asking } = this.#state;
    if (key.name === "paste-start" || key.name === "paste-end") this.#pasting = key.name === "paste-start";
    else if (this.#pasting) {
      if (asking?.kind === "send")
        this.#update({ asking: { ...asking, text: asking.text + (text ?? "").replace("\r", "\n") } });
    } else if (key.ctrl && key.name === "c") asking ? this.#update({ asking: undefined }) : this.#leave();
    else if (asking?.kind === "send") this.#onTyping(asking, text, key);
    else if (asking && text === "y") void this.#act(() => this.#kill(asking.agent));
    else if (asking) this.#update({ asking: undefined });
    else if (text === "q" || key.name === "escape") this.#leave();
    else this.#onListKey(text, key);
  }

  #onTyping(asking: NonNullable<BoardState["asking"]>, text: string | undefined, key: Key): void {
    const typed = (now: string): void => this.#update({ asking: { ...asking, text: now } });
    if (key.name === "escape" || (key.name === "return" && asking.text.trim() === ""))
      this.#update({ asking: undefined });
    else if (key.name === "return") void this.#act(() => this.#send(asking.agent, asking.text));
    else if (key.name === "backspace") typed(withoutLast(asking.text));
    else if (key.ctrl && key.name === "u") typed("");
    else if (text !== undefined && !key.ctrl && !key.meta) typed(asking.text + text);
  }

  #onListKey(text: string | undefined, { name = "" }: Key): void {
    const { agents } = this.#state;
    const agent = this.#chosen;
    if (!agent) return;
    const steps = { up: -1, k: -1, down: 1, j: 1, pageup: -10, pagedown: 10, home: -Infinity, end: Infinity };
    const step = new Map(Object.entries(steps)).get(name);
    if (step !== undefined) {
      const index = Math.max(0, Math.min(agents.length - 1, agents.indexOf(agent) + step));
      this.#update({ selected: agents[index]?.record.id, message: "" });
    } else if (this.#busy) return;
    else if (name === "return") void this.#act(() => this.#attach(agent));
    else if (text === "s" || text === "x")
      this.#update({ asking: { kind: text === "s" ? "send" : "kill", agent, text: "" }, message: "" });
    else if (text !== undefined && /^[yn1-9]$/.test(text)) void this.#act(() => this.#answer(agent, text));
  }

  async #answer(agent: BoardAgent, word: string): Promise<string> {
    const { prompt, record } = agent;
    if (!prompt || !choiceFor(prompt, word)) return `${record.name} offers no "${word}".`;
    if (Date.now() - this.#changedAt < REACTION_MS) return "The question has just changed, so nothing was sent.";
    const choice = await this.#source.answer(agent, word);
    return `${record.name}: ${choice.label}`;
  }

  async #send(agent: BoardAgent, text: string): Promise<string> {
    await this.#source.send(agent, text);
    return `Sent to ${agent.record.name}.`;
  }

  async #kill(agent: BoardAgent): Promise<string> {
    await this.#source.kill(agent);
    return `Killed ${agent.record.name}.`;
  }

  async #attach(agent: BoardAgent): Promise<string> {
    this.#screen.release();
    try {
      await this.#source.attach(agent, runTmuxClient);
    } finally {
      this.#screen.hold();
    }
    if (this.#source.inPopup) this.#leave();
    return "";
  }
}
