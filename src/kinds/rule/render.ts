import { expandBraces } from "../../formats/globs.ts";
import { fillObject } from "../../formats/template.ts";
import type { Harness } from "../../harness/schema.ts";
import { type Surface, toSurface } from "../../harness/surfaces.ts";
import { INSTRUCTIONS_FILE, type ItemBase } from "../../model/item.ts";
import { type Delivery, deliver, emit, note, type RenderContext, recipients, textFile } from "../../render/context.ts";
import { block } from "../../render/entries.ts";
import { destinationsFor, nameAt, placer, surfacesFor } from "../../render/place.ts";
import { bodyOf, formatDocument, oneLine, trimLines } from "../../render/prose.ts";
import { safeName } from "../../render/runtime.ts";
import type { Rule } from "./item.ts";

/** What any item says when it is delivered as a rule. */
export type RuleText = Pick<Rule, "name" | "description" | "body" | "paths">;
export type RuleRenderer = (
  item: ItemBase,
  rule: RuleText,
  wanted: readonly Harness[],
  state?: Delivery["state"],
) => void;

export function renderRules(context: RenderContext, rules: readonly Rule[]): void {
  if (rules.length === 0) return;
  const render = ruleRenderer(context);
  for (const rule of rules) {
    const [body, wanted] = [bodyOf(context, rule), recipients(context, rule)];
    if (rule.inInstructions && context.layer === "committed") {
      emit(context, rule, wanted, INSTRUCTIONS_FILE, block(`rule/${safeName(rule.name)}`, trimLines(body)));
      for (const harness of wanted)
        deliver(context, rule, harness, { places: [INSTRUCTIONS_FILE], installsAs: "instructions" });
    } else render(rule, { ...rule, body }, wanted);
  }
}

/** A harness with no rules folder gets a block in its instructions, which the others may read as well. */
export function ruleRenderer(context: RenderContext): RuleRenderer {
  const native = surfacesFor(context, "rule");
  const hasFolder = (harness: Harness): boolean =>
    native.some((each) => each.harness === harness && each.use === "own");
  const scopes = (harness: Harness): boolean => hasFolder(harness) && harness.rules?.scoped !== undefined;
  const fallback = instructionSurfaces(context).map(
    (surface): Surface => (hasFolder(surface.harness) ? { ...surface, use: "serves" } : surface),
  );
  const always = placer(context, "rule", [...native, ...fallback]);
  const scoped = placer(context, "rule", native);

  return (item, rule, wanted, state = "installed") => {
    const named = { ...item, name: rule.name };
    const install = (serves: readonly Harness[], place: string, installsAs: ItemBase["kind"]): void => {
      const how = { state, places: [place], ...(installsAs !== item.kind && { installsAs }) };
      for (const harness of serves) deliver(context, item, harness, how);
    };
    const scopers = rule.paths.length > 0 ? wanted.filter(scopes) : [];
    const rest = wanted.filter((harness) => !scopers.includes(harness));
    const unscoped = always(rest);
    // The harnesses that scope the rule see only a pointer to it there, which is no leak.
    const warnings = unscoped.warnings.filter(({ harness }) => !scopers.includes(harness));
    let file: string | undefined;

    for (const destination of scopers.length > 0 ? destinationsFor(context, item, scoped(scopers)) : []) {
      const place = `${destination.surface.path}/${nameAt(context, named, [destination])}${destination.surface.ext}`;
      emit(context, item, destination.serves, place, textFile(ruleFile(destination.surface.harness, rule)));
      install(destination.serves, place, "rule");
      file ??= place;
    }
    for (const destination of destinationsFor(context, item, { ...unscoped, warnings })) {
      const { surface, serves } = destination;
      const body = rule.paths.length > 0 ? conditional(rule, file) : rule.body;
      const inFolder = surface.kind === "rule";
      const place = inFolder ? `${surface.path}/${nameAt(context, named, [destination])}${surface.ext}` : surface.path;
      const content = inFolder
        ? textFile(ruleFile(surface.harness, { ...rule, body, paths: [] }))
        : block(`${item.kind}/${safeName(item.name)}`, trimLines(body));
      emit(context, item, serves, place, content);
      install(serves, place, surface.kind);
      const given =
        file === undefined
          ? "its text is always loaded, under a line that names the paths"
          : "it is told which file to read for those paths";
      if (rule.paths.length > 0)
        for (const each of serves) note(context, "info", item, each, `it cannot scope a rule, so ${given}.`);
    }
  };
}

function instructionSurfaces(context: RenderContext): Surface[] {
  if (context.layer === "global") return surfacesFor(context, "instructions");
  if (context.layer === "local") return [];
  return context.selected.flatMap((harness) => {
    const loading = harness.context;
    const files = loading
      ? [INSTRUCTIONS_FILE, ...(loading.mode === "pointer" && loading.file ? [loading.file] : [])]
      : [];
    return files.map((path) => toSurface(harness, "instructions", { path }, context.scope.machine));
  });
}

/** Where another harness scopes the rule, its whole text in the shared instructions would undo that, so a pointer stands in. */
function conditional(rule: RuleText, file: string | undefined): string {
  const listed = (negated: boolean): string =>
    rule.paths
      .flatMap((glob) => (glob.startsWith("!") === negated ? [`\`${glob.replace(/^!/, "")}\``] : []))
      .join(" or ");
  const paths = [listed(false) || "`**`", listed(true)].filter(Boolean).join(" but not ");
  if (file !== undefined) return `Before you work on a file that matches ${paths}, read \`${file}\` and follow it.\n`;
  return `The following applies only to files that match ${paths}:\n\n${trimLines(rule.body)}\n`;
}

function ruleFile(harness: Harness, { description, paths, body }: RuleText): string {
  const { format, always, scoped } = harness.rules ?? {};
  const values = {
    description: oneLine(description) || undefined,
    paths: [...paths],
    // In a list joined by commas, the comma of `*.{ts,tsx}` would split the glob.
    globs: paths.flatMap(expandBraces).join(","),
  };
  return formatDocument(format, fillObject((paths.length > 0 ? scoped : always) ?? {}, values), body);
}
