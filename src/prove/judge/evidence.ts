import { fillText } from "../../formats/template.ts";
import type { Harness } from "../../harness/schema.ts";
import { globsOf, isManual } from "../../kinds/shared/native-document.ts";
import { type Portion, type Prompt, toolText } from "../../kinds/shared/prompt.ts";
import type { Judgement } from "../../model/proof.ts";
import type { ModelRequest } from "../../model/stand-in.ts";
import type { HookEvent } from "../../model/vocabulary.ts";
import { type Expectation, ownCopies } from "../expectations.ts";
import { type HookRun, runsOf, withLogging } from "../run/hook-log.ts";
import { eventOf, isListed, isToolEvent, sampleFor, takes, telltaleOf, whyNotInvoked } from "../run/probes.ts";
import { escapeRegExp } from "../run/restate.ts";

/** What the runs of one harness showed. */
export interface Observation {
  readonly request: ModelRequest;
  readonly first: Prompt;
  /** With the results of the probes. */
  readonly last: Prompt;
  /** Whether the harness got to its end, and so had its chance to fire every hook. */
  readonly finished: boolean;
  readonly probes: readonly { readonly tool: string; readonly done: boolean; readonly output: string | undefined }[];
  readonly hooks: readonly HookRun[];
  /** For each command that was invoked, the request that followed; empty if there was none. */
  readonly invoked: ReadonlyMap<Expectation, string>;
  readonly servers: readonly string[];
}

/** A judgement on observation alone: a fault's `reason` says what was seen, and its cause is found later. */
export interface Evidence extends Omit<Judgement, "tokens"> {
  /** The text that it added to the first request. */
  readonly text?: string;
  /** Set where `reason` is already the cause. */
  readonly explained?: boolean;
}

const unchecked = (reason: string): Evidence => ({ result: "unchecked", reason });
const missing = (reason: string): Evidence => ({ result: "missing", reason });

function times(count: number): string {
  return count === 2 ? "twice" : `${count} times`;
}

export function sight(expected: Expectation, seen: Observation): Evidence {
  if (expected.kind === "command") return command(expected, seen);
  switch (expected.storedAs) {
    case "instructions":
    case "rule":
      return prose(expected, seen);
    case "mcp":
      return server(expected, seen);
    case "hook":
      return hook(expected, seen);
    case "plugin":
      return unchecked("a harness's own plugins are left out of the run.");
    default:
      return listed(expected, seen);
  }
}

function prose(expected: Expectation, { first, last, probes }: Observation): Evidence {
  const { document } = ownCopies(expected)[0] ?? {};
  const body = document?.body ?? "";
  const atOnce = first.arrival(body);
  if (!document || !atOnce) return unchecked("it has no text of its own to know it by.");
  const isScoped = expected.storedAs === "rule" && globsOf(document).length > 0 && atOnce.copies === 0;
  const { copies, share } = (isScoped && last.arrival(body)) || atOnce;
  const where = isScoped ? `when ${sampleFor(expected)} is read` : "in the request";
  const text = body.repeat(atOnce.copies) || body.slice(0, Math.round(body.length * atOnce.share));
  if (copies === 1) return { result: "loaded", reason: `its text arrives ${where}.`, text };
  if (copies > 1) return { result: "duplicated", reason: `its text arrives ${times(copies)}.`, text };
  if (share > 0) return { ...missing(`only the first ${Math.floor(share * 100)}% of it arrives.`), text };
  if (isScoped && (sampleFor(expected) === undefined || !probes.some(({ tool, done }) => tool === "Read" && done)))
    return unchecked("it loads with a matching file, and none could be read.");
  return missing(`its text does not arrive ${where}.`);
}

