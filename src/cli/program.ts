import { Command, Option } from "commander";
import { version } from "../system/assets.ts";
import type { CommandSpec } from "./command.ts";
import { COMMANDS, nameOf } from "./specs/index.ts";
import { write } from "./terminal.ts";

export type Chosen = (spec: CommandSpec, command: Command) => void;

/** The parser for the command that `firstWord` names, or else for all. Parsing only tells `chosen` which one was asked for. */
export function buildProgram(chosen: Chosen, firstWord?: string): Command {
  const program = new Command("tackroom")
    .description("Set up every coding agent once, and prove that it took.")
    .version(version(), "-V, --version", "print the version")
    .helpOption("-h, --help", "show help")
    .helpCommand(false)
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => {}, writeOut: (text) => write(process.stdout, text) })
    .addHelpText("after", "\nStart with `tackroom init`. `tackroom <command> --help` has examples.");
  addCommonOptions(program, true);
  const all = Object.entries(COMMANDS).flatMap(([heading, specs]) => specs.map((spec) => ({ heading, spec })));
  const named = all.filter(({ spec }) => nameOf(spec) === firstWord);
  for (const { heading, spec } of named.length > 0 ? named : all)
    addCommand(program, spec, chosen).helpGroup(`${heading}:`);
  return program;
}

function addCommonOptions(command: Command, scoped: boolean): void {
  if (scoped) command.option("-g, --global", "use your own set-up in ~/.config/tackroom, not the project's");
  command
    .option("--cwd <dir>", "run as if started in this folder")
    .option("--json", "print one JSON object")
    .option("-y, --yes", "consent to what the command would ask");
}

function addCommand(parent: Command, spec: CommandSpec, chosen: Chosen): Command {
  const command = parent.command(spec.usage, { hidden: spec.hidden ?? false }).description(spec.summary);
  for (const [flags, help] of Object.entries(spec.options ?? {})) {
    const repeats = flags.endsWith("...>");
    const option = new Option(flags.replace("...>", ">"), repeats ? `${help} (repeatable)` : help);
    if (repeats) option.argParser((value: string, earlier: string[] | undefined) => [...(earlier ?? []), value]);
    command.addOption(option);
  }
  addCommonOptions(command, spec.scoped ?? false);
  if (spec.examples)
    command.addHelpText("after", `\nExamples:\n${spec.examples.map((line) => `  tackroom ${line}`).join("\n")}`);
  if (spec.notes) command.addHelpText("after", `\n${spec.notes}`);
  for (const inner of spec.subcommands ?? []) addCommand(command, inner, chosen);
  if (spec.load) command.action(() => chosen(spec, command));
  return command;
}
