// A hook's stdin, stdout and stderr. Node's own pipes are sockets, which Linux will not open as /dev/stdin or /dev/stderr,
// so a script that names those would fail, and its guard with it. So stdin is a file, and the outputs are named pipes.

import type { ChildProcess, StdioOptions } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, readSync, rmdirSync, unlinkSync, writeFileSync } from "node:fs";
import { builtin } from "./builtin.ts";

export interface Streams {
  readonly stdio: StdioOptions;
  /** Whether all that a process wrote can be read as soon as it has ended. */
  readonly isReadAtOnce: boolean;
  connect(child: ChildProcess): void;
  /** Hands over what has been written since the last call, and says whether there was any. */
  poll(): boolean;
  close(): void;
}

/** Takes a piece of stdout (0) or stderr (1). */
export type Collect = (stream: 0 | 1, bytes: Buffer) => void;

export function streamsFor(input: string, collect: Collect): Streams {
  const folders = process.platform === "win32" ? [] : [process.env.TMPDIR, "/tmp"];
  for (const folder of folders) {
    const streams = folder && namedPipes(folder, input, collect);
    if (streams) return streams;
  }
  return nodePipes(input, collect);
}

function namedPipes(parent: string, input: string, collect: Collect): Streams | undefined {
  const open: number[] = [];
  const opened = (path: string, flags: number): number => open[open.push(openSync(path, flags)) - 1] as number;
  const close = (): void => {
    for (const descriptor of open.splice(0)) closeSync(descriptor);
    removeNames();
  };
  const made: (() => void)[] = [];
  const removeNames = (): void => {
    for (const remove of made.splice(0)) {
      try {
        remove();
      } catch {
        // It was never made.
      }
    }
  };
  try {
    const folder = mkdtempSync(`${parent}/tackroom-`);
    const [file, ...pipes] = ["in", "out", "err"].map((name) => `${folder}/${name}`) as [string, ...string[]];
    made.push(...[file, ...pipes].map((path) => () => unlinkSync(path)), () => rmdirSync(folder));
    writeFileSync(file, input);
    const env = { PATH: `${process.env.PATH ?? ""}:/usr/bin:/bin` };
    builtin("node:child_process").spawnSync("mkfifo", pipes, { stdio: "ignore", env });
    const readers = pipes.map((path) => opened(path, constants.O_RDONLY | constants.O_NONBLOCK));
    // Open for reading too, so that what a hook leaves running is not ended by its next write.
    const stdio = [opened(file, constants.O_RDONLY), ...pipes.map((path) => opened(path, constants.O_RDWR))];
    const poll = (): boolean =>
      readers.map((reader, stream) => readWaiting(reader, stream as 0 | 1, collect)).includes(true);
    return { stdio, isReadAtOnce: true, connect: removeNames, poll, close };
  } catch {
    close();
    return undefined;
  }
}

/** A pipe holds at most a megabyte, so this empties it, and returns although a writer may go on for ever. */
function readWaiting(reader: number, stream: 0 | 1, collect: Collect): boolean {
  let total = 0;
  try {
    for (let length = 1; length > 0 && total <= 1 << 20; total += length) {
      const bytes = Buffer.allocUnsafe(65536);
      length = readSync(reader, bytes);
      collect(stream, Buffer.from(bytes.subarray(0, length)));
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
  }
  return total > 0;
}

function nodePipes(input: string, collect: Collect): Streams {
  let outputs: ChildProcess["stdout"][] = [];
  return {
    stdio: "pipe",
    isReadAtOnce: false,
    connect(child) {
      outputs = [child.stdout, child.stderr];
      for (const stream of [0, 1] as const) outputs[stream]?.on("data", (bytes: Buffer) => collect(stream, bytes));
      child.stdin?.on("error", () => {}).end(input);
    },
    poll: () => false,
    close() {
      for (const output of outputs) output?.destroy();
    },
  };
}
