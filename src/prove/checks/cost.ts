import { basename } from "node:path";
import { documentAt, globsOf, importsOf } from "../../kinds/shared/native-document.ts";
import type { HarnessCost, ItemCost } from "../../model/checks.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { countTokens } from "../../system/tokens.ts";
import { type Expectation, ownCopies } from "../expectations.ts";
import { type CheckInput, expectationsFor } from "../input.ts";
import { hiddenFault } from "../judge/faults.ts";
import { listedDescription } from "./limits.ts";

export function costsIn(input: CheckInput): HarnessCost[] {
  // Most harnesses get the same text.
  const counted = new Map<string, number>();
  const tokensOf = (text: string): number => {
    const tokens = counted.get(text) ?? countTokens(text.trim());
    counted.set(text, tokens);
    return tokens;
  };
  return input.harnesses.map((harness) => {
    const sent = new Set<string>();
    const items = expectationsFor(input, harness)
      .filter((each) => !each.unsupported && !each.hold && !each.incidental && !hiddenFault(input, each))
      .map((expected): ItemCost => {
        const { kind, name, scope, item } = expected;
        const texts = textsOf(input, expected);
        // Identical instruction files are sent once.
        const isRepeat = texts !== undefined && kind === "instructions" && sent.has(`${scope} ${texts.always}`);
        sent.add(`${scope} ${texts?.always}`);
        const always = texts ? (isRepeat ? 0 : tokensOf(texts.always)) : null;
        return { kind, name, scope, managed: item !== undefined, always, onUse: texts ? tokensOf(texts.onUse) : null };
      });
    return { key: harness.key, tokens: items.reduce((sum, { always }) => sum + (always ?? 0), 0), items };
  });
}

function textsOf({ machine }: CheckInput, expected: Expectation): { always: string; onUse: string } | undefined {
  const { harness, alias, storedAs, item } = expected;
  const [copy] = ownCopies(expected);
  if (!copy || storedAs === "mcp" || storedAs === "hook" || storedAs === "plugin") return undefined;
  const { body, description } = copy.document;
  if (storedAs === "agent")
    return { always: harness.agents?.shape === "structured" ? alias : `${alias}: ${description}`, onUse: body };
  if (storedAs === "skill" || storedAs === "command") {
    const listed = listedDescription(expected);
    return { always: listed === undefined ? "" : `${alias}: ${listed}`, onUse: body };
  }
  if (storedAs === "rule" && globsOf(copy.document).length > 0) return { always: "", onUse: body };
  const imports =
    harness.context?.imports && expected.kind === "instructions" ? importsOf(copy.path, machine.home) : [];
  const imported = imports.filter((path) => basename(path) !== INSTRUCTIONS_FILE).map((path) => documentAt(path)?.body);
  // A rule that the harness cannot scope may be only a pointer to its text.
  const pointedTo = item?.kind === "rule" && !body.includes(item.body.trim()) ? item.body : "";
  return { always: [body, ...imported].join("\n").trim(), onUse: pointedTo };
}
