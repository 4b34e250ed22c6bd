import { posix } from "node:path";
import { capabilitiesOf } from "../../harness/capabilities.ts";
import type { Harness } from "../../harness/schema.ts";
import { surfacesOf, toSurface } from "../../harness/surfaces.ts";
import { INSTRUCTIONS_FILE, type Instructions } from "../../model/item.ts";
import { deliver, emit, note, recipients, type Stage, unsupported } from "../../render/context.ts";
import { placer, spotsFor } from "../../render/place.ts";
import { outsideCode, trimLines } from "../../render/prose.ts";
import { block, ruleRenderer } from "../rule/render.ts";

const BLOCK = "instructions";

/** Each harness has a global file of its own, so the text is copied into a block there. */
export function renderGlobalInstructions(stage: Stage, item: Instructions): void {
  const wanted = recipients(stage, item);
  const asRule = wanted.filter((harness) => capabilitiesOf(harness).instructions.global.installsAs === "rule");
  const placement = placer(stage, "instructions")(wanted.filter((harness) => !asRule.includes(harness)));
  for (const { surface, serves } of spotsFor(stage, item, placement)) {
    const body = trimLines(item.body);
    const there = stage.facts.usersText(surface.path).includes(body);
    if (!there) emit(stage, item, serves, surface.path, block(BLOCK, body));
    for (const harness of serves) deliver(stage, item, harness, { places: [surface.path] });
  }
  ruleRenderer(stage)(item, { name: "tackroom-instructions", description: "", body: item.body, paths: [] }, asRule);
}

/** AGENTS.md stays the user's file; a harness that would not read it gets the least that makes it. */
export function renderShims(stage: Stage, item: Instructions): void {
  const wanted = recipients(stage, item);
  for (const harness of stage.selected) {
    const place = wanted.includes(harness) ? renderShim(stage, item, harness) : undefined;
    if (place !== undefined) deliver(stage, item, harness, { places: [place] });
    else if (!wanted.includes(harness) && harness.context?.mode === "native")
      note(stage, "warning", item, harness, "reaches it all the same, as it reads the file itself.");
  }
}

/** Gives the file through which the harness gets the instructions. */
function renderShim(stage: Stage, item: Instructions, harness: Harness): string | undefined {
  const { context } = harness;
  if (!context) return undefined;
  const { facts } = stage;
  const present = (file: string): boolean => facts.usersText(file).trim() !== "";
  const bringsIt = (file: string): boolean =>
    facts.sameFile(file, INSTRUCTIONS_FILE) || repeats(stage, item, harness, file);
  const carrier = [...(context.reads ?? []), ...(context.file ? [context.file] : [])]
    .filter((file) => !context.hidden_by_local?.includes(file))
    .find(bringsIt);
  const importInto = (file: string, local: boolean): string => {
    emit(stage, item, [harness], file, block(BLOCK, `@${pathFrom(file)}`), local);
    return file;
  };

  if (context.mode === "native" && !context.hidden_by?.some(present)) {
    const [personal] = context.hidden_by_local ?? [];
    if (personal !== undefined && !bringsIt(personal) && hiddenOnThisMachine(stage, harness))
      return importInto(personal, true);
    const twice = context.hidden_by ? undefined : context.reads?.find((file) => doubles(stage, item, harness, file));
    if (twice) note(stage, "warning", item, harness, `may arrive twice, as it also reads ${twice}, which repeats it.`);
    return INSTRUCTIONS_FILE;
  }
  if (carrier !== undefined) return INSTRUCTIONS_FILE;
  if (context.mode === "pointer" && context.file !== undefined) {
    const target = pathFrom(context.file);
    const pointer = `This project's instructions are in ${target}. Read that file first, and follow it.`;
    emit(stage, item, [harness], context.file, block(BLOCK, context.imports ? `@${target}` : pointer));
    return context.file;
  }
  if (context.mode === "setting" && context.setting) {
    const surface = toSurface(harness, "instructions", { syntax: "json", ...context.setting }, stage.scope.machine);
    const entry = { format: surface, at: surface.key, member: INSTRUCTIONS_FILE, value: INSTRUCTIONS_FILE };
    emit(stage, item, [harness], surface.path, { kind: "entry", ...entry });
    return surface.path;
  }
  const hider = context.hidden_by?.find(present) ?? "";
  if (context.imports) return importInto(context.import_in ?? hider, false);
  unsupported(stage, item, harness, `it reads ${hider} instead. Move that text into ${INSTRUCTIONS_FILE}`);
  return undefined;
}

/** Files that are not committed must not shape committed output, so their shim is local too. */
function hiddenOnThisMachine(stage: Stage, harness: Harness): boolean {
  const { hidden_by = [], hidden_by_local = [], hidden_by_ancestors } = harness.context ?? {};
  if (hidden_by_local.some((file) => stage.facts.usersText(file).trim() !== "")) return true;
  const global = surfacesOf(harness, "instructions", "global", stage.scope.machine).map(({ path }) => path);
  return (
    Boolean(hidden_by_ancestors) &&
    [...hidden_by, ...hidden_by_local].some((file) => stage.facts.inAncestor(file, global))
  );
}

/** Whether a file of the user's already imports the instructions, or holds a copy of them. */
function repeats(stage: Stage, item: Instructions, harness: Harness, file: string): boolean {
  const text = stage.facts.usersText(file);
  if (item.body.trim() !== "" && text.trim() === item.body.trim()) return true;
  if (!harness.context?.imports || harness.context.no_imports_in?.includes(file)) return false;
  const imports: string[] = [];
  outsideCode(text.replace(/<!--[\s\S]*?-->/g, ""), (prose) => {
    imports.push(...[...prose.matchAll(/(?:^|\s)@(\S+)/g)].map((match) => match[1] ?? ""));
    return prose;
  });
  return imports.some((target) => posix.join(posix.dirname(file), target) === INSTRUCTIONS_FILE);
}

/** Harnesses send identical files once, so only a repeat beside other text doubles. */
function doubles(stage: Stage, item: Instructions, harness: Harness, file: string): boolean {
  const [text, body] = [stage.facts.usersText(file).trim(), item.body.trim()];
  if (text === body || /^@\S+$/.test(text)) return false;
  return repeats(stage, item, harness, file) || (body !== "" && text.includes(body));
}

function pathFrom(file: string): string {
  return posix.relative(posix.join("/", posix.dirname(file)), `/${INSTRUCTIONS_FILE}`);
}
