import { type Command as Completion, RootCommand } from "@bomb.sh/tab";
import type { CommandSpec } from "./command.ts";
import { COMMANDS } from "./specs/index.ts";
import { printable } from "./terminal.ts";

/** Answers the completion script's `tackroom complete -- WORDS…`. */
export async function complete(words: readonly string[]): Promise<void> {
  const root = new RootCommand();
  const add = async (spec: CommandSpec, parents: readonly string[]): Promise<void> => {
    const [name = "", ...args] = spec.usage.split(" ");
    const path = [...parents, name];
    const command = root.command(path.join(" "), spec.summary);
    if (path.every((step, index) => words[index] === step)) await describe(command, spec, args);
    for (const inner of spec.subcommands ?? []) if (!inner.hidden) await add(inner, path);
  };
  for (const spec of Object.values(COMMANDS).flat()) if (!spec.hidden) await add(spec, []);
  root.parse([...words]);
}

async function describe(command: Completion, spec: CommandSpec, args: readonly string[]): Promise<void> {
  const offer = async (name: string): Promise<(add: (value: string, description: string) => void) => void> => {
    // Completion must stay silent in a folder that has no set-up, or a broken one.
    const values = (await spec.completes?.[name]?.().catch(() => [])) ?? [];
    return (add) => {
      for (const value of values) if (/^[^\s$`'"\\;&|<>()]+$/.test(value)) add(printable(value), "");
    };
  };
  for (const arg of args)
    command.argument(arg.replace(/[^\w-]/g, ""), await offer(arg.replace(/[^\w-]/g, "")), arg.includes("..."));
  const common = {
    "--cwd <dir>": "run in this folder",
    "--json": "print JSON",
    "--yes": "consent",
    ...(spec.scoped && { "--global": "your own set-up" }),
  };
  for (const [flags, help] of Object.entries({ ...spec.options, ...common })) {
    const name = /--([\w-]+)/.exec(flags)?.[1] ?? "";
    if (flags.includes("<")) command.option(name, help, await offer(name));
    else command.option(name, help);
  }
}
