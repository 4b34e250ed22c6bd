// The checks whose answer differs from one machine to the next.

import { installedProgram } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { withoutOwnReferences } from "../../kinds/mcp/read.ts";
import type { Expectation } from "../../kinds/shared/expectation.ts";
import type { Check, HarnessFound } from "../../model/checks.ts";
import type { CheckInput } from "../input.ts";
import { mainScope } from "../input.ts";
import type { Fault } from "../judge/faults.ts";
import { absentProgram, unsetVariables } from "../judge/server-check.ts";
import { askVersion } from "../run/versions.ts";
import type { Remark } from "./remarks.ts";
import { about } from "./remarks.ts";

export async function lookFor(
  { machine }: CheckInput,
  harness: Harness,
  signal: AbortSignal | undefined,
): Promise<HarnessFound> {
  const program = installedProgram(harness, machine);
  const version = program === undefined ? undefined : await askVersion(harness, program, machine, signal);
  return {
    key: harness.key,
    installed: program !== undefined,
    version: version ?? null,
    observed: harness.evidence?.observed ?? null,
  };
}

export function versionChecks(harnesses: readonly HarnessFound[]): Remark[] {
  if (!harnesses.some(({ installed }) => installed)) {
    const fault = { cause: "no harness is installed.", fix: "install one; `tackroom harnesses` lists them." };
    return [{ ...about("gap", fault), harnesses: harnesses.map(({ key }) => key) }];
  }
  const proveIt = "`tackroom prove` shows whether everything still loads.";
  return harnesses.map(({ key, installed, version, observed }): Remark => {
    const say = (status: Check["status"], cause: string, fix?: string): Remark => ({
      ...about(status, { cause, fix }),
      harnesses: [key],
    });
    if (!installed) return say("advice", "not installed.", "install it, if you mean to use it on this machine.");
    if (version === null) return say("advice", "it does not say its version.", "see that it starts at all.");
    if (observed === null) return say("advice", `${version} is installed, and is known only from its documentation.`);
    if (version === observed) return say("ok", "installed, at the observed version.");
    return say("advice", `${version} is installed, and tackroom's facts are from ${observed}.`, proveIt);
  });
}

export function variableChecks({ machine }: CheckInput, expected: Expectation): Remark[] {
  return (expected.server ? unsetVariables(expected.server, machine.env) : [])
    .filter((name) => withoutOwnReferences(expected.harness, `\${${name}}`))
    .map((name) =>
      about(
        "gap",
        { cause: `${name} is not set.`, fix: "set it in the shell that starts the harness." },
        undefined,
        expected,
      ),
    );
}

/** On Windows these are batch files, which a harness that starts its servers without a shell cannot run. */
const BATCH_FILES = /^(npx|npm|pnpm|pnpx|yarn)$/;

export function windowsFault({ server, item }: Expectation, platform: string): Fault | undefined {
  if (platform !== "win32" || !BATCH_FILES.test(server?.command ?? "")) return undefined;
  const where = item ? "in tackroom.local.toml or your own set-up" : "in its entry";
  return {
    cause: `${server?.command} is a batch file on Windows, which some harnesses cannot start.`,
    fix: `if \`tackroom prove\` finds it missing, start it through \`cmd /c ${server?.command}\` ${where}.`,
  };
}

export function commandChecks(input: CheckInput, expected: Expectation): Remark[] {
  const absent = expected.server && absentProgram(expected.server, input.machine.env, mainScope(input).root);
  const cause = `its command, ${absent}, is not found.`;
  if (absent) return [about("gap", { cause, fix: "install it, or mend the server's command." }, undefined, expected)];
  const fault = windowsFault(expected, process.platform);
  return fault ? [about("advice", fault, undefined, expected)] : [];
}
