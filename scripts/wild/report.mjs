// Turns a repository's measurements into its row, and into a page of details.
const PHASES = ["before", "after"];
const SIGNS = { loaded: "✓", missing: "✗", duplicated: "2×" };

const count = (list, test) => list.filter(test).length;

function fateCounts(items) {
  return {
    found: items.length,
    listed: count(items, ({ listed }) => listed),
    adopted: count(items, ({ adopted }) => adopted),
  };
}

function notesOf({ harnesses, removed, conflicts }) {
  const failures = harnesses.flatMap((harness) =>
    PHASES.flatMap((phase) => {
      const { failure, proof } = harness[phase];
      if (failure) return `${harness.key} ${phase}: ${failure.split(":")[0]}`;
      return proof === "finished" ? [] : `${harness.key} ${phase}, in prove: ${proof ?? "no answer"}`;
    }),
  );
  const unparsed = removed.filter(({ why }) => why.startsWith("it cannot be parsed"));
  return [
    ...failures,
    ...unparsed.map(({ path }) => `${path} was removed unparsed`),
    ...(conflicts.length > 0 ? [`conflicts: ${conflicts.length}`] : []),
  ];
}

export function rowOf(details) {
  const { items, harnesses, changed, unrestored } = details;
  const distinct = (what) =>
    new Set(harnesses.flatMap(({ lines }) => lines?.[what] ?? []).map(({ line }) => line)).size;
  const marksIn = (phase) => {
    const marks = harnesses.flatMap((harness) => harness[phase].marks);
    return {
      false: count(marks, ({ verdict }) => verdict === "false"),
      checked: count(marks, ({ verdict }) => verdict !== "unknown"),
    };
  };
  return {
    // One file can hold more permission rules than a project has other items.
    items: fateCounts(items.filter(({ kind }) => kind !== "permission")),
    permissions: fateCounts(items.filter(({ kind }) => kind === "permission")),
    lost: distinct("lost"),
    doubled: distinct("doubled"),
    marks: { before: marksIn("before"), after: marksIn("after") },
    tokens: Object.fromEntries(
      harnesses.map(({ key, before, after }) => [key, { before: before.size?.tokens, after: after.size?.tokens }]),
    ),
    changed: changed.length,
    unrestored: unrestored.length,
    notes: notesOf(details),
  };
}

function table(rows) {
  const cells = rows.map((row) => row.map((cell) => `${cell ?? ""}`.replace(/\s+/g, " ").replaceAll("|", "\\|")));
  const widths = cells[0].map((_, column) => Math.max(3, ...cells.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [cells[0], widths.map((width) => "-".repeat(width)), ...cells.slice(1)].map(line).join("\n");
}

function mostGrown(tokens) {
  const grown = Object.entries(tokens).filter(([, { before, after }]) => before && after);
  const [key, size] = grown.sort(([, a], [, b]) => b.after - b.before - (a.after - a.before))[0] ?? [];
  return key && `${key} ${size.before} → ${size.after}`;
}

const COLUMNS = {
  Found: ({ items }) => items.found,
  Listed: ({ items }) => items.listed,
  Adopted: ({ items }) => items.adopted,
  Permissions: ({ permissions }) => `${permissions.adopted} of ${permissions.found}`,
  Lost: ({ lost }) => lost,
  Doubled: ({ doubled }) => doubled,
  "False before": ({ marks }) => `${marks.before.false} of ${marks.before.checked}`,
  "False after": ({ marks }) => `${marks.after.false} of ${marks.after.checked}`,
  Changed: ({ changed }) => changed,
  Unrestored: ({ unrestored }) => unrestored,
  Tokens: ({ tokens }) => mostGrown(tokens),
};

export function summary(rows) {
  return table([
    ["Repository", ...Object.keys(COLUMNS), "Notes"],
    ...rows.map((row) => [
      row.repository,
      ...Object.values(COLUMNS).map((cell) => (row.error ? "" : cell(row))),
      row.error ? `failed: ${row.error}` : row.notes.join("; "),
    ]),
  ]);
}

function section(title, entries) {
  return entries.length === 0 ? [] : [`## ${title} (${entries.length})\n\n${entries.map((e) => `- ${e}`).join("\n")}`];
}

export function detailPage(name, { items, harnesses, removed, stubbed, samples, changed, unrestored }) {
  const change = (before, after) => `${before ?? "?"} → ${after ?? "?"}`;
  const overview = harnesses.map(({ key, before, after, lines }) => [
    key,
    change(before.size?.bytes, after.size?.bytes),
    change(before.size?.tokens, after.size?.tokens),
    change(lines?.arrived.before, lines?.arrived.after),
    lines?.lost.length,
    lines?.doubled.length,
    before.failure ?? after.failure,
  ]);
  const marks = (phase) =>
    harnesses.flatMap((harness) =>
      harness[phase].marks
        .filter(({ verdict }) => verdict === "false")
        .map((mark) => `${harness.key}: ${SIGNS[mark.result]} ${mark.kind}/${mark.name} (${mark.reason}): ${mark.why}`),
    );
  const item = ({ kind, name: own, places, why }) => `${kind}/${own} in ${places.join(", ")}${why ? `: ${why}` : ""}`;
  const line = ({ path, line: text, before, after }) => `${path} (${change(before, after)}): ${text}`;
  const page = [
    `# ${name}`,
    table([["Harness", "Bytes", "Tokens", "Own lines", "Lost", "Doubled", "Failure"], ...overview]),
    ...PHASES.flatMap((phase) => section(`False marks ${phase} adoption`, marks(phase))),
    ...section("Not listed", items.filter(({ listed }) => !listed).map(item)),
    ...section("Listed, but not adopted", items.filter(({ listed, adopted }) => listed && !adopted).map(item)),
    ...section("Not restored by undo", unrestored),
    ...section(
      "Removed before the run",
      removed.map(({ path, setting, why }) => `${path}${setting ? `, ${setting}` : ""}: ${why}`),
    ),
    ...section("Stubbed", stubbed),
    ...section("Read by the stand-in", samples),
    ...harnesses.flatMap(({ key, lines }) => [
      ...section(`Lost on ${key}`, lines?.lost.map(line) ?? []),
      ...section(`Doubled on ${key}`, lines?.doubled.map(line) ?? []),
    ]),
    ...section("Changed", changed),
  ];
  return `${page.join("\n\n")}\n`;
}
