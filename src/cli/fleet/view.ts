import { type Agent, exitCodeOf } from "../../fleet/agents.ts";
import { promptId } from "../../fleet/prompt.ts";
import type { Status } from "../../fleet/status.ts";
import type { AgentRecord } from "../../fleet/store.ts";
import { cyan, dim, green, printable, red, yellow } from "../terminal.ts";

export const STATUS_COLOURS: Readonly<Record<Status, (text: string) => string>> = {
  waiting: yellow,
  working: cyan,
  idle: green,
  exited: red,
  unknown: dim,
};

/** Variables are left out: their values may be secrets. */
export function recordView(record: AgentRecord): object {
  const { name, number, harness, workspace, root, instance, profile, model, effort, worktree } = record;
  const started = new Date(record.started || 0).toISOString();
  return { name, number, harness, workspace, root, instance, profile, model, effort, worktree, started };
}

export function agentView(agent: Agent): object {
  const { record, pane, status, source, since, line, prompt, signal } = agent;
  return {
    ...recordView(record),
    status,
    source,
    since: since && new Date(since).toISOString(),
    exitCode: exitCodeOf(agent),
    line,
    prompt: prompt && {
      id: promptId(prompt),
      question: prompt.question,
      context: prompt.context,
      choices: prompt.choices,
    },
    conversation: signal.conversation,
    tmux: { socket: record.socket, session: pane.sessionName, pane: pane.id },
  };
}

export function ageOf({ since, record }: Agent, now: number): string {
  const seconds = Math.max(0, Math.floor((now - (since ?? record.started)) / 1000));
  const [size, unit] = (
    [
      [86_400, "d"],
      [3600, "h"],
      [60, "m"],
    ] as const
  ).find(([each]) => seconds >= each) ?? [1, "s"];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** The question, the cause of an exit, or the last thing said. A pane's text never brings colours with it. */
export function gistOf(agent: Agent): string {
  const code = exitCodeOf(agent);
  const text = agent.prompt?.question || agent.line;
  return printable(code === undefined ? text : `exit ${code}${text && `: ${text}`}`).replace(/\s+/g, " ");
}
