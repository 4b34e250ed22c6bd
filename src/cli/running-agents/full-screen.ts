import { writeSync } from "node:fs";
import { constants } from "node:os";
import { emitKeypressEvents, type Interface, type Key } from "node:readline";
import { hasColour, printable } from "../terminal.ts";

// The alternate screen, no cursor, no wrapping, and pastes marked as such.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";
const ENDINGS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

export interface Listener {
  key(text: string | undefined, key: Key): void;
  redraw(): void;
}

/** The whole terminal, which is given back as it was however the process ends. */
export class FullScreen {
  readonly #listener: Listener;
  #held = false;
  #shown: readonly string[] = [];

  constructor(listener: Listener) {
    this.#listener = listener;
    emitKeypressEvents(process.stdin, { escapeCodeTimeout: 50 } as unknown as Interface);
    // A terminal that has hung up takes no more output.
    for (const stream of [process.stdin, process.stdout]) stream.on("error", () => process.exit(1));
    process.on("exit", () => this.release());
    for (const signal of ENDINGS) process.on(signal, () => process.exit(128 + constants.signals[signal]));
  }

  get size(): { width: number; height: number } {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  hold(): void {
    this.#held = true;
    process.stdin.setRawMode(true).on("keypress", this.#onKey).resume();
    process.stdout.on("resize", this.#refresh).write(ENTER);
    if (process.platform !== "win32") process.on("SIGTSTP", this.#suspend);
    this.#refresh();
  }

  release(): void {
    if (!this.#held) return;
    this.#held = false;
    process.off("SIGTSTP", this.#suspend);
    process.stdout.off("resize", this.#refresh);
    try {
      process.stdin.off("keypress", this.#onKey).pause().setRawMode(false);
      writeSync(1, LEAVE);
    } catch {
      // There is no terminal left to give back.
    }
  }

  /** Writes only the lines that differ from those shown. */
  draw(lines: readonly string[]): void {
    if (!this.#held) return;
    const colour = hasColour(process.stdout);
    const changed = lines.map((line, row) =>
      line === this.#shown[row] ? "" : `\x1b[${row + 1};1H\x1b[2K${printable(line, colour)}`,
    );
    this.#shown = lines;
    if (changed.some(Boolean)) process.stdout.write(changed.join(""));
  }

  readonly #refresh = (): void => {
    this.#shown = [];
    this.#listener.redraw();
  };

  readonly #suspend = (): void => {
    this.release();
    // This returns once the shell lets the process go on.
    process.kill(process.pid, "SIGTSTP");
    this.hold();
  };

  readonly #onKey = (text: string | undefined, key: Key): void => {
    if (key.ctrl && key.name === "z" && process.platform !== "win32") this.#suspend();
    else if (key.ctrl && key.name === "l") this.#refresh();
    else this.#listener.key(text, key);
  };
}
