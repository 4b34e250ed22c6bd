// A template may hold the harness's own placeholders, such as `${workspaceFolder}` or `{input}`, and those stay as they are.
// So a word that is no slot is an error only where it cannot be the harness's, or was evidently meant as one.

import { editDistance, suggestion } from "../model/errors.ts";
import { invalid, type SourceFile } from "../system/validate.ts";
import type { Manifest } from "./schema.ts";
import { ENCODINGS, PLUGIN_SLOTS, TEMPLATES, type TemplateRule } from "./slots.ts";
import { type FieldAt, fieldsAt, stringsIn } from "./walk.ts";

/** Something in a template's text that looks like a slot. */
interface Mention {
  readonly written: string;
  readonly word: string;
  readonly form: "whole $" | "inner $" | "braces";
  readonly encoding?: string | undefined;
  /** As in `${word}` and `{{word}}`, which are other programs' syntaxes too. */
  readonly foreign?: boolean;
}

export function checkSlots(manifest: Manifest, sourceFile: SourceFile): void {
  const everywhere = manifest.pack ? PLUGIN_SLOTS : [];
  for (const rule of TEMPLATES) {
    for (const template of rule.at.flatMap((pattern) => fieldsAt(manifest, pattern))) {
      const mentions = textsOf(template, rule).flatMap(({ at, value }) =>
        mentionsIn(value, rule).map((mention) => ({ at, mention })),
      );
      const isFilled = ({ word, form }: Mention): boolean => rule.slots.includes(word) && takes(rule, form);
      const lacksExpected =
        rule.expects !== undefined &&
        !mentions.some(({ mention }) => isFilled(mention) && rule.expects?.includes(mention.word));
      for (const { at, mention } of mentions) {
        if (mention.form === "braces" && everywhere.includes(mention.word)) continue;
        const fault = isFilled(mention) ? encodingFault(mention) : slotFault(mention, rule, lacksExpected);
        if (fault) throw invalid(sourceFile, at, `"${at.join(".")}" ${fault}`);
      }
    }
  }
}

function textsOf(template: FieldAt<unknown>, { syntax }: TemplateRule): FieldAt<string>[] {
  const texts = stringsIn(template);
  if (syntax === "key") return texts.flatMap(({ at, value }) => value.split(".").map((key) => ({ at, value: key })));
  // The one table whose keys are filled too.
  if (template.at.join(".") !== "headless.files") return texts;
  return [...texts.map(({ at }) => ({ at, value: String(at.at(-1)) })), ...texts];
}

function mentionsIn(text: string, { syntax }: TemplateRule): Mention[] {
  if (/^\$[a-z_][\w-]*$/.test(text)) return [{ written: text, word: text.slice(1), form: "whole $" }];
  return [...text.matchAll(/\$([a-z_]+)\b|\{([A-Za-z_][\w-]*)(?::(\w+))?\}/g)].flatMap((match): Mention[] => {
    const [written, inner, word = "", encoding] = match;
    if (inner !== undefined) return [{ written, word: inner, form: "inner $" }];
    if (encoding !== undefined && syntax !== "encoded") return [];
    const [before, after] = [text[match.index - 1], text[match.index + written.length]];
    return [{ written, word, form: "braces", encoding, foreign: before === "$" || (before === "{" && after === "}") }];
  });
}

function takes({ syntax }: TemplateRule, form: Mention["form"]): boolean {
  return form === "braces" ? syntax !== "key" : form === "whole $" && (syntax === "value" || syntax === "key");
}

function encodingFault({ written, word, encoding }: Mention): string | undefined {
  if (encoding === undefined || ENCODINGS.includes(encoding)) return undefined;
  // Anything else may be code, as in `{cache:false}`.
  if (!ENCODINGS.some((each) => encoding.startsWith(each) || isMisspelling(encoding, each))) return undefined;
  return `has no slot "${written}". ${suggestion(
    written,
    ENCODINGS.map((each) => `{${word}:${each}}`),
  )}`;
}

function slotFault(mention: Mention, rule: TemplateRule, lacksExpected: boolean): string | undefined {
  if (!isMistake(mention, rule, lacksExpected)) return undefined;
  const { written, word, form } = mention;
  const isWhole = takes(rule, "whole $") && (form === "whole $" || rule.syntax === "key");
  const spell = (slot: string): string => (isWhole ? `$${slot}` : `{${slot}}`);
  const meant = rule.slots.find((slot) => slot === word) ?? rule.slots.find((slot) => isMisspelling(word, slot));
  const way =
    meant !== undefined
      ? `Did you mean "${spell(meant)}"?`
      : rule.slots.length > 0
        ? `Choose from: ${rule.slots.map(spell).join(", ")}.`
        : (rule.hint ?? "It takes none.");
  return `has no slot "${written}". ${way}`;
}

function isMistake({ word, form, encoding, foreign }: Mention, rule: TemplateRule, lacksExpected: boolean): boolean {
  const { syntax, slots, closed, expects = [], unavailable = [] } = rule;
  // In the midst of text it is usually a shell's variable.
  if (form === "inner $") return closed ? slots.includes(word) : lacksExpected && expects.includes(word);
  // Such a slot would be filled with nothing, and its key left out.
  if (form === "whole $" && syntax === "value" && /^[a-z_]+$/.test(word)) return true;
  // A word in capitals is a variable, or a name in code.
  if (word === word.toUpperCase()) return Boolean(closed);
  const isNear = unavailable.includes(word) || slots.some((slot) => isMisspelling(word, slot));
  if (foreign) return lacksExpected && expects.some((slot) => isMisspelling(word, slot));
  if (encoding !== undefined) return isNear && ENCODINGS.includes(encoding);
  return isNear || (form === "braces" && (Boolean(closed) || lacksExpected));
}

/** Equal but for case, separators and a slip. In a short word another letter makes another word, as `cmd` is no `cwd`. */
function isMisspelling(word: string, slot: string): boolean {
  const [a, b] = [word, slot].map((each) => each.toLowerCase().replace(/[-_]/g, "")) as [string, string];
  if ([...a].sort().join() === [...b].sort().join()) return editDistance(a, b) <= 2;
  if (b.length <= 3 && a.length <= b.length) return false;
  return editDistance(a, b) <= (b.length > 7 ? 2 : 1);
}
