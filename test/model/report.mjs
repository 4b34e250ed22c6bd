// The outcomes of a run, in words.

const indent = (text) => text.replace(/^/gm, "    ");

function describeFailure({ seed, log, failure }) {
  const replay = `MODEL_SEED=${seed} MODEL_STEPS=${failure.steps.join(",")} npm run test:model`;
  const steps = log.map((line) => (line.startsWith("#") ? line : `  ${line}`));
  return indent([replay, ...steps, `=> ${failure.message}`].join("\n"));
}

/** Each group of failures with its seeds and its shortest sequence. Empty where nothing failed. */
export function describeFailures(outcomes) {
  const failed = outcomes.filter(({ failure }) => failure).sort((a, b) => a.log.length - b.log.length);
  const groups = [...new Set(failed.map(({ failure }) => failure.group))].sort();
  const describe = (group) => {
    const members = failed.filter(({ failure }) => failure.group === group);
    const seeds = members.slice(0, 12).map(({ seed }) => seed);
    return `${group} (${members.length} of ${outcomes.length}; seeds ${seeds.join(", ")})\n${describeFailure(members[0])}`;
  };
  return groups.map(describe).join("\n\n");
}

export function describeTally(outcomes) {
  const counts = outcomes.flatMap(({ tally }) => Object.entries(tally));
  const row = (ran, tookEffect, kind) => `${`${ran}`.padStart(7)}${`${tookEffect}`.padStart(13)}  ${kind}`;
  const total = (kind, field) => counts.reduce((sum, [each, count]) => sum + (each === kind ? count[field] : 0), 0);
  const kinds = [...new Set(counts.map(([kind]) => kind))].sort();
  const rows = kinds.map((kind) => row(total(kind, "ran"), total(kind, "tookEffect"), kind));
  return [row("ran", "took effect", "step"), ...rows].join("\n");
}
