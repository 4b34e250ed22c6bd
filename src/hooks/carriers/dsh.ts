import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { HookEvent } from "../../model/vocabulary.ts";
import type { Verdict } from "../protocol.ts";
import { contained, fire, fromHere, identity, joined, relay, setup, take, textOf } from "./carrier.ts";

interface Message {
  content?: { type: string; text?: string }[];
  source?: { kind: string };
}
interface Agent {
  id: string;
  session: { header: { cwd?: string; origin?: string } };
  steer(message: Message): void;
  cancel(cause: { kind: "hook"; reason: string }): void;
}
interface Step {
  kind: string;
  messages?: Message[];
}
interface Call {
  callId?: string;
  name: string;
  arguments: object;
  agent?: Agent;
}
interface Outcome {
  kind?: string;
  value?: unknown;
  additionalContexts?: Message[];
}
interface Cordis {
  on(event: string, listener: (...args: never[]) => Promise<unknown>): void;
  effect(start: () => () => Promise<unknown>): void;
  /** Runs `use` once the services are there, which in some profiles is never. */
  inject(services: string[], use: (context: Cordis) => Promise<unknown>): void;
  skills: { register(skill: object): unknown };
  commands: { register(command: object): unknown };
}

export const name = `tackroom-${identity}`;

/** DSH has no hook file, so this Cordis plugin runs the hooks. Cordis undoes all that it registers on disposal. */
export async function apply(context: Cordis): Promise<void> {
  await contained(async () => carryHooks(context))();
  await contained(async () => {
    if (setup.skills?.length) context.inject(["skills"], contained(registerSkills));
    if (setup.hooks) context.inject(["commands"], contained(registerCommands));
  })();
}

/** DSH lists a name once, and prefers the project's own folder where it finds that. */
async function registerSkills({ skills }: Cordis): Promise<void> {
  for (const { name: skill, description, folder } of setup.skills ?? []) {
    const path = fromHere(folder);
    const content = readFileSync(join(path, "SKILL.md"), "utf8").replace(/^---\r?\n[\s\S]*?\n---\s*\n/, "");
    skills.register({
      name: skill,
      description,
      source: "runtime",
      content,
      resourceBase: { kind: "directory", path },
    });
  }
}

/** These run outside the model's history. */
async function registerCommands({ commands }: Cordis): Promise<void> {
  for (const { name: command, description, hint, run } of relay().commands(setup.harness)) {
    const handler = async ({ agent, rawInput }: { agent: Agent; rawInput: string }): Promise<object> => {
      const { ok, text } = await run(rawInput, agent.session.header.cwd);
      return { kind: ok ? "success" : "error", text };
    };
    try {
      commands.register({ name: command, description, input: { hint }, handler });
    } catch {
      // Another layer's carrier, or a plugin, has brought it already.
    }
  }
}

function message(text: string): Message {
  // Later versions refuse the source kind "plugin", so the carrier has its own.
  const source = { kind: "tackroom", form: "instructions" };
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source } as Message;
}

