// Holds the marks of `prove` against the raw requests. Only a plain contradiction makes a mark false.
import { matchesGlob } from "node:path";
import { isCalled, plain } from "./items.mjs";
import { descriptionOf } from "./lines.mjs";
import { linesOf, normal, occurrences, receivedIn, stringsOf, tally } from "./received.mjs";
import { globsOf } from "./samples.mjs";
import { toolOf } from "./stub-server.mjs";

// Each judge gives, by result, what contradicts it: a reason, false for nothing, or undefined where it cannot tell.

/** Text that tackroom wrote into a file of instructions belongs to other items, which have marks of their own. */
const MANAGED_BLOCK = /<!-- tackroom:begin (\S+) -->[\s\S]*?<!-- tackroom:end \1 -->/g;

/** The lines that arrive as written. Harnesses may leave comments out, and put a file's text in place of an import. */
function verbatimLines({ body }) {
  const text = body.replace(MANAGED_BLOCK, "").replace(/<!--[\s\S]*?-->/g, "");
  return linesOf(text).filter((line) => !/(^|\s)@\S/.test(line));
}

function prose(item, { all, first, samples }) {
  const texts = item.copies.map((copy) => [...tally(verbatimLines(copy))]).filter((lines) => lines.length > 0);
  if (texts.length === 0) return {};
  const globs = globsOf(item);
  const wasTriggered = globs.length === 0 || samples.some((path) => globs.some((glob) => matchesGlob(path, glob)));
  const traces = [...texts.flat().map(([line]) => line), ...item.copies.flatMap((copy) => descriptionOf(copy) ?? [])];
  const isAbsent = !traces.some(all.has);
  // A harness without scoped rules may be told to read the rule's file. Whether a model would, no request shows.
  const isPointedTo = item.kind === "rule" && item.copies.some(({ path }) => all.has(path));
  if (isAbsent && (isPointedTo || !wasTriggered)) return {};

  const isWhole = (lines) => lines.every(([line]) => all.has(line));
  // Another item may share some of its lines, so "once" asks only that most of them are not repeated.
  const isOnce = (lines) =>
    isWhole(lines) && lines.filter(([line, held]) => all.timesAsLine(line) === held).length > lines.length / 2;
  const isTwice = (lines) => lines.every(([line, held]) => first.timesAsLine(line) >= 2 * held);
  const absent = isAbsent && "none of its text is in any request";
  return {
    loaded: absent || (texts.every(isTwice) && "its text is there twice"),
    missing: texts.some(isWhole) && "all of its text is there",
    duplicated: absent || (texts.every(isOnce) && "its text is there once"),
  };
}

function listed(item, { listing }) {
  const names = [...new Set([item.name, ...item.copies.flatMap(({ fields }) => fields.name ?? [])])];
  const named = (text) => Math.max(...names.map((name) => occurrences(plain(` ${text} `), `-${plain(`${name}`)}-`)));
  // An entry is the name with the description soon after it or, for a skill, the path of its file.
  const described = [...new Set(item.copies.flatMap((copy) => descriptionOf(copy) ?? []))]
    .flatMap((description) => listing.split(description).slice(0, -1))
    .filter((lead) => named(lead.slice(-item.name.length - 60)) > 0);
  const entries = described.length || occurrences(listing, `/${item.name}/SKILL.md`);
  const mentions = named(listing);
  return {
    loaded: mentions === 0 && "its name is in no request",
    missing: entries === 1 && "it is listed once",
    duplicated: mentions < 2 && "its name is not there twice",
  };
}

function server({ name }, { all }) {
  const isOffered = all.has(toolOf(name));
  return { loaded: !isOffered && "its tool is in no request", missing: isOffered && "its tool is offered" };
}

const JUDGES = { instructions: prose, rule: prose, skill: listed, agent: listed, mcp: server };

function judgeOf({ kind, reason = "" }) {
  // wild invokes no command, so it can check only a mark that speaks of the listing.
  if (kind === "command") return /\blisted\b/.test(reason) ? listed : undefined;
  return JUDGES[kind];
}

/** The first request without the project's own prose, which may well name a skill and quote its description. */
function listingIn(request, items) {
  const texts = items.filter(({ kind }) => JUDGES[kind] === prose).flatMap(({ copies }) => copies);
  const own = new Set(texts.flatMap(({ body }) => body.split("\n").map(normal)));
  const lines = stringsOf(request).flatMap((text) => text.split("\n").map(normal));
  return lines.filter((line) => !own.has(line)).join(" ");
}

/** Each ✓, ✗ and 2× of one harness, with a `verdict`: "false" and `why`, "stands", or "unknown". */
export function checkMarks({ items }, { requests, first, failure, proof }, samples) {
  // If either run broke off, the two differ for that reason alone.
  if (failure || proof?.status !== "finished") return [];
  const marks = proof.items.filter(({ result }) => ["loaded", "missing", "duplicated"].includes(result));
  const seen = { all: receivedIn(requests), first: receivedIn([first]), listing: listingIn(first, items), samples };
  return marks.map((mark) => {
    const { kind, name, result, reason } = mark;
    const namesakes = items.filter((item) => item.kind === kind && isCalled(item, name));
    const item = namesakes.find(({ dir }) => dir === (mark.dir ?? "")) ?? namesakes[0];
    const why = item && judgeOf(mark)?.(item, seen)[result];
    const verdict = why === undefined ? "unknown" : why ? "false" : "stands";
    return { kind, name, result, reason, verdict, why: why || undefined };
  });
}
