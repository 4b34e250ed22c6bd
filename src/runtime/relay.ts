import { readSync, writeSync } from "node:fs";
import type { Relay } from "../hooks/carriers/carrier.ts";
import { stopAll } from "../hooks/child.ts";
import type { Dialect } from "../hooks/dialect.ts";
import { dispatch, isOthersCall, locationOf, readDialect, readSpecs } from "../hooks/dispatch.ts";
import { moduleOf } from "../hooks/execute.ts";
import type { HookSpec } from "../hooks/protocol.ts";
import { ALL_HOOKS, FAIL_CLOSED, HELD_CONTEXT, parseObject, type Verdict } from "../hooks/protocol.ts";
import { fitVerdict, toReply } from "../hooks/reply.ts";
import { holdContext, takeHeldContext } from "../hooks/session-notes.ts";
import { toPortable } from "../hooks/translate.ts";
import { combine, verdictOf } from "../hooks/verdict.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import { HOOK_EVENTS } from "../model/vocabulary.ts";

const runtime = __dirname;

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

/** For a registered command, which names the harness, the event and the hook. The reply says the rest. */
export async function main(): Promise<void> {
  const { argv } = process;
  // Words that were meant for the shell may follow these.
  const at = argv.findIndex((word, index) => index > 1 && HOOK_EVENTS.some((event) => event === word));
  const [harness = "", name, hook = ""] = argv.slice(at - 1);
  const [event, failsClosed] = [name as HookEvent, argv[at - 2] === FAIL_CLOSED];
  try {
    const payload = parseObject(readInput());
    const dialect = readDialect(runtime, harness);
    if (isOthersCall(dialect, payload ?? {}, process.env)) return;
    const portable = toPortable(dialect, event, payload ?? {}, "");
    if (hook === HELD_CONTEXT) return answer(dialect, event, { context: takeHeldContext(portable, runtime) });
    const specs = readSpecs(runtime, harness, event, hook);
    if (failsClosed && !specs.some(({ failClosed }) => failClosed))
      throw new Error("its settings are not as registered");

    const unread = (): Verdict => {
      const ending = { failure: "got no JSON event from the harness", stdout: "", stderr: "" };
      return fitVerdict(dialect, portable, combine(specs.map((spec) => verdictOf(spec, portable, ending))));
    };
    const running =
      payload && dispatch(dialect, event, payload, specs, (spec) => locationOf(runtime, spec, process.env));
    if (specs.some(isProcess)) stopHooksWithThisProcess(failsClosed ? 2 : 0);
    const verdict = running ? await running : unread();
    const { context } = verdict;
    const isHeld =
      dialect.events[event]?.holds_context &&
      context &&
      specs.some(isProcess) &&
      holdContext(portable, runtime, context);
    answer(dialect, event, isHeld ? { ...verdict, context: undefined } : verdict);
  } catch (error) {
    write(2, `tackroom: the hook "${hook}" did not run: ${String(error)}. Run \`tackroom apply\`.\n`);
    if (failsClosed) process.exitCode = 2;
  }
}

const isProcess = ({ script, command }: HookSpec): boolean => (script ?? command) !== undefined;

function answer(dialect: Dialect, event: HookEvent, verdict: Verdict): void {
  const { asIs, warning } = verdict;
  const reply = asIs ? undefined : toReply(dialect, event, verdict);
  write(2, asIs?.stderr ?? (warning ? `tackroom: ${warning}\n` : ""));
  write(1, asIs?.stdout ?? (reply ? JSON.stringify(reply) : ""));

  process.exit(asIs?.code ?? 0);
}

function stopHooksWithThisProcess(exitCode: number): void {
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.once(signal, () => {
      stopAll();
      process.exit(exitCode);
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
