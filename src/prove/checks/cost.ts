import { kindModule } from "../../kinds/index.ts";
import { type Expectation, ownCopies } from "../../kinds/shared/expectation.ts";
import type { HarnessCost, ItemCost } from "../../model/checks.ts";
import { countTokens } from "../../system/tokens.ts";
import { type CheckInput, expectationsFor } from "../input.ts";
import { hiddenFault, subfolderFault } from "../judge/faults.ts";

/** Whether the harness leaves out each of its files, such as a skill whose frontmatter is too loose for it. */
export function isDropped({ files }: CheckInput, expected: Expectation): boolean {
  const [{ flaw }, copies] = [kindModule(expected.kind), ownCopies(expected)];
  return !expected.item && flaw !== null && copies.length > 0 && copies.every((copy) => flaw(expected, copy, files));
}

/** What loads on use is most of the text, so a caller that needs only each request's tokens leaves it out. */
export function costsIn(input: CheckInput, { onUse = true } = {}): HarnessCost[] {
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
      .filter(
        (each) =>
          !each.unsupported &&
          !each.hold &&
          !isDropped(input, each) &&
          !each.incidental &&
          !hiddenFault(input, each) &&
          !subfolderFault(each, input),
      )
      .map((expected): ItemCost => {
        const { kind, name, scope, item } = expected;
        const [copy] = ownCopies(expected);
        const texts =
          copy && kindModule(kind).cost?.(expected, copy.document, { files: input.files, home: input.machine.home });
        // Identical instruction files are sent once.
        const isRepeat = texts !== undefined && kind === "instructions" && sent.has(`${scope} ${texts.always}`);
        sent.add(`${scope} ${texts?.always}`);
        const always = texts ? (isRepeat ? 0 : tokensOf(texts.always)) : null;
        const later = texts && onUse ? tokensOf(texts.onUse) : null;
        return { kind, name, scope, managed: item !== undefined, always, onUse: later };
      });
    return { key: harness.key, tokens: items.reduce((sum, { always }) => sum + (always ?? 0), 0), items };
  });
}