function carryHooks(context: Cordis): void {
  const sessions = new Map<string, Agent>();
  const continued = new Set<string>();
  const compacted = new WeakSet<Agent["session"]>();
  const openings = new Map<string, string | undefined>();
  const callContexts = new Map<unknown, string | undefined>();
  const isChild = (agent: Agent): boolean => agent.session.header.origin === "subagent";
  const run = async (event: HookEvent, agent: Agent | undefined, more: object = {}): Promise<Verdict> => {
    const verdict = await fire(event, {
      session_id: agent?.id ?? "",
      cwd: agent?.session.header.cwd ?? process.cwd(),
      ...more,
    });
    const reason = verdict.stop;
    if (reason !== undefined) await contained(async () => agent?.cancel({ kind: "hook", reason }))();
    return verdict;
  };

  // In 0.1 `agent/created` is not awaited, so the start's context also joins the first step that a user drives.
  const onStep = contained(
    async ({ agent, messages, turn }: { agent: Agent; messages: Message[]; turn: number }, step: Step) => {
      const prompts = messages.filter(({ source }) => source?.kind === "user");
      if (step.kind !== "enter" || prompts.length === 0 || isChild(agent)) return step;
      const first = sessions.has(agent.id) ? undefined : turn > 1 ? "resume" : "startup";
      const source = compacted.delete(agent.session) ? "compact" : first;
      sessions.set(agent.id, agent);
      // Where this prompt is refused, the start's context waits for the next.
      if (source) openings.set(agent.id, (await run("SessionStart", agent, { source })).context);
      const verdict = await run("UserPromptSubmit", agent, {
        prompt: textOf(prompts.flatMap(({ content }) => content ?? [])),
      });
      if (verdict.deny !== undefined) {
        console.error(verdict.deny);
        return { kind: "reject" };
      }
      const text = joined(take(openings, agent.id), verdict.context);
      return text ? { ...step, messages: [...(step.messages ?? []), message(text)] } : step;
    },
  );
  context.on("agent/pre-step", async (payload: Parameters<typeof onStep>[0], next: () => Promise<Step>) => {
    const step = await next();
    return (await onStep(payload, step)) ?? step;
  });

  context.on(
    "session/event",
    contained(async (session: Agent["session"], { type, data }: { type: string; data?: { error?: unknown } }) => {
      if (type !== "compaction/end" || data?.error !== undefined) return;
      compacted.add(session);
      await run(
        "PostCompact",
        [...sessions.values()].find((agent) => agent.session === session),
      );
    }),
  );

  const onCall = contained(async (call: Call) => {
    const verdict = await run("PreToolUse", call.agent, { tool_name: call.name, tool_input: call.arguments });
    callContexts.set(call.callId, verdict.context);
    return verdict;
  });
  context.on("tools/pre-execute", async (call: Call, next: () => Promise<{ kind: string }>) => {
    const { deny, ask } = (await onCall(call)) ?? {};
    if (deny !== undefined) {
      callContexts.delete(call.callId);
      return { kind: "deny", reason: deny };
    }
    // A question must not take the place of another plugin's denial.
    const decision = await next();
    return ask === undefined || decision.kind === "deny" ? decision : { kind: "ask", reason: ask };
  });

  const onResult = contained(async (call: Call, result: Message & { isError?: boolean }, given: Outcome) => {
    if (!callContexts.has(call.callId)) return given;
    const [about, shown] = [{ tool_name: call.name, tool_input: call.arguments }, textOf(result.content)];
    const verdict = await run("PostToolUse", call.agent, { ...about, tool_response: shown, is_error: result.isError });
    const failure = result.isError ? await run("PostToolUseFailure", call.agent, { ...about, error: shown }) : {};
    const text = joined(take(callContexts, call.callId), verdict.context, failure.context);
    const { value: _value, ...rest } = given;
    const isReplaced = verdict.output !== undefined && given.kind === "accept";
    const outcome = isReplaced ? { ...rest, content: [{ type: "text", text: String(verdict.output) }] } : given;
    return text ? { ...outcome, additionalContexts: [...(given.additionalContexts ?? []), message(text)] } : outcome;
  });
  context.on("tools/post-execute", async (call: Call, result: Message, next: () => Promise<object>) => {
    const outcome = await next();
    return (await onResult(call, result, outcome)) ?? outcome;
  });

  context.on(
    "agent/turn-stopping",
    contained(async ({ agent }: { agent: Agent }) => {
      const { deny } = await run(isChild(agent) ? "SubagentStop" : "Stop", agent, {
        stop_hook_active: continued.delete(agent.id),
      });
      if (deny === undefined) return;
      continued.add(agent.id);
      agent.steer(message(deny));
    }),
  );
  context.effect(() =>
    contained(() => Promise.all([...sessions.values()].map((agent) => run("SessionEnd", agent, { reason: "other" })))),
  );
}
