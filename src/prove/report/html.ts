import type { Kind } from "../../model/kinds.ts";
import {
  findingsOf,
  groupsOf,
  type HarnessProof,
  hasFailed,
  type ItemProof,
  type ItemResult,
  isFault,
} from "../../model/proof.ts";
import { version } from "../../system/assets.ts";
import { STYLE } from "./html-style.ts";

const MARKS: Record<ItemResult, string> = {
  loaded: "✓",
  missing: "✗",
  duplicated: "2×",
  unsupported: "–",
  unchecked: "?",
};
const WARNED = '<span class="mark unchecked" role="img" aria-label="loaded, with a warning">!</span>';
const MOST_CHARTED = 9;

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`).replace(/(?!\n)\p{Cc}/gu, "\ufffd");
}

const prose = (text: string): string => escaped(text).replace(/`([^`]+)`/g, "<code>$1</code>");
const figure = (number: number): string => number.toLocaleString("en");
const mark = (result: ItemResult): string =>
  `<span class="mark ${result}" role="img" aria-label="${result}">${MARKS[result]}</span>`;

/** One page with no script, and nothing to fetch. */
export function htmlReport(proofs: readonly HarnessProof[], title: string): string {
  const ran = proofs.filter(({ tokens }) => tokens !== null);
  const started = proofs.filter((proof) => proof.status === "finished" || hasFailed(proof));
  const faulty = started.filter((proof) => hasFailed(proof) || proof.items.some(isFault)).length;
  const all = `${started.length} ${started.length === 1 ? "harness" : "harnesses"}`;
  const isProved = started.length > 0 && faulty === 0;
  const verdict = isProved
    ? `Proved on ${all}`
    : faulty > 0
      ? `Faults on ${faulty} of ${all}`
      : "No harness could be run";
  const tally = (Object.keys(MARKS) as ItemResult[]).flatMap((result) => {
    const cells = ran.flatMap(({ items }) => items).filter((item) => item.result === result).length;
    return cells > 0 ? [`<li>${mark(result)} ${result} (${cells})</li>`] : [];
  });
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>tackroom prove: ${escaped(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<header>
<div><p class="kicker">tackroom prove</p><h1>What the model receives in ${escaped(title)}</h1></div>
<p class="verdict ${isProved ? "loaded" : "missing"}">${verdict}</p>
</header>
<main>
${ran.length > 0 ? `<section>${grid(ran)}<ul class="legend">${tally.join("")}</ul></section>` : ""}
${section("Faults", faults(proofs, ran))}
${section("Tokens in every request", ran.length > 0 ? chart(ran) : "")}
${section("Not shown by this run", remarks(proofs, ran))}
${section("Trust that this run granted, and that you have yet to give", trustSteps(proofs))}
</main>
<footer>Observed by tackroom ${version()} on the installed harnesses, against a stand-in model. Tokens are o200k.</footer>
</body>
</html>
`;
}

function section(heading: string, content: string): string {
  return content === "" ? "" : `<section><h2>${heading}</h2>${content}</section>`;
}

function grid(ran: readonly HarnessProof[]): string {
  const heads = ran.map(
    ({ name, version }) => `<th scope="col">${escaped(name)}<small>${escaped(version ?? "")}</small></th>`,
  );
  const groups = groupsOf(ran);
  const bodies = groups.map(({ heading, rows }) => {
    const lines = rows.map(({ id, cells }) => {
      const marks = ran.map(({ key }) => {
        const cell = cells.get(key);
        return cell
          ? `<td title="${escaped(cell.warning ?? cell.reason)}">${cell.warning ? WARNED : mark(cell.result)}</td>`
          : '<td class="none">·</td>';
      });
      const [kind, ...name] = id.split("/");
      return `<tr><th scope="row"><span class="kind">${kind}/</span>${escaped(name.join("/"))}</th>${marks.join("")}</tr>`;
    });
    const lead = groups.length > 1 ? `<tr class="group"><th colspan="${ran.length + 1}">${heading}</th></tr>` : "";
    return `<tbody>${lead}${lines.join("\n")}</tbody>`;
  });
  return `<div class="scroll"><table><thead><tr><td></td>${heads.join("")}</tr></thead>${bodies.join("")}</table></div>`;
}

function entry(result: ItemResult, heading: string, reason: string, fix: string | undefined): string {
  const way = fix ? ` <span class="fix">Fix: ${prose(fix)}</span>` : "";
  return `<li>${result === "loaded" ? WARNED : mark(result)}<p><b>${escaped(heading)}:</b> ${prose(reason)}${way}</p></li>`;
}

function list(entries: readonly string[]): string {
  return entries.length > 0 ? `<ul class="entries">${entries.join("\n")}</ul>` : "";
}

function entriesFor(ran: readonly HarnessProof[], say: (item: ItemProof) => string | undefined): string[] {
  return findingsOf(ran, say).map(({ result, items, harnesses, reason, fix }) =>
    entry(result, `${items.join(", ")} on ${harnesses.join(", ")}`, reason, fix),
  );
}

function faults(proofs: readonly HarnessProof[], ran: readonly HarnessProof[]): string {
  return list([
    ...proofs.filter(hasFailed).map(({ key, reason = "", fix }) => entry("missing", key, reason, fix)),
    ...entriesFor(ran, (item) => (isFault(item) ? item.reason : item.warning)),
  ]);
}

function remarks(proofs: readonly HarnessProof[], ran: readonly HarnessProof[]): string {
  return list([
    ...entriesFor(ran, ({ result, reason }) =>
      result === "unchecked" || result === "unsupported" ? reason : undefined,
    ),
    ...proofs
      .filter(({ status }) => status === "absent" || status === "unrunnable")
      .map(({ key, reason = "" }) => entry("unchecked", key, reason, undefined)),
  ]);
}

function trustSteps(proofs: readonly HarnessProof[]): string {
  return list(
    proofs.flatMap(({ key, trust }) => trust.map(({ step }) => entry("unchecked", key, `${step}.`, undefined))),
  );
}

/** Two bars for each harness: the items against its own prompt and tools, and those items apart, on a scale of their own. */
function chart(ran: readonly HarnessProof[]): string {
  const label = ({ kind, name }: { kind: Kind; name: string }): string => `${kind}/${name}`;
  const weights = new Map<string, number>();
  for (const item of ran.flatMap(({ items }) => items).filter(({ tokens }) => tokens > 0))
    weights.set(label(item), (weights.get(label(item)) ?? 0) + item.tokens);
  const ranked = [...weights.keys()].sort((a, b) => (weights.get(b) ?? 0) - (weights.get(a) ?? 0));
  const named = ranked.length > MOST_CHARTED ? ranked.slice(0, MOST_CHARTED - 1) : ranked;
  const series = [...named, ...(named.length < ranked.length ? [`${ranked.length - named.length} other items`] : [])];
  const seriesOf = (item: ItemProof): number =>
    named.includes(label(item)) ? named.indexOf(label(item)) : named.length;
  const sum = (items: readonly ItemProof[]): number => items.reduce((total, { tokens }) => total + tokens, 0);
  const mostOwn = Math.max(1, ...ran.map(({ items }) => sum(items)));
  const mostWhole = Math.max(1, ...ran.map(({ tokens }) => tokens ?? 0));
  const part = (colour: string, name: string, tokens: number, most: number): string =>
    tokens > 0
      ? `<i class="${colour}" style="width:${((tokens / most) * 84).toFixed(2)}%" title="${escaped(name)}: ${figure(tokens)}"></i>`
      : "";

  const rows = ran.map(({ name, items, tokens }) => {
    const [own, whole] = [sum(items), tokens ?? 0];
    const apart = series.map((each, index) =>
      part(`c${index}`, each, sum(items.filter((item) => seriesOf(item) === index)), mostOwn),
    );
    const together =
      part("yours", "your items", own, mostWhole) + part("theirs", "the harness's own", whole - own, mostWhole);
    return `<b>${escaped(name)}</b><div class="bar">${apart.join("")}<span>${figure(own)}</span></div><div class="bar">${together}<span>${figure(whole)}</span></div>`;
  });
  const key = (colour: string, name: string): string => `<li><i class="${colour}"></i>${escaped(name)}</li>`;
  return `<div class="chart"><span></span><small>From your items</small><small>The whole request</small>${rows.join("\n")}
<span></span><ul class="legend">${series.map((each, index) => key(`c${index}`, each)).join("")}</ul>
<ul class="legend">${key("yours", "your items")}${key("theirs", "its own prompt and tools")}</ul></div>`;
}
