// Each rule is tried with a call that does nothing even if it is let through.

import { dirname, posix, relative } from "node:path";
import type { PermissionRule } from "../../hooks/permissions/rule.ts";
import { fitsWildcard, rulesIn } from "../../hooks/permissions/rule.ts";
import { count, someOf } from "../../model/wording.ts";
import { toPosix } from "../../system/paths.ts";
import { shQuoted } from "../../system/shell.ts";
import { runsOf } from "../hook/run-log.ts";
import type { Evidence, Observation, Probe, ProbeSite } from "../shared/evidence.ts";
import { missing, TOKEN, unchecked } from "../shared/evidence.ts";
import type { Expectation } from "../shared/expectation.ts";
import { isPolicy, relayName } from "./item.ts";
import { prefixOf } from "./native.ts";

const CONTROL: Probe = { tool: "Bash", step: { shell: `echo ${TOKEN}` }, label: "control" };

/** A file that a pattern takes. It is never opened. `up` leads from where the harness starts to the project's root. */
function sampleFile(pattern: string, up: string): string {
  const plain = pattern
    .replace(/\*\*\//g, "")
    .replace(/\*+/g, "probe")
    .replace(/\?/g, "x")
    .replace(/\[[!^][^\]]*\]/g, "_")
    .replace(/\[(.)[^\]]*\]/g, "$1")
    .replace(/\\(.)/g, "$1");
  const path = plain.endsWith("/") ? `${plain}probe` : plain;
  return path.startsWith("~/")
    ? `~/${shQuoted(path.slice(2))}`
    : shQuoted(path.startsWith("//") ? path.slice(1) : posix.join(up, path.replace(/^\//, "")));
}

/** A command that the rule takes, where one can be written that is sure to stay behind `||`. */
function sampleCommand(rule: PermissionRule, up: string): string | undefined {
  if (rule.form === "path")
    return rule.pattern.startsWith("!")
      ? undefined
      : `${rule.access === "read" ? "cat" : "touch"} ${sampleFile(rule.pattern, up)}`;
  if (rule.tool !== "Bash") return undefined;
  if (rule.form === "tool") return "true";
  if (rule.form !== "command") return undefined;
  const words = prefixOf(rule) ?? rule.pattern.replace(/ \*$/, "").replaceAll("*", "probe").split(/ +/);
  const stages = words.join(" ").split(/ ?\| ?/);
  return stages.every((stage) => /^[\w@%+=:,./~ -]+$/.test(stage)) ? stages.join(" | ") : undefined;
}

function probeFor(rule: PermissionRule, { recipe, root, file, servers }: ProbeSite): Probe | undefined {
  const label = rule.text;
  if (rule.form === "mcp") {
    const server = servers.find((name) => fitsWildcard(rule.server, name));
    const tool = rule.name.replaceAll("*", "probe");
    return server && recipe.tools.mcp
      ? { tool: rule.tool, step: { mcp: { server, tool } }, label, onStub: true }
      : undefined;
  }
  const command = sampleCommand(rule, toPosix(relative(dirname(file), root)));
  // The shell never gets to the part after `||`, but a rule is tested against all of a line.
  if (command !== undefined)
    return { tool: "Bash", step: { shell: `echo ${TOKEN} || ${command}` }, label, isOneOfMany: true };
  if (rule.form !== "tool" || !/^(Edit|Write)$/.test(rule.tool) || !recipe.tools.write) return undefined;
  return { tool: "Write", step: { write: `${file}.denied`, text: TOKEN }, label };
}

const deniedBy = ({ item, harness }: Expectation): PermissionRule[] =>
  isPolicy(item) && harness.hooks?.dialect ? rulesIn(item.deny) : [];

export function policyProbes(expectations: readonly Expectation[], site: ProbeSite): Probe[] {
  const rules = new Map(expectations.flatMap(deniedBy).map((rule) => [rule.text, rule]));
  const hasChecks = expectations.some(({ item }) => isPolicy(item) && item.deny.length + item.ask.length > 0);
  return hasChecks ? [CONTROL, ...[...rules.values()].flatMap((rule) => probeFor(rule, site) ?? [])] : [];
}

export function judgePolicy(expected: Expectation, seen: Observation): Evidence {
  const { probes, further, stubCalls, hooks, finished } = seen;
  const { item, scope } = expected;
  if (!isPolicy(item)) return unchecked("a harness's own rules are tried once they are adopted.");
  if (item.deny.length + item.ask.length === 0)
    return unchecked("it only allows, and a run approves every call in any case.");
  if (!expected.harness.hooks?.dialect)
    return unchecked("only its own rules hold, and trying one would mean running the command.");
  const tried = [...probes, ...further, ...stubCalls].filter(
    ({ label, output }) => label !== undefined && item.deny.includes(label) && output !== undefined,
  );
  const passed = tried.filter(({ done }) => done).map(({ label }) => label ?? "");
  const runs = runsOf({ ...expected, name: relayName(item), scope }, hooks);
  const failed = runs.find(({ failure }) => failure);
  if (failed)
    return {
      ...missing(`its check ${failed.failure}: ${failed.stderr?.trim()}`),
      fix: "run `tackroom apply`.",
      explained: true,
    };
  if (passed.length > 0) return missing(`a call got past ${someOf(passed)}.`);

  const control = probes.find(({ label }) => label === CONTROL.label);
  if (control?.output === undefined)
    return unchecked(finished ? "no call was made." : "the run ended before it was due.");
  if (runs.length === 0) {
    if (!control.done) return unchecked("even a harmless command was refused, before its check ran.");
    return missing(
      `its check does not run${tried.length > 0 ? "; only the harness's own rules, which take fewer spellings, hold" : ""}.`,
    );
  }
  const deniedByCheck = (text: string): boolean => runs.some(({ verdict }) => verdict?.deny?.includes(`rule ${text}.`));
  if (!control.done && !tried.some(({ label = "" }) => deniedByCheck(label)))
    return unchecked("even a harmless command was refused.");
  const untried = item.deny.filter((text) => !tried.some(({ label }) => label === text));
  const held =
    tried.length > 0
      ? `${count(tried.length, "deny rule")} held${control.done ? ", and a harmless command ran" : ""}`
      : "its check runs";
  return {
    result: "loaded",
    reason: `${held}.${untried.length > 0 ? ` No harmless call could try ${someOf(untried)}.` : ""}`,
  };
}
