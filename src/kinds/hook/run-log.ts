import { valueAt } from "../../formats/editor.ts";
import { HOOK_LOG, type LogEntry, parseObject } from "../../hooks/protocol.ts";
import type { HookRun } from "../shared/evidence.ts";
import type { Expectation } from "../shared/expectation.ts";
import { bytesAt } from "../shared/native-document.ts";
import { commandOf } from "./read.ts";

const FOREIGN = "foreign";

/**
 * The shell line of an unmanaged hook, made to log its start and its exit code as the relay does. Undefined where no
 * POSIX shell is sure to run it. Identical lines stay identical, since some harnesses run those once.
 */
export function withLogging(expected: Expectation): string | undefined {
  const command = foreignCommand(expected);
  const handler = expected.copies[0]?.found?.hook?.handler;
  const isShell = valueAt(handler, ["args"]) === undefined && valueAt(handler, ["shell"]) !== "powershell";
  if (command === undefined || !isShell || process.platform === "win32") return undefined;
  const log = `>> "\${${HOOK_LOG}}"`;
  return `echo start ${expected.name} ${log}; trap 'echo end ${expected.name} $? ${log}' EXIT; ${command}`;
}

export function readHookLog(path: string): HookRun[] {
  const lines = bytesAt(path)?.toString().split("\n") ?? [];
  return lines.flatMap((line): HookRun[] => {
    const [, phase, hook = "", code] = /^(start|end) (\S+)(?: (\d+))?$/.exec(line) ?? [];
    if (phase === "start" || phase === "end") return [{ phase, hook, layer: FOREIGN, code: Number(code ?? 0) }];
    const entry = parseObject(line);
    return entry ? [entry as unknown as LogEntry] : [];
  });
}

export function runsOf({ item, name, scope }: Expectation, log: readonly HookRun[]): HookRun[] {
  const isOwn = (layer: string): boolean =>
    item ? layer !== FOREIGN && (layer === "global") === (scope === "global") : layer === FOREIGN;
  return log.filter(({ hook, layer }) => hook === name && isOwn(layer));
}

/** The shell line of a hook that tackroom did not write. */
export function foreignCommand({ copies }: Expectation): string | undefined {
  const handler = copies[0]?.found?.hook?.handler;
  return handler === undefined ? undefined : commandOf(handler);
}
