import { KINDS, type Kind } from "./kinds.ts";
import type { ScopeKind } from "./vocabulary.ts";

export type ItemResult = "loaded" | "missing" | "duplicated" | "unsupported" | "unchecked";

export interface Judgement {
  readonly result: ItemResult;
  /** What was observed, or for a fault its likely cause. */
  readonly reason: string;
  readonly fix?: string | undefined;
  /** Set where the item loads, but not as it should. */
  readonly warning?: string | undefined;
  /** The file at fault, or else the item's own. */
  readonly file?: string | undefined;
  readonly line?: number | undefined;
  /** For a fault that `[prove.accept]` names: why it is accepted. */
  readonly accepted?: string | undefined;
  /** What it added to the first request. */
  readonly tokens?: number | undefined;
}

export interface ItemProof extends Judgement {
  readonly kind: Kind;
  readonly name: string;
  readonly scope: ScopeKind;
  readonly managed: boolean;
  readonly tokens: number;
}

/** `silent` ended well without asking the model anything; `unrunnable` has no headless recipe in its manifest. */
export type RunStatus = "finished" | "absent" | "timeout" | "crashed" | "silent" | "unrunnable";

export interface HarnessProof {
  readonly key: string;
  readonly name: string;
  readonly status: RunStatus;
  /** For any status but `finished`: what happened, and where known, the way out. */
  readonly reason?: string | undefined;
  readonly fix?: string | undefined;
  readonly version: string | null;
  /** Of the whole first request, the harness's own prompt and tools included. Null where there was none. */
  readonly tokens: number | null;
  readonly seconds: number;
  readonly items: readonly ItemProof[];
  readonly trust: readonly TrustGap[];
}

export function isFault({ result }: Judgement): boolean {
  return result === "missing" || result === "duplicated";
}

/** A fault that fails a run. */
export function isOpenFault(judgement: Judgement): boolean {
  return isFault(judgement) && judgement.accepted === undefined;
}

/** How one item in one harness differs from an earlier revision. */
export interface ProofChange extends Pick<ItemProof, "kind" | "name" | "scope"> {
  readonly harness: string;
  /** Null where the item is absent. */
  readonly before: ItemResult | null;
  readonly after: ItemResult | null;
  /** The difference in what it adds to the first request. */
  readonly tokens: number;
  readonly worse: boolean;
}

/** One of the team's own tests, in one harness. */
export interface TestRun {
  readonly name: string;
  readonly harness: string;
  readonly result: "passed" | "failed" | "skipped";
  readonly reason: string;
  /** The test's file, and the line of what did not hold. */
  readonly file: string;
  readonly line?: number | undefined;
  readonly seconds: number;
}

export function hasFailed({ status }: HarnessProof): boolean {
  return status === "timeout" || status === "crashed" || status === "silent";
}

type Named = Pick<ItemProof, "kind" | "name" | "scope" | "managed">;

export interface ProofRow<Cell = ItemProof> {
  readonly id: string;
  readonly scope: ScopeKind;
  readonly managed: boolean;
  /** By harness key; a harness that is not meant to get the item has none. */
  readonly cells: ReadonlyMap<string, Cell>;
}

const GROUPS = [
  { scope: "project", managed: true, heading: "Project" },
  { scope: "project", managed: false, heading: "Project, not managed" },
  { scope: "global", managed: true, heading: "Global" },
  { scope: "global", managed: false, heading: "Global, not managed" },
] as const;

/** The grid's rows under their headings. */
export function groupsOf<Cell extends Named>(
  proofs: readonly { key: string; items: readonly Cell[] }[],
): { heading: string; rows: ProofRow<Cell>[] }[] {
  const rows = new Map<string, ProofRow<Cell> & { kind: Kind; cells: Map<string, Cell> }>();
  for (const { key, items } of proofs) {
    for (const item of items) {
      const { kind, name, scope, managed } = item;
      const id = `${kind}/${name}`;
      const row = rows.get(`${scope} ${managed} ${id}`) ?? { id, kind, scope, managed, cells: new Map() };
      rows.set(`${scope} ${managed} ${id}`, row);
      row.cells.set(key, item);
    }
  }
  const sorted = [...rows.values()].sort(
    (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || (a.id < b.id ? -1 : 1),
  );
  return GROUPS.map(({ scope, managed, heading }) => ({
    heading,
    rows: sorted.filter((row) => row.scope === scope && row.managed === managed),
  })).filter((group) => group.rows.length > 0);
}

export interface ProofFinding {
  readonly result: ItemResult;
  readonly items: readonly string[];
  readonly harnesses: readonly string[];
  readonly reason: string;
  readonly fix: string | undefined;
  /** Whether `reason` is the first item's, and the others' differ in the file that they name. */
  readonly isAlike?: boolean;
}

/** Cells that have one cause stand once, with all of their items and harnesses. Those that concern the most come first. */
export function findingsOf(
  proofs: readonly HarnessProof[],
  say: (item: ItemProof) => string | undefined,
): ProofFinding[] {
  const byItem = new Map<string, ProofFinding & { cause: string }>();
  for (const { key, items } of proofs) {
    for (const item of items) {
      const reason = say(item);
      if (reason === undefined) continue;
      const id = `${item.kind}/${item.name}${item.scope === "global" ? " (global)" : ""}`;
      const same = JSON.stringify([id, item.result, reason, item.fix]);
      const harnesses = [...(byItem.get(same)?.harnesses ?? []), key];
      // Each item's cause names its own file, and is the same cause for all that.
      const cause = item.file
        ? reason.replaceAll(item.file, "").replaceAll(`/${item.name}`, "")
        : reason.replaceAll(`/${item.name}`, "");
      byItem.set(same, { result: item.result, items: [id], harnesses, reason, fix: item.fix, cause });
    }
  }
  const findings = new Map<string, ProofFinding>();
  for (const { cause, ...finding } of byItem.values()) {
    const same = JSON.stringify([finding.result, finding.harnesses, cause, finding.fix]);
    const first = findings.get(same);
    const isAlike = first && first.reason !== finding.reason;
    findings.set(
      same,
      first ? { ...first, items: [...first.items, ...finding.items], ...(isAlike && { isAlike }) } : finding,
    );
  }
  return [...findings.values()].sort(
    (a, b) => b.items.length * b.harnesses.length - a.items.length * a.harnesses.length,
  );
}

/** Trust that the user has yet to give in a harness, and without which these items do not load there. */
export interface TrustGap {
  readonly topic: "project" | "mcp" | "agent" | "hook";
  readonly items: readonly string[];
  readonly step: string;
}
