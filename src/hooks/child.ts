import type { SpawnOptions } from "node:child_process";
import { endWithChildren } from "../system/end-process.ts";
import { builtin } from "./builtin.ts";
import { streamsFor } from "./child-streams.ts";
import type { Ending } from "./protocol.ts";

export interface Launch {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly input: string;
  /** The time limit, and when it began, by `process.uptime()`. */
  readonly seconds: number;
  readonly since: number;
  /** Start it, and wait for nothing. */
  readonly background?: boolean | undefined;
}

const FLOOD_LIMIT = 64 << 20;
const IDLE_POLL_MS = 20;
const GROUPED = process.platform !== "win32";
const SILENT = { stdout: "", stderr: "" };
const running = new Set<() => void>();

/** For a process that is about to end: no hook may outlive it. */
export function stopAll(): void {
  for (const stop of running) stop();
}

/** Runs a hook's process to its end or its time limit. At the limit, all that it started is ended too. */
export function runChild({ argv, cwd, env, input, seconds, since, background }: Launch): Promise<Ending> {
  const isLate = (): boolean => process.uptime() >= since + seconds;
  const late = { failure: `timed out after ${seconds} s` };
  if (isLate()) return Promise.resolve({ ...late, ...SILENT });

  const written: [Buffer[], Buffer[]] = [[], []];
  let size = 0;
  const streams = streamsFor(input, (stream, bytes) => {
    size += bytes.length;
    if (size <= FLOOD_LIMIT) written[stream].push(bytes);
  });
  return new Promise<Ending>((settle) => {
    const [program = "", ...args] = argv;
    const stdio = background
      ? [Array.isArray(streams.stdio) ? streams.stdio[0] : "pipe", "ignore", "ignore"]
      : streams.stdio;
    const options = { cwd, env, stdio, detached: GROUPED || background, windowsHide: true } as SpawnOptions;
    const child = builtin("node:child_process").spawn(program, args, options);
    let timer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      if (child.pid !== undefined) endWithChildren(child.pid);
    };
    const finish = (ending: Pick<Ending, "code" | "failure">): void => {
      if (!running.delete(stop)) return;
      clearTimeout(timer);
      streams.poll();
      const [stdout = "", stderr = ""] = written.map((pieces) => Buffer.concat(pieces).toString());
      settle({ ...(size > FLOOD_LIMIT ? { failure: "wrote without end" } : ending), stdout, stderr });
    };
    const ended = (code: number | null, signal: string | null): void =>
      finish(code === null ? { failure: `was ended by ${signal}` } : { code });
    const watch = (): void => {
      const isBusy = streams.poll();
      if (!isLate() && size <= FLOOD_LIMIT) timer = setTimeout(watch, isBusy ? 1 : IDLE_POLL_MS);
      else {
        stop();
        finish(late);
      }
    };
    running.add(stop);
    streams.connect(child);
    child.on("error", (error) => finish({ failure: `could not start (${error.message})` })).on("close", ended);
    // Something that it left in the background may hold Node's pipes open.
    if (!streams.isReadAtOnce) child.on("exit", (...how) => setTimeout(() => setImmediate(ended, ...how), 200).unref());
    if (background) child.on("spawn", () => finish({ code: 0 })).unref();
    else timer = setTimeout(watch, IDLE_POLL_MS);
  }).finally(streams.close);
}
