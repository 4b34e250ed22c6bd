import { join } from "node:path";
import type { Headless } from "../../harness/headless.ts";
import { matcherTest } from "../../hooks/protocol.ts";
import { documentAt, globsOf } from "../../kinds/shared/native-document.ts";
import type { HookEvent } from "../../model/vocabulary.ts";
import { type Expectation, ownCopies } from "../expectations.ts";
import type { Step } from "./steps.ts";

/** A harmless tool call that the stand-in makes, so that hooks fire and scoped rules load. */
export interface Probe {
  /** The tool, by its portable name. */
  readonly tool: string;
  readonly step: Step;
}

export const TOKEN = "tackroom-probe";
export const EDITED = "tackroom-probe-edited";

export function eventOf({ item, copies }: Expectation): HookEvent | undefined {
  return item?.kind === "hook" ? item.event : copies[0]?.found?.hook?.event;
}

export function isToolEvent(event: HookEvent | undefined): boolean {
  return event === "PreToolUse" || event === "PostToolUse";
}

/** Whether a hook's matcher takes this portable tool, or for another event, this value. */
export function takes({ item, copies }: Expectation, tool: string): boolean {
  try {
    if (item?.kind === "hook") return matcherTest(item.matcher)(tool);
    return copies.some(({ found }) => {
      const matcher = found?.hook?.matcher;
      const native = found?.surface.harness.tools?.[tool] ?? tool;
      return !matcher || matcher === "*" || matcherTest(matcher)(native);
    });
  } catch (error) {
    // A matcher that is no regular expression takes nothing.
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

/** A path that the glob matches. */
export function sampleOf(glob: string): string | undefined {
  const sample = glob
    .replace(/\{([^{},]*)[^{}]*\}/g, "$1")
    .replace(/\[([^!^\]])[^\]]*\]/g, "$1")
    .replace(/\*\*\//g, `${TOKEN}/`)
    .replace(/(\*\*|\/)$/, (end) => `${end === "/" ? end : ""}${TOKEN}.txt`)
    .replace(/\*+/g, TOKEN)
    .replace(/\?/g, "x")
    .replace(/^\.?\//, "");
  // In a folder that starts with a dot, a new file could be taken for config.
  return sample === "" || /^!|[[\]{}:\\\0]|(^|\/)\.(?!github\/workflows\/)/.test(sample) ? undefined : sample;
}

/** For a rule that loads with a matching file: the file to read, relative to the project. */
export function sampleFor(expected: Expectation): string | undefined {
  const [copy] = ownCopies(expected);
  if (expected.storedAs !== "rule" || !copy) return undefined;
  return globsOf(copy.document).flatMap((glob) => sampleOf(glob) ?? [])[0];
}

/** `file` is a scratch file that the run may write, and `root` the project's folder. */
export function probesFor(expectations: readonly Expectation[], recipe: Headless, root: string, file: string): Probe[] {
  const samples = new Set(expectations.flatMap((expected) => sampleFor(expected) ?? []));
  const write: Probe = { tool: "Write", step: { write: file, text: TOKEN } };
  const edit: Probe = { tool: "Edit", step: { edit: file, old: TOKEN, text: EDITED } };
  const choices: Probe[][] = [
    [{ tool: "Bash", step: { shell: `echo ${TOKEN}` } }],
    ...(recipe.tools.write ? [[write], [write, { tool: "Read", step: { read: file } }]] : []),
    ...(recipe.tools.write && recipe.tools.edit ? [[write, edit]] : []),
  ];
  const chosen = new Set<Probe>();
  for (const hook of expectations.filter((expected) => isToolEvent(eventOf(expected)))) {
    const hasTool = ({ tool }: Probe): boolean => tool !== "Read" || hook.harness.tools?.Read !== undefined;
    const serves = (probe: Probe): boolean => hasTool(probe) && takes(hook, probe.tool);
    if ([...chosen].some(serves)) continue;
    for (const probe of choices.find((each) => each.some(serves)) ?? []) chosen.add(probe);
  }
  const servers = expectations.filter(({ kind }) => kind === "mcp").map(({ alias }) => alias.replace(/\W/g, "_"));
  return [
    ...(recipe.tools.list_mcp && servers.length > 0 ? [{ tool: "ListMcp", step: { listMcp: servers } }] : []),
    ...chosen,
    ...[...samples].map((sample) => ({ tool: "Read", step: { read: join(root, sample) } })),
  ];
}

/** Keys by which a command picks a model or an agent, or brings hooks. */
const STEERING = ["model", "agent", "context", "subtask", "hooks"];

/** Why a command is not invoked for proof; undefined where it can be. */
export function whyNotInvoked(expected: Expectation): string | undefined {
  if (!expected.harness.headless?.command) return "a headless run there expands no command.";
  const documents = expected.copies.flatMap(({ path, document }) => [document, documentAt(path) ?? document]);
  const [opening] = expected.harness.commands?.arguments?.shell?.split("{command}") ?? [];
  if (opening && documents.some(({ body }) => body.includes(opening)))
    return "invoking it would run its shell commands.";
  const key = STEERING.find((each) => documents.some(({ fields }) => fields[each] !== undefined));
  if (key !== undefined) return `it sets "${key}", so invoking it could leave the stand-in model.`;
  return /\s/.test(expected.alias) || telltaleOf(expected) === undefined ? "it has no text to know it by." : undefined;
}

/** The longest stretch of a command's text that no harness fills in. */
export function telltaleOf(expected: Expectation): string | undefined {
  const stretches = (ownCopies(expected)[0]?.document.body ?? "").split(
    /\n|\$\{[^}]*\}|\$\w+(?:\[\d+\])?|\$@|\{\{args\}\}|@\S+/,
  );
  const [longest = ""] = stretches.map((each) => each.trim()).sort((a, b) => b.length - a.length);
  return longest.length >= 6 ? longest : undefined;
}

/** The commands to invoke, a list for each run. Those that the harness lists to the model need none. */
export function commandBatches(expectations: readonly Expectation[], recipe: Headless): Expectation[][] {
  const commands = expectations.filter(
    (expected) =>
      expected.kind === "command" &&
      !expected.incidental &&
      !isListed(expected) &&
      whyNotInvoked(expected) === undefined,
  );
  return recipe.command?.several && commands.length > 0 ? [commands] : commands.map((command) => [command]);
}

export function isListed(expected: Expectation): boolean {
  const { fields, description } = ownCopies(expected)[0]?.document ?? {};
  const isOffered = fields?.["disable-model-invocation"] !== true && description !== "";
  return expected.storedAs === "command" && Boolean(expected.harness.commands?.listed) && isOffered;
}
