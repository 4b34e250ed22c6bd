import { statSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, CommanderError } from "commander";
import { errorCode, messageOf, TackroomError } from "../model/errors.ts";
import { forGlobal } from "../model/wording.ts";
import type { CommandSpec, Format, Invocation, Outcome } from "./command.ts";
import { FORMATS } from "./command.ts";
import { buildProgram } from "./program.ts";
import { clearProgress, printJson, printLines, progress } from "./terminal.ts";

export async function main(words: readonly string[]): Promise<void> {
  const end = words.indexOf("--");
  const json = words.slice(0, end < 0 ? undefined : end).includes("--json");
  const output: Output = { json, format: "text", cwd: "." };
  try {
    if (words[0] === "complete") return await (await import("./complete.ts")).complete(words.slice(end + 1));
    const outcome = await run(words, output);
    clearProgress();
    if (outcome) await report(outcome, output);
  } catch (error) {
    clearProgress();
    await fail(error, output);
  }
}

/** How the result or the error is printed. It is filled in as the words are parsed. */
interface Output {
  json: boolean;
  format: Format;
  cwd: string;
}

async function run(words: readonly string[], output: Output): Promise<Outcome | undefined> {
  let choice: { spec: CommandSpec; command: Command } | undefined;
  const program = buildProgram((spec, command) => {
    choice = { spec, command };
  }, words[0]);
  if (words.length === 0 && (await hasAgentsToShow())) return run(["ps"], output);
  if (words.length === 0) return { result: { ok: true }, lines: () => program.helpInformation().trimEnd().split("\n") };
  program.parse(words, { from: "user" });
  if (!choice?.spec.load) return undefined;
  const invocation = invocationOf(choice.command, words, choice.spec.options?.["--format <format>"] !== undefined);
  Object.assign(output, { format: invocation.format, cwd: invocation.call.cwd });
  try {
    return await (await choice.spec.load())(invocation as Invocation<never>);
  } catch (error) {
    if (error instanceof TackroomError && invocation.call.global) error.message = forGlobal(error.message);
    throw error;
  }
}

async function hasAgentsToShow(): Promise<boolean> {
  if (!process.stdout.isTTY || !process.stdin.isTTY) return false;
  return (await import("../app/running-agents/ps.ts")).agentNames().length > 0;
}

/** A `--` may also be an option's value, so it counts only where all that follows it ended up as arguments. */
function passedOn(words: readonly string[], args: readonly string[]): readonly string[] {
  const tails = words.flatMap((word, index) => (word === "--" ? [words.slice(index + 1)] : []));
  return tails.find((tail) => tail.every((word, index) => word === args[args.length - tail.length + index])) ?? [];
}

function formatOf(given: string | undefined, json: boolean): Format {
  const format = FORMATS.find((each) => each === (given ?? "text"));
  if (!format) throw new TackroomError("usage", `--format takes ${FORMATS.join(", ")}, and not "${given}".`);
  if (json && format !== "text") throw new TackroomError("usage", "give either --json or --format, not both.");
  return format;
}

function invocationOf(command: Command, words: readonly string[], hasFormats: boolean): Invocation {
  const options = command.optsWithGlobals<{
    cwd?: string;
    format?: string;
    json?: boolean;
    yes?: boolean;
    global?: boolean;
    dryRun?: boolean;
  }>();
  const cwd = resolve(options.cwd ?? ".");
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new TackroomError("bad_cwd", `${cwd}: no such folder.`);
  const json = options.json ?? false;
  const yes = options.yes ?? false;
  const format = formatOf(hasFormats ? options.format : undefined, json);
  const isInteractive = (): boolean =>
    !json && format === "text" && Boolean(process.stdout.isTTY && process.stdin.isTTY);
  const { dryRun, global } = options;
  return {
    call: {
      cwd,
      // Commands spread their flags into a call. `--yes` must still reach `consent`, which shows what is agreed to.
      yes: false,
      global,
      dryRun,
      diff: dryRun && !json,
      progress: format === "github" ? undefined : ({ message }) => progress(message),
      consent:
        yes || isInteractive()
          ? async (request) =>
              (await import("./prompts.ts")).askConsent(
                request,
                yes,
                json || format !== "text" ? process.stderr : process.stdout,
                format === "github",
              )
          : undefined,
      choose: isInteractive() ? async (question) => (await import("./prompts.ts")).ask(question) : undefined,
    },
    args: command.args,
    passed: passedOn(words, command.args),
    options,
    json,
    format,
    yes,
    interactive: isInteractive(),
  };
}

async function report(
  { result, lines, report: forCi, exitCode }: Outcome,
  { json, format, cwd }: Output,
): Promise<void> {
  process.exitCode = exitCode ?? (result.ok ? 0 : 1);
  if (json) printJson(result);
  else if (format !== "text" && forCi) (await import("./ci/print.ts")).printReport(await forCi(), format, cwd);
  else printLines(lines());
}

async function fail(error: unknown, { json, format, cwd }: Output): Promise<void> {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  process.exitCode = 2;
  const known = error instanceof TackroomError;
  const usage = error instanceof CommanderError;
  const code = known ? error.code : usage ? "usage" : errorCode(error) ? "io_error" : "internal_error";
  let message = messageOf(error);
  if (usage)
    message =
      error.code === "commander.help"
        ? "name one of the commands."
        : `${message
            .replace(/^error: /, "")
            .replace("\n", " ")
            .replace(/[^.?)]$/, "$&.")} See --help.`;
  if (code === "internal_error") message = `${message}. This is a fault in tackroom; TACKROOM_DEBUG=1 shows where.`;
  if (json) printJson({ ok: false, error: { code, message }, ...(known && error.details) });
  else if (format === "github") (await import("./ci/print.ts")).printFailure(message, cwd);
  else (await import("./layout.ts")).printError(message);
  if (process.env.TACKROOM_DEBUG) console.error(error);
}
