// What a model got before a take-over, and no longer gets after it.

import { posix } from "node:path";
import { importsOf } from "../kinds/instructions/imports.ts";
import { documentAt } from "../kinds/shared/native-document.ts";
import { Prompt } from "../kinds/shared/prompt.ts";
import type { Loss } from "../model/adoption.ts";
import { INSTRUCTIONS_FILE } from "../model/item.ts";
import { idOf } from "../model/item-id.ts";
import { type HarnessProof, hasFailed, type ItemProof } from "../model/proof.ts";
import { count } from "../model/wording.ts";
import { type CheckInput, expectationsFor, isText } from "./input.ts";
import type { Proof } from "./prove.ts";

export function lossesBetween(input: CheckInput, before: Proof, after: Proof): Loss[] {
  return before.harnesses.flatMap((old): Loss[] => {
    const now = after.harnesses.find(({ key }) => key === old.key);
    const [oldRequest, request] = [before.requests.get(old.key), after.requests.get(old.key)];
    if (!oldRequest || !now) return [];
    if (!request || (hasFailed(now) && !hasFailed(old)))
      return [{ harness: old.key, reason: now.reason ?? "it does not run." }];
    return [
      ...lostText(input, old.key, oldRequest.text, request.text),
      ...old.items.flatMap((item) => lostItem(item, now) ?? []),
    ];
  });
}

/** A path in a line may have been mended, so paths do not count. */
const withoutPaths = (text: string): string => text.replace(/[\w@.-]*(?:\/[\w@.-]*)+|@?[\w.-]+\.md\b/g, " ");

/** Files are merged and moved, so the text of the first request is compared by its lines. */
function lostText(input: CheckInput, key: string, before: string, after: string): Loss[] {
  const harness = input.known.get(key);
  const [old, now] = [new Prompt(withoutPaths(before)), new Prompt(withoutPaths(after))];
  return (harness ? expectationsFor(input, harness) : []).filter(isText).flatMap((expected) => {
    const imports = expected.copies.flatMap(({ path }) => importsOf(input.files, path, input.machine.home));
    const texts = [
      ...expected.copies.map(({ document }) => document.body),
      ...imports.map((path) => documentAt(input.files, path)?.body),
    ];
    const lines = [...new Set(texts.join("\n").split("\n"))].filter((line) => withoutPaths(line).trim().length >= 16);
    const lost = lines.filter((line) => old.holds(withoutPaths(line)) && !now.holds(withoutPaths(line)));
    const reason = `${count(lost.length, "line")} no longer in the request, such as ${JSON.stringify(lost[0]?.trim().slice(0, 100))}.`;
    return lost.length > 0 ? { harness: key, item: idOf(expected), reason } : [];
  });
}

function lostItem(old: ItemProof, { key, items }: HarnessProof): Loss | undefined {
  const isInRequest = /^(instructions|rule)$/.test(old.kind) && old.tokens > 0;
  if (isInRequest || !/^(loaded|duplicated)$/.test(old.result)) return undefined;
  const names = [old.name, posix.join(posix.dirname(old.name), INSTRUCTIONS_FILE)];
  // Rules from several files join one policy.
  const heirs = items.filter(({ kind, name }) => kind === old.kind && (kind === "permission" || names.includes(name)));
  if (heirs.some(({ result }) => !/^(missing|unsupported)$/.test(result))) return undefined;
  return { harness: key, item: idOf(old), reason: heirs[0]?.reason ?? "it no longer arrives." };
}
