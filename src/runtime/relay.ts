import { readSync, writeSync } from "node:fs";
import type { Relay } from "../hooks/carriers/carrier.ts";
import { stopAll } from "../hooks/child.ts";
import { dispatch, locationOf, readDialect, readSpecs } from "../hooks/dispatch.ts";
import { moduleOf } from "../hooks/execute.ts";
import { ALL_HOOKS, combine, FAIL_CLOSED, parseObject, type Verdict, verdictOf } from "../hooks/protocol.ts";
import { fitVerdict, toPortable, toReply } from "../hooks/translate.ts";
import type { HookEvent } from "../model/vocabulary.ts";

const runtime = import.meta.dirname;

export const fire: Relay["fire"] = async (harness, event, payload) => {
  const specs = readSpecs(runtime, harness, event, ALL_HOOKS);
  return dispatch(readDialect(runtime, harness), event, payload, specs, (spec) =>
    locationOf(runtime, spec, process.env),
  );
};

export const commands: Relay["commands"] = (harness) => {
  const specs = readSpecs(runtime, harness, "SessionStart", ALL_HOOKS);
  return specs.flatMap((spec) => moduleOf(spec, locationOf(runtime, spec, process.env))?.commands ?? []);
};

/** For a registered command, whose last words are the harness, the event and the hook. The reply says the rest. */
export async function main(): Promise<void> {
  const [harness = "", name, hook = ""] = process.argv.slice(-3);
  const event = name as HookEvent;
  try {
    const payload = parseObject(readInput());
    const dialect = readDialect(runtime, harness);
    if (dialect.callers.some((variable) => process.env[variable])) return;
    const specs = readSpecs(runtime, harness, event, hook);
    if (specs.some((spec) => spec.module === undefined)) stopHooksWithThisProcess();
    const unread = (): Verdict => {
      const blank = toPortable(dialect, event, {}, "");
      const ending = { failure: "got no JSON event from the harness", stdout: "", stderr: "" };
      return fitVerdict(dialect, blank, combine(specs.map((spec) => verdictOf(spec, blank, ending))));
    };
    const verdict = payload
      ? await dispatch(dialect, event, payload, specs, (spec) => locationOf(runtime, spec, process.env))
      : unread();
    const reply = toReply(dialect, event, verdict);
    if (verdict.warning) write(2, `tackroom: ${verdict.warning}\n`);
    if (reply) write(1, JSON.stringify(reply));
  } catch (error) {
    write(2, `tackroom: the hook "${hook}" did not run: ${String(error)}. Run \`tackroom apply\`.\n`);
    if (process.argv.at(-4) === FAIL_CLOSED) process.exitCode = 2;
  }
}

function stopHooksWithThisProcess(): void {
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.once(signal, () => {
      stopAll();
      process.exit(0);
    });
  }
}

// Node's stream objects cost more to set up than the rest of the relay takes, so both ends use the descriptors.

function retrying<T>(act: () => T): T {
  for (;;) {
    try {
      return act();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function readInput(): string {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(65536);
    const length = retrying(() => readSync(0, chunk));
    if (length === 0)
      return Buffer.concat(chunks)
        .toString()
        .replace(/^\uFEFF/, "");
    chunks.push(chunk.subarray(0, length));
  }
}

function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) done += retrying(() => writeSync(descriptor, bytes, done));
}

if (require.main === module) void main();