function listed(expected: Expectation, { first, request }: Observation): Evidence {
  const { harness, alias, storedAs } = expected;
  const documents = ownCopies(expected).map(({ document }) => document);
  if (storedAs === "agent" && harness.agents?.shape === "structured") {
    const tool = request.tools.find(({ name }) => name === alias);
    return tool
      ? { result: "loaded", reason: "it is offered as a tool.", text: toolText(tool) }
      : missing("no tool has its name.");
  }
  const starts = new Map(documents.map(({ description }) => [description.slice(0, 40), description]));
  const described = [...starts.values()].flatMap((description) => first.listings(alias, description));
  const pattern = storedAs !== "agent" && harness.headless?.bare_skill;
  const bare = pattern
    ? [...first.own.matchAll(new RegExp(fillText(pattern, { name: escapeRegExp(alias) }), "gm"))]
    : [];
  const count = described.length || bare.length;
  const lineAt = (index: number): string => first.own.slice(index, first.own.indexOf("\n", index));
  const text =
    described.join("\n") ||
    bare.map(({ index, 0: hit }) => (hit.length > alias.length + 20 ? alias : lineAt(index))).join("\n");
  if (count > 1) return { result: "duplicated", reason: `it is listed ${times(count)}.`, text };
  if (described.length === 1) return { result: "loaded", reason: "it is listed with its description.", text };
  if (count === 1) {
    const isCut = harness.skills?.listing?.description_chars !== 0;
    const warning =
      "listed without its description, as the skills are over the harness's budget, so the model may never pick it.";
    return {
      result: "loaded",
      reason: "it is listed by name.",
      text,
      ...(isCut && { warning, fix: "shorten the descriptions, or remove skills; see `tackroom cost`." }),
    };
  }
  if (storedAs === "skill" && documents.every(isManual))
    return unchecked("it is kept from the model until it is invoked.");
  const needsNone = !(storedAs === "agent" ? harness.agents : harness.skills)?.drops?.includes("no-description");
  if (needsNone && documents.every(({ description, fault }) => description === "" && !fault))
    return unchecked("it has no description to know it by.");
  const isHidden = documents.every(
    ({ fields }) => fields.mode === "primary" || fields.hidden === true || fields.disable === true,
  );
  if (storedAs === "agent" && (isHidden || documents.every(isManual)))
    return unchecked("it is not offered to the model.");
  return missing("it is not listed to the model.");
}

function command(expected: Expectation, seen: Observation): Evidence {
  if (isListed(expected)) return listed(expected, seen);
  const prompt = seen.invoked.get(expected);
  if (prompt === undefined) return unchecked(whyNotInvoked(expected) ?? "it takes a run of its own; add --commands.");
  if (!prompt.includes(telltaleOf(expected) ?? "")) return missing("invoking it does not bring its text.");
  const text = seen.first.listings(expected.alias, ownCopies(expected)[0]?.document.description ?? "").join("\n");
  return { result: "loaded", reason: "invoking it brings its text.", text };
}

/** Harnesses differ in which characters of a server's name they replace. */
function toolPattern(harness: Harness, server: string): RegExp {
  const name = [...server].map((char) => (/[a-z0-9]/i.test(char) ? char : `(?:${escapeRegExp(char)}|[_-])`)).join("");
  const parts = (harness.mcp_tool ?? "mcp__{server}__{tool}").split(/(\{\w+\})/);
  const source = parts.map((part) =>
    part === "{server}" ? name : part === "{tool}" ? "[\\w.-]+" : escapeRegExp(part),
  );
  return new RegExp(`^${source.join("")}$`);
}

function server({ harness, alias }: Expectation, { request, first, probes, servers }: Observation): Evidence {
  const builtIn = new Set([
    ...Object.values(harness.tools ?? {}),
    ...Object.keys(harness.hooks?.dialect?.patch_tools ?? {}),
  ]);
  const rivals = servers.filter((other) => other.length > alias.length).map((other) => toolPattern(harness, other));
  const own = toolPattern(harness, alias);
  const isOwn = (name: string): boolean =>
    own.test(name) && !builtIn.has(name) && !rivals.some((each) => each.test(name));
  const declared = request.tools.filter(({ name, namespace }) => isOwn(namespace ? `${namespace}__${name}` : name));
  // Some harnesses name their tools a line each, and declare one only when the model asks.
  const deferred = first.own.split("\n").filter((line) => line.startsWith("mcp__") && isOwn(line));
  const listing = probes.find(({ tool }) => tool === "ListMcp");
  const asked = (listing?.output?.match(/mcp__[\w-]+/g) ?? []).filter(isOwn);
  const count = declared.length || new Set([...deferred, ...asked]).size;
  if (count === 0) return missing("none of its tools is offered.");
  const text = declared.length > 0 ? declared.map(toolText).join("\n") : deferred.join("\n");
  return { result: "loaded", reason: `${count === 1 ? "its tool is" : `its ${count} tools are`} offered.`, text };
}

