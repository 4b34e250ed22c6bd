import { posix } from "node:path";
import { capabilitiesOf } from "../../harness/capabilities.ts";
import type { Harness } from "../../harness/schema.ts";
import { surfacesOf, toSurface } from "../../harness/surfaces.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import { deliver, emit, note, type RenderContext, recipients, unsupported } from "../../render/context.ts";
import { block } from "../../render/entries.ts";
import { destinationsFor, placer } from "../../render/place.ts";
import { trimLines } from "../../render/prose.ts";
import { ruleRenderer } from "../rule/render.ts";
import { importsIn } from "./imports.ts";
import type { Instructions } from "./item.ts";

const BLOCK = "instructions";

/** Each harness has a global file of its own, so the text is copied into a block there. */
function renderGlobalInstructions(context: RenderContext, item: Instructions): void {
  const wanted = recipients(context, item);
  const asRule = wanted.filter((harness) => capabilitiesOf(harness).instructions.global.installsAs === "rule");
  const placement = placer(context, "instructions")(wanted.filter((harness) => !asRule.includes(harness)));
  for (const { surface, serves } of destinationsFor(context, item, placement)) {
    const body = trimLines(item.body);
    const there = context.facts.usersText(surface.path).includes(body);
    if (!there) emit(context, item, serves, surface.path, block(BLOCK, body));
    for (const harness of serves) deliver(context, item, harness, { places: [surface.path] });
  }
  ruleRenderer(context)(item, { name: "tackroom-instructions", description: "", body: item.body, paths: [] }, asRule);
}

/** AGENTS.md stays the user's file; if a harness does not read it by itself, one setting or import is added so that it does. */
function renderShims(context: RenderContext, item: Instructions): void {
  const wanted = recipients(context, item);
  for (const harness of context.selected) {
    const place = wanted.includes(harness) ? renderShim(context, item, harness) : undefined;
    if (place !== undefined) deliver(context, item, harness, { places: [place] });
    else if (!wanted.includes(harness) && harness.context?.mode === "native")
      note(context, "warning", item, harness, "reaches it all the same, as it reads the file itself.");
  }
}

/** Gives the file through which the harness gets the instructions. */
function renderShim(context: RenderContext, item: Instructions, harness: Harness): string | undefined {
  const loading = harness.context;
  if (!loading) return undefined;
  const { facts } = context;
  const present = (file: string): boolean => facts.usersText(file).trim() !== "";
  const bringsIt = (file: string): boolean =>
    facts.sameFile(file, INSTRUCTIONS_FILE) || repeats(context, item, harness, file);
  const carrier = [...(loading.reads ?? []), ...(loading.file ? [loading.file] : [])]
    .filter((file) => !loading.hidden_by_local?.includes(file))
    .find(bringsIt);
  const importInto = (file: string, local: boolean): string => {
    emit(context, item, [harness], file, block(BLOCK, `@${pathFrom(file)}`), local);
    return file;
  };

  if (loading.mode === "native" && !loading.hidden_by?.some(present)) {
    const [personal] = loading.hidden_by_local ?? [];
    if (personal !== undefined && !bringsIt(personal) && hiddenOnThisMachine(context, harness))
      return importInto(personal, true);
    const twice = loading.hidden_by ? undefined : loading.reads?.find((file) => doubles(context, item, harness, file));
    if (twice)
      note(context, "warning", item, harness, `may arrive twice, as it also reads ${twice}, which repeats it.`);
    return INSTRUCTIONS_FILE;
  }
  if (carrier !== undefined) return INSTRUCTIONS_FILE;
  if (loading.mode === "pointer" && loading.file !== undefined) {
    const target = pathFrom(loading.file);
    const pointer = `This project's instructions are in ${target}. Read that file first, and follow it.`;
    emit(context, item, [harness], loading.file, block(BLOCK, loading.imports ? `@${target}` : pointer));
    return loading.file;
  }
  if (loading.mode === "setting" && loading.setting) {
    const surface = toSurface(harness, "instructions", { syntax: "json", ...loading.setting }, context.scope.machine);
    const entry = { format: surface, at: surface.key, member: INSTRUCTIONS_FILE, value: INSTRUCTIONS_FILE };
    emit(context, item, [harness], surface.path, { kind: "entry", ...entry });
    return surface.path;
  }
  const hider = loading.hidden_by?.find(present) ?? "";
  if (loading.imports) return importInto(loading.import_in ?? hider, false);
  unsupported(context, item, harness, `it reads ${hider} instead. Move that text into ${INSTRUCTIONS_FILE}`);
  return undefined;
}

/** Files that are not committed must not shape committed output, so their shim is local too. */
function hiddenOnThisMachine(context: RenderContext, harness: Harness): boolean {
  const { hidden_by = [], hidden_by_local = [], hidden_by_ancestors } = harness.context ?? {};
  if (hidden_by_local.some((file) => context.facts.usersText(file).trim() !== "")) return true;
  const global = surfacesOf(harness, "instructions", "global", context.scope.machine).map(({ path }) => path);
  return (
    Boolean(hidden_by_ancestors) &&
    [...hidden_by, ...hidden_by_local].some((file) => context.facts.inAncestor(file, global))
  );
}

/** Whether a file of the user's already imports the instructions, or holds a copy of them. */
function repeats(context: RenderContext, item: Instructions, harness: Harness, file: string): boolean {
  const text = context.facts.usersText(file);
  if (item.body.trim() !== "" && text.trim() === item.body.trim()) return true;
  if (!harness.context?.imports || harness.context.no_imports_in?.includes(file)) return false;
  return importsIn(text).some((target) => posix.join(posix.dirname(file), target) === INSTRUCTIONS_FILE);
}

/** Harnesses send identical files once, so only a repeat beside other text doubles. */
function doubles(context: RenderContext, item: Instructions, harness: Harness, file: string): boolean {
  const [text, body] = [context.facts.usersText(file).trim(), item.body.trim()];
  if (text === body || /^@\S+$/.test(text)) return false;
  return repeats(context, item, harness, file) || (body !== "" && text.includes(body));
}

function pathFrom(file: string): string {
  return posix.relative(posix.join("/", posix.dirname(file)), `/${INSTRUCTIONS_FILE}`);
}

export function renderInstructions(context: RenderContext, items: readonly Instructions[]): void {
  const written = items.find(({ body }) => body.trim() !== "");
  if (written && context.layer === "global") renderGlobalInstructions(context, written);
  if (context.layer !== "committed") return;
  // Other kinds put blocks in AGENTS.md, and those need it read even where the user wrote nothing in it.
  context.lastSteps.push(() => {
    const hasBlocks = context.outputs.some(
      ({ place, harnesses }) => place === INSTRUCTIONS_FILE && harnesses.length > 0,
    );
    const blank: Instructions = { kind: "instructions", name: INSTRUCTIONS_FILE, origin: INSTRUCTIONS_FILE, body: "" };
    if (written ?? hasBlocks) renderShims(context, written ?? blank);
  });
}
