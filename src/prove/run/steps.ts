import { resolve } from "node:path";
import type { Headless } from "../../harness/headless.ts";
import type { ModelRequest, Reply, Script, Step, ToolCall } from "../../model/stand-in.ts";
import { fillDeep, type Values } from "./placeholders.ts";
import { type Keep, keepAll } from "./standin.ts";

export interface StepResult {
  /** What the harness told the model about the step; undefined if it never did. */
  output: string | undefined;
  /** For a `delegate` step: the subagent's requests, and the results of its own steps. */
  agent?: Conversation;
}

export interface Conversation {
  /** Its own requests: neither a subagent's, nor side requests such as for a title. */
  turns: ModelRequest[];
  steps: StepResult[];
}

interface Thread {
  conversation: Conversation;
  /** The text that marks a subagent's first request. */
  task?: string;
  turnsTaken: number;
  queue: { call: ToolCall; result: StepResult; ifOffered?: boolean }[];
  made: { callId: string; result: StepResult; output?: string }[];
}

export interface ScriptedSteps {
  script: Script;
  /** Filled in as the script runs. */
  main: Conversation;
  /** The arguments that the harness needs to allow these steps. */
  permits: string[];
  /** Aborted once the conversation goes on and on. */
  endless: AbortSignal;
}

/** A Stop hook may ask for more turns, and one that always does would keep a run going until its time is up. */
const SPARE_TURNS = 8;

function resultOf(request: ModelRequest, callId: string): string | undefined {
  return request.toolResults.find((result) => result.callId.includes(callId))?.text;
}

/** A script that takes the steps in order, and then says "done". */
export function scriptSteps(
  recipe: Headless,
  steps: Step[],
  cwd: string,
  { onAnswer, keep = keepAll }: { onAnswer?: (() => void) | undefined; keep?: Keep | undefined } = {},
  isConfigured: (file: string, server: string) => boolean = () => true,
): ScriptedSteps {
  const threads: Thread[] = [];
  const permits: string[] = [];
  const endless = new AbortController();

  function recipeCalls(job: keyof Headless["tools"], values: Values): ToolCall[] {
    const template = recipe.tools[job];
    if (!template) throw new Error(`This harness's headless recipe has no "${job}" tool.`);
    const calls = fillDeep([template].flat(), values);
    permits.push(
      ...calls.flatMap(({ permit = [], permit_in: file }) =>
        file === undefined || isConfigured(file, String(values.server)) ? permit : [],
      ),
    );
    return calls.map(({ name, namespace, input = {}, freeform }) => ({ tool: name, namespace, input, freeform }));
  }

  function callsFor(step: Step, result: StepResult): ToolCall[] {
    if ("shell" in step) return recipeCalls("shell", { command: step.shell });
    if ("read" in step) return recipeCalls("read", { path: resolve(cwd, step.read) });
    if ("write" in step) return recipeCalls("write", { path: resolve(cwd, step.write), text: step.text });
    if ("edit" in step) return recipeCalls("edit", { path: resolve(cwd, step.edit), old: step.old, text: step.text });
    if ("listMcp" in step) return recipeCalls("list_mcp", { servers: JSON.stringify(step.listMcp) });
    if ("delegate" in step) {
      const serial = String(threads.length);
      const task = `Carry out delegated task ${serial}.`;
      result.agent = addThread(step.steps ?? [], task).conversation;
      return recipeCalls("agent", { agent: step.delegate, task, serial });
    }
    if (!("mcp" in step)) return [step];
    const { server, tool, input } = step.mcp;
    return recipeCalls("mcp", { server, tool }).map((call, index, calls) =>
      index === calls.length - 1 ? { ...call, input: { ...call.input, ...input } } : call,
    );
  }

  function addThread(own: Step[], task?: string): Thread {
    const thread: Thread = { conversation: { turns: [], steps: [] }, task, turnsTaken: 0, queue: [], made: [] };
    threads.push(thread);
    for (const step of own) {
      const result: StepResult = { output: undefined };
      thread.conversation.steps.push(result);
      thread.queue.push(...callsFor(step, result).map((call) => ({ call, result, ifOffered: "listMcp" in step })));
    }
    if (task && recipe.tools.agent_done) {
      thread.queue.push(...recipeCalls("agent_done", {}).map((call) => ({ call, result: { output: undefined } })));
    }
    return thread;
  }

  const main = addThread(steps);

  function threadOf(request: ModelRequest): Thread | undefined {
    const continued = threads.findLast(({ made }) =>
      made.some(({ callId }) => resultOf(request, callId) !== undefined),
    );
    const subagent = threads.find(({ task }) => task !== undefined && request.text.includes(task));
    // Side requests offer no tools. A subagent may have none either, but nothing else that lacks them names its task.
    return continued ?? subagent ?? (request.tools.length > 0 ? main : undefined);
  }

  function script(request: ModelRequest, callId: string): Reply {
    const thread = threadOf(request);
    if (!thread) return { text: "done" };
    keep(thread.conversation.turns, request);
    if (++thread.turnsTaken > thread.made.length + SPARE_TURNS) endless.abort();
    const last = thread.made.at(-1);
    if (last) {
      last.output = resultOf(request, last.callId);
      // Without that result this is not the conversation's next turn, so it must not use up a step.
      if (last.output === undefined) return { text: "done" };
      const calls = thread.made.filter(({ result }) => result === last.result);
      last.result.output = calls.map(({ output }) => output).join("\n");
      onAnswer?.();
    }
    thread.queue = thread.queue.filter(
      ({ call, ifOffered }) => !ifOffered || request.tools.some(({ name }) => name === call.tool),
    );
    const next = thread.queue.shift();
    if (!next) return { text: "done" };
    thread.made.push({ callId, result: next.result });
    return next.call;
  }

  return { script, main: main.conversation, permits, endless: endless.signal };
}