/** What a matcher must take for the hook to fire in a run, by the events that every run has. */
const ONCE: Partial<Record<HookEvent, string>> = {
  SessionStart: "startup",
  UserPromptSubmit: "",
  Stop: "",
  SessionEnd: "other",
};

function hook(expected: Expectation, { hooks, probes, finished, first, last }: Observation): Evidence {
  const event = eventOf(expected);
  if (!expected.item && withLogging(expected) === undefined)
    return unchecked("it is no shell line, so its runs cannot be logged.");
  const runs = runsOf(expected, hooks);
  const fired = runs.filter(({ phase }) => phase === "start").length;
  const calls = probes.filter(({ tool, output }) => output !== undefined && takes(expected, tool));
  const value = event && ONCE[event];
  if (fired === 0) {
    if (!finished) return unchecked("the run ended before it was due.");
    if (isToolEvent(event) && !calls.some(({ done }) => done))
      return unchecked(
        calls.length > 0 ? "the call that would fire it was refused." : "it waits for a tool that prove does not call.",
      );
    const isDue = isToolEvent(event) || value === "" || (value !== undefined && takes(expected, value));
    return isDue
      ? missing(`it does not fire on ${event}.`)
      : unchecked(`a run brings about no ${event ?? "such"} event.`);
  }
  const end = runs.find(({ phase, code, failure }) => phase === "end" && (failure || (code !== 0 && code !== 2)));
  const said = end?.stderr?.trim().split("\n").at(-1);
  const how = end && `${end.failure ?? `exits with ${end.code}`}${said ? `: ${said.replace(/\.$/, "")}` : ""}`;
  if (end && (end.code === 126 || end.code === 127 || /^(found no|could not start|failed)/.test(end.failure ?? "")))
    return {
      ...missing(`it fires, but cannot run: it ${how}.`),
      fix: "mend its command, or restore its script.",
      explained: true,
    };
  // A harness may take a write for an edit, or a read for a shell command, so any call may fire a hook once.
  const due = isToolEvent(event) ? probes.filter(({ output }) => output !== undefined).length : 1;
  const isDoubled = isToolEvent(event)
    ? fired > due || (fired === calls.length * 2 && expected.copies.length > 1)
    : fired > 1;
  if (isDoubled && (isToolEvent(event) || event === "SessionStart" || event === "UserPromptSubmit"))
    return { result: "duplicated", reason: `it fires more than once on one ${event}.` };
  const context = runs.find(({ verdict }) => verdict?.context)?.verdict?.context ?? "";
  const isEarly = event === "SessionStart" || event === "UserPromptSubmit";
  const portion = (isEarly ? first : last).portion(context);
  const isDue = isEarly ? expected.harness.hooks?.dialect?.events[event]?.context : portion.text !== "";
  const isCut = Boolean(isDue) && portion.whole < portion.lines;
  return {
    result: "loaded",
    reason: `it fires on ${event ?? "its event"}.`,
    text: isEarly ? portion.text : "",
    ...(isCut && { warning: `it fires, but ${shortfall(portion, context)}.` }),
    ...(isCut && portion.text !== "" && { fix: "print less, or name a file for the model to read." }),
    ...(how && { warning: `it fires, but ${how}.` }),
  };
}

function shortfall({ text, whole, lines }: Portion, context: string): string {
  if (text === "") return "none of its context arrives";
  const [got, all, unit] = whole > 0 ? [whole, lines, "lines"] : [text.length, context.trim().length, "characters"];
  return `only ${got.toLocaleString("en")} of the ${all.toLocaleString("en")} ${unit} of its context ${got === 1 ? "arrives" : "arrive"}`;
}
