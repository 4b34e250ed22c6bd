import { join } from "node:path";
import { pathOf } from "../../config/scope.ts";
import { ignoredOutputs } from "../../engine/git-ignored.ts";
import { upToDateOf } from "../../engine/plan-cache.ts";
import { installedProgram } from "../../harness/load.ts";
import type { Harness } from "../../harness/schema.ts";
import { type Expectation, ownCopies } from "../../kinds/shared/expectation.ts";
import { memoryHealth } from "../../memory/health.ts";
import { type Check, type HarnessFound, TOPICS, type Topic } from "../../model/checks.ts";
import { located, throwIfCancelled } from "../../model/errors.ts";
import { idOf } from "../../model/item-id.ts";
import { liveDisk } from "../../system/disk.ts";
import { isTracked } from "../../system/git.ts";
import type { ScopePlan } from "../check-target.ts";
import { type CheckInput, expectationsFor, isText, mainScope, namesakeOf } from "../input.ts";
import { placesBringing, wayToOne } from "../judge/causes.ts";
import { dropFault, type Fault, hiddenFault, holdFault, voidFiles } from "../judge/faults.ts";
import { absentProgram, unsetVariables } from "../judge/server-check.ts";
import { askVersion } from "../run/versions.ts";
import { limitsIn, warningOf } from "./limits.ts";
import { trustGaps } from "./trust.ts";

type Found = Omit<Check, "topic">;

const CLEAN: Record<Topic, string | undefined> = {
  harnesses: undefined,
  drift: "all that apply writes is up to date.",
  trust: "no harness waits for your trust.",
  variables: "every variable that a server needs is set.",
  commands: "every server's command is found.",
  config: "the harnesses can read every file, and no item is switched off.",
  duplicates: "no item reaches a harness twice.",
  limits: "instructions and skills are within each harness's limits.",
  memory: undefined,
  readiness: undefined,
};

function about(status: Check["status"], { cause, fix }: Fault, harness?: Harness, expected?: Expectation): Found {
  const items = expected ? [idOf(expected) + (expected.scope === "global" ? " (global)" : "")] : [];
  return { status, harnesses: harness ? [harness.key] : [], items, message: cause, fix };
}

/** The static checklist. It starts nothing but `--version`, and git. */
export async function examine(
  input: CheckInput,
  cwd: string,
  signal: AbortSignal | undefined,
): Promise<{ harnesses: HarnessFound[]; checks: Check[] }> {
  const looks = Promise.all(input.harnesses.map((harness) => lookFor(input, harness, signal)));
  const harnesses = await looks.finally(() => throwIfCancelled(signal));
  const present = input.harnesses.filter((_harness, index) => harnesses[index]?.installed);
  const expectations = input.expectations.filter(({ unsupported, incidental }) => !unsupported && !incidental);
  const scopePlans = [input.project, input.global].flatMap((scopePlan) => (scopePlan?.plan ? [scopePlan] : []));
  const voids = input.harnesses.flatMap((harness) => voidFiles(input, harness).map((file) => ({ ...file, harness })));
  const found: Record<Topic, Found[]> = {
    harnesses: versionChecks(harnesses),
    drift:
      scopePlans.length > 0
        ? scopePlans.flatMap((scopePlan) =>
            driftChecks(
              scopePlan,
              voids.map(({ path }) => path),
            ),
          )
        : [about("advice", NOT_MANAGED)],
    trust: present.flatMap((harness) =>
      trustGaps(input, harness).map(({ topic, items, step }) => {
        const cause = topic === "project" ? "the project is not trusted." : "not approved yet.";
        return { ...about("gap", { cause, fix: `${step}.` }, harness), items: topic === "project" ? [] : items };
      }),
    ),
    variables: expectations.flatMap((expected) => variableChecks(input, expected)),
    commands: expectations.flatMap((expected) => commandChecks(input, expected)),
    config: [
      ...voids.map((file) => about("gap", file, file.harness)),
      ...expectations.flatMap((expected) => configChecks(input, expected)),
      ...input.harnesses.flatMap((harness) => subfolderChecks(input, harness, cwd)),
    ],
    duplicates: expectations.flatMap((expected) => duplicateChecks(input, expected)),
    limits: limitsIn(input)
      .filter(({ state }) => state !== "within")
      .map((limit) =>
        about(limit.state === "over" ? "gap" : "advice", warningOf(limit), input.known.get(limit.harness)),
      ),
    memory: input.project
      ? memoryHealth(
          cwd,
          present.map(({ key }) => key),
        )
      : [],
    readiness: input.project ? input.harnesses.flatMap((harness) => readinessChecks(input, harness)) : [],
  };
  const checks = TOPICS.flatMap((topic) => {
    const [own, clean] = [joined(found[topic]), CLEAN[topic]];
    return (own.length > 0 || !clean ? own : [about("ok", { cause: clean })]).map((check) => ({ topic, ...check }));
  });
  return { harnesses, checks };
}

const NOT_MANAGED = {
  cause: "there is no tackroom.toml.",
  fix: "`tackroom init --adopt` writes one from what is here.",
};

/** Checks that say the same thing stand once, with all of their harnesses, and then with all of their items. */
function joined(checks: readonly Found[]): Found[] {
  const along = (field: "harnesses" | "items", all: readonly Found[]): Found[] => {
    const groups = new Map<string, Found>();
    for (const check of all) {
      const key = JSON.stringify({ ...check, [field]: [] });
      groups.set(key, { ...check, [field]: [...new Set([...(groups.get(key)?.[field] ?? []), ...check[field]])] });
    }
    return [...groups.values()];
  };
  return along("items", along("harnesses", checks));
}

