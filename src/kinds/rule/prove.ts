import { join } from "node:path";
import { getsNestedOnUse } from "../../harness/capabilities.ts";
import { type Evidence, judgeText, type Observation, type Probe, type ProbeSite, TOKEN } from "../shared/evidence.ts";
import { type CostTexts, type Expectation, ownCopies } from "../shared/expectation.ts";
import type { NativeDocument } from "../shared/native-document.ts";
import type { Rule } from "./item.ts";
import { ruleLoading } from "./read.ts";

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
  if (expected.dir !== undefined) return `${expected.dir}/${TOKEN}.txt`;
  return scopeOf(expected).flatMap((glob) => sampleOf(glob) ?? [])[0];
}

/** The globs that a rule is scoped to in the harness; none where it is always on, or is stored as something else. */
function scopeOf(expected: Expectation): readonly string[] {
  const [copy] = ownCopies(expected);
  if (expected.storedAs !== "rule" || !copy) return [];
  return ruleLoading(copy.document.fields, copy.found?.surface.harness).paths;
}

export function ruleProbes(expectations: readonly Expectation[], { root }: ProbeSite): Probe[] {
  const samples = new Set(expectations.flatMap((expected) => sampleFor(expected) ?? []));
  return [...samples].map((sample) => ({
    tool: "Read",
    label: sample,
    isOneOfMany: true,
    step: { read: join(root, sample) },
  }));
}

export function judgeRule(expected: Expectation, seen: Observation): Evidence {
  if (expected.dir !== undefined && expected.item && !getsNestedOnUse(expected.harness))
    return { result: "unsupported", reason: "it reads this only when it is started in that folder." };
  const isOnUse = expected.dir !== undefined || scopeOf(expected).length > 0;
  return judgeText(expected, seen, isOnUse ? { sample: sampleFor(expected) } : undefined);
}

export function ruleCost(expected: Expectation, { body, description, fields }: NativeDocument): CostTexts {
  const owner = ownCopies(expected)[0]?.found?.surface.harness ?? expected.harness;
  if (expected.storedAs === "rule" && ruleLoading(fields, owner).when) return { always: description, onUse: body };
  if (scopeOf(expected).length > 0) return { always: "", onUse: body };
  // Where the harness cannot scope it, what is always sent may be only a pointer to its text.
  const own = expected.item as Rule | undefined;
  return { always: body.trim(), onUse: own && !body.includes(own.body.trim()) ? own.body : "" };
}
