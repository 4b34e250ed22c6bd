import type { Config } from "../config/config.ts";
import { located } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import type { HarnessProof, ItemProof, ProofChange } from "../model/proof.ts";
import { hasFailed, isFault } from "../model/proof.ts";

/** Marks the faults that `[prove.accept]` names, and points out an entry that no longer names one. */
export function withAccepted(
  proofs: readonly HarnessProof[],
  configs: readonly Config[],
): { proofs: HarnessProof[]; notices: Notice[] } {
  const entries = configs.flatMap((config) =>
    Object.entries(config.settings.prove?.accept ?? {}).map(([id, entry]) => ({ id, config, ...entry })),
  );
  const used = new Set<(typeof entries)[number]>();
  const marked = proofs.map((proof) => ({
    ...proof,
    items: proof.items.map((item) => {
      const entry = entries.find(({ id, harnesses }) => id === idOf(item) && (harnesses?.includes(proof.key) ?? true));
      // An item that a harness can no longer take is no fault, but is worse than before.
      if (!entry || !(isFault(item) || item.result === "unsupported")) return item;
      used.add(entry);
      return { ...item, accepted: entry.why };
    }),
  }));
  // Without a run of each harness that an entry names, nothing shows that it is needless.
  const keys = configs.flatMap(({ settings }) => settings.harnesses ?? []);
  const isSeen = (key: string): boolean =>
    proofs.some((proof) => proof.key === key && /^(finished|unrunnable)$/.test(proof.status));
  const needless = entries.filter((entry) => !used.has(entry) && (entry.harnesses ?? keys).every(isSeen));
  const notices = needless.map(({ id, config }): Notice => {
    const message = located(
      config.file,
      config.lineOf(["prove", "accept", id]),
      `"${id}" has no fault to accept. Remove that entry.`,
    );
    return { level: "warning", message };
  });
  return { proofs: marked, notices };
}

/** Leaves out a harness that was not observed on both sides, as nothing of it can be compared. */
export function changesBetween(earlier: readonly HarnessProof[], later: readonly HarnessProof[]): ProofChange[] {
  return [...new Set([...later, ...earlier].map(({ key }) => key))].flatMap((harness) => {
    const sides = [earlier, later].map((proofs) => proofs.find(({ key }) => key === harness));
    if (sides.some((side) => side?.tokens === null)) return [];
    const [before, after] = sides.map((side) => byItem(side?.items ?? [])) as [
      Map<string, ItemProof>,
      Map<string, ItemProof>,
    ];
    return [...new Map([...before, ...after])].flatMap(([key, { kind, name, scope }]): ProofChange[] => {
      const [old, now] = [before.get(key), after.get(key)];
      const tokens = (now?.tokens ?? 0) - (old?.tokens ?? 0);
      if (old?.result === now?.result && tokens === 0) return [];
      return [
        {
          harness,
          kind,
          name,
          scope,
          before: old?.result ?? null,
          after: now?.result ?? null,
          tokens,
          worse: isWorse(old, now),
        },
      ];
    });
  });
}

/** Where a managed item and a stranger share a name, a fault of either counts. */
function byItem(items: readonly ItemProof[]): Map<string, ItemProof> {
  const sorted = items.toSorted((a, b) => Number(isFault(a)) - Number(isFault(b)));
  return new Map(sorted.map((item) => [`${item.scope} ${idOf(item)}`, item]));
}

/** To remove an item is a choice. To keep one that no longer arrives, or to add one that does not, is a fault. */
function isWorse(before: ItemProof | undefined, after: ItemProof | undefined): boolean {
  if (!after || after.accepted !== undefined) return false;
  if (isFault(after))
    return !before || !isFault(before) || (before.result === "duplicated" && after.result === "missing");
  return before?.result === "loaded" && after.result === "unsupported" && after.scope === "project";
}

/** The harnesses that ran to their end before, or were not there, and now do not. */
export function newFailures(earlier: readonly HarnessProof[], later: readonly HarnessProof[]): HarnessProof[] {
  return later.filter((proof) => hasFailed(proof) && !earlier.some((old) => old.key === proof.key && hasFailed(old)));
}