async function lookFor(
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

function versionChecks(harnesses: readonly HarnessFound[]): Found[] {
  if (!harnesses.some(({ installed }) => installed)) {
    const fault = { cause: "no harness is installed.", fix: "install one; `tackroom harnesses` lists them." };
    return [{ ...about("gap", fault), harnesses: harnesses.map(({ key }) => key) }];
  }
  const proveIt = "`tackroom prove` shows whether everything still loads.";
  return harnesses.map(({ key, installed, version, observed }): Found => {
    const say = (status: Check["status"], cause: string, fix?: string): Found => ({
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

function driftChecks({ scope, plan }: ScopePlan, voids: readonly string[]): Found[] {
  if (!plan) return [];
  const fix = `run \`tackroom apply${scope.kind === "global" ? " --global" : ""}\`.`;
  const places = [...new Set(plan.drift.map(({ place }) => place))];
  const named =
    places.length > 4 ? `${places.slice(0, 3).join(", ")} and ${places.length - 3} more` : places.join(", ");
  const behind = `${named || "the lock"} ${places.length > 1 ? "are" : "is"} out of date.`;
  return [
    ...(plan.changes.length > 0 ? [about("gap", { cause: behind, fix })] : []),
    ...plan.conflicts
      // What a harness cannot read either is said under `config`.
      .filter(({ place }) => !voids.includes(pathOf(scope, place)))
      .map(({ place, line, message }) => about("gap", { cause: located(place, line, message) })),
    ...plan.notices
      .filter(({ level }) => level === "error")
      .map(({ message, item }) => ({ ...about("gap", { cause: message }), items: item ? [item] : [] })),
    ...ignoredOutputs(plan.setup.scope, upToDateOf(plan).committed).map(({ message }) =>
      about("advice", { cause: message, fix: "stop ignoring it, and commit it." }),
    ),
  ];
}

function variableChecks({ machine }: CheckInput, expected: Expectation): Found[] {
  return (expected.server ? unsetVariables(expected.server, machine.env) : []).map((name) =>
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

function commandChecks(input: CheckInput, expected: Expectation): Found[] {
  const absent = expected.server && absentProgram(expected.server, input.machine.env, mainScope(input).root);
  const cause = `its command, ${absent}, is not found.`;
  if (absent) return [about("gap", { cause, fix: "install it, or mend the server's command." }, undefined, expected)];
  const fault = windowsFault(expected, process.platform);
  return fault ? [about("advice", fault, undefined, expected)] : [];
}

function configChecks(input: CheckInput, expected: Expectation): Found[] {
  const dropped = ownCopies(expected).map((copy) => dropFault(input, expected, copy));
  const fault =
    holdFault(expected) ?? (dropped.every(Boolean) ? dropped[0] : undefined) ?? hiddenFault(input, expected);
  return fault ? [about("gap", fault, expected.harness, expected)] : [];
}

function subfolderChecks(input: CheckInput, harness: Harness, cwd: string): Found[] {
  const isBelow = input.project !== undefined && liveDisk.realPath(cwd) !== input.project.scope.root;
  const loses = expectationsFor(input, harness).some(
    ({ scope, storedAs }) => scope === "project" && harness.root_only?.includes(storedAs),
  );
  const fault = {
    cause: "started in this subfolder, it misses some of the project's config.",
    fix: "start it at the root, as `tackroom run` does; `tackroom prove --from .` shows what is lost.",
  };
  return isBelow && loses ? [about("advice", fault, harness)] : [];
}

function duplicateChecks(input: CheckInput, expected: Expectation): Found[] {
  const { harness, storedAs, scope } = expected;
  const isProse = isText(expected);
  const section = storedAs === "skill" ? harness.skills : storedAs === "hook" ? harness.hooks : undefined;
  // A harness can only tell that two hooks are one by their command lines, and each scope has a relay of its own.
  const dedupes = section?.dedupes && !(storedAs === "hook" && expected.item);
  const isDoubled = isProse ? !hiddenFault(input, expected) : section !== undefined && !dedupes;
  // Of a pair in two scopes, the project's speaks for both.
  if (!isDoubled || (scope === "global" && !isProse && namesakeOf(expected, input.expectations))) return [];
  const sources = placesBringing(expected, input);
  const fault = {
    cause: `it reaches the harness from ${sources.join(", and from ")}.`,
    fix: wayToOne(expected, input),
  };
  if (sources.length < 2) return [];
  // What tackroom placed twice, it could not place once.
  const isUnavoidable =
    !isProse &&
    expected.copies.length === sources.length &&
    ownCopies(expected).length === sources.length &&
    expected.item;
  return [
    isUnavoidable
      ? about(
          "advice",
          { cause: `no placement keeps it from arriving twice, as the harness reads another's folder.` },
          harness,
          expected,
        )
      : about("gap", fault, harness, expected),
  ];
}

function readinessChecks(input: CheckInput, harness: Harness): Found[] {
  const { root } = mainScope(input);
  return (harness.readiness?.checks ?? []).map(({ label, kind, path, fix, optional }) => {
    const there = liveDisk.kind(liveDisk.realPath(join(root, path)));
    const holds =
      kind === "git-tracked"
        ? isTracked(root, input.machine.env, path)
        : there === (kind === "dir-exists" ? "folder" : "file");
    if (holds) return about("ok", { cause: `${label}.` }, harness);
    const lack = kind === "git-tracked" ? "not tracked by git" : "absent";
    const docs = harness.readiness?.docs;
    const advice = [fix ?? (kind === "git-tracked" ? `git add ${path}` : `make ${path}`), docs && `(see ${docs})`];
    return about(
      optional ? "advice" : "gap",
      { cause: `${label}: ${lack}.`, fix: advice.filter(Boolean).join(" ") },
      harness,
    );
  });
}
