import type { Headless } from "../../harness/headless.ts";
import type { Harness } from "../../harness/schema.ts";
import type { Path } from "../../model/paths.ts";
import { type Evidence, missing, type Observation, unchecked } from "../shared/evidence.ts";
import { type Expectation, type NativeExpectation, ownCopies } from "../shared/expectation.ts";
import type { Found } from "../shared/found.ts";
import { isListedCommand, listingEvidence, unlisted } from "../shared/listing.ts";
import { documentAt } from "../shared/native-document.ts";
import type { ParsedFiles } from "../shared/parsed-files.ts";
import { runsShell, steadyText } from "./placeholders.ts";

/** Keys by which a command picks a model or an agent, or brings hooks. */
const STEERING = ["model", "agent", "context", "subtask", "hooks"];

/** Why a command is not invoked for proof; undefined where it can be. */
function whyNotInvoked(expected: Expectation, files: ParsedFiles): string | undefined {
  if (!expected.harness.headless?.command) return "a headless run there expands no command.";
  const documents = expected.copies.flatMap(({ path, document }) => [document, documentAt(files, path) ?? document]);
  if (documents.some(({ body }) => runsShell(body, expected.harness.commands?.arguments)))
    return "invoking it would run its shell commands.";
  const key = STEERING.find((each) => documents.some(({ fields }) => fields[each] !== undefined));
  if (key !== undefined) return `it sets "${key}", so invoking it could leave the stand-in model.`;
  return /\s/.test(expected.alias) || telltaleOf(expected) === undefined ? "it has no text to know it by." : undefined;
}

/** The commands to invoke, a list for each run. Those that the harness lists to the model need none. */
export function commandBatches(
  expectations: readonly Expectation[],
  recipe: Headless,
  files: ParsedFiles,
): Expectation[][] {
  const commands = expectations.filter(
    (expected) =>
      expected.kind === "command" &&
      !expected.incidental &&
      !isListedCommand(expected) &&
      whyNotInvoked(expected, files) === undefined,
  );
  return recipe.command?.several && commands.length > 0 ? [commands] : commands.map((command) => [command]);
}

function telltaleOf(expected: Expectation): string | undefined {
  return steadyText(ownCopies(expected)[0]?.document.body ?? "", expected.harness.commands?.arguments);
}

export function expectCommand(
  { name }: Found,
  { commands }: Harness,
  path: Path,
  files: ParsedFiles,
): NativeExpectation {
  return {
    document: documentAt(files, path),
    alias: name.replaceAll("/", commands?.separator ?? "/"),
    unsupported: name.includes("/") && !commands?.separator ? "it reads no commands in subfolders" : undefined,
  };
}

export function judgeCommand(expected: Expectation, { first, invoked, files }: Observation): Evidence {
  const { harness, alias } = expected;
  if (isListedCommand(expected))
    return listingEvidence(expected, first, harness.headless?.bare_skill) ?? unlisted(expected, harness.skills?.drops);
  const prompt = invoked.get(expected);
  if (prompt === undefined)
    return unchecked(whyNotInvoked(expected, files) ?? "it takes a run of its own; add --commands.");
  if (!prompt.includes(telltaleOf(expected) ?? "")) return missing("invoking it does not bring its text.");
  const text = first.listings(alias, ownCopies(expected)[0]?.document.description ?? "").join("\n");
  return { result: "loaded", reason: "invoking it brings its text.", text };
}
