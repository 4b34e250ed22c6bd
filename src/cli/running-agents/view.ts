import { type AgentStatus, summaryOf } from "../../model/fleet.ts";
import { cyan, dim, green, printable, red, yellow } from "../terminal.ts";

export const STATUS_COLOURS: Readonly<Record<AgentStatus, (text: string) => string>> = {
  waiting: yellow,
  working: cyan,
  idle: green,
  exited: red,
  unknown: dim,
};

export function ageOf(since: number, now: number): string {
  const seconds = Math.max(0, Math.floor((now - since) / 1000));
  const [size, unit] = (
    [
      [86_400, "d"],
      [3600, "h"],
      [60, "m"],
    ] as const
  ).find(([each]) => seconds >= each) ?? [1, "s"];
  return `${Math.floor(seconds / size)}${unit}`;
}

/** A pane's text never brings colours with it. */
export function gistOf(agent: Parameters<typeof summaryOf>[0]): string {
  return printable(summaryOf(agent)).replace(/\s+/g, " ");
}
