import { fillText } from "../../formats/template.ts";
import { escapeRegExp } from "../../formats/values.ts";
import type { Harness } from "../../harness/schema.ts";
import { note, type RenderContext } from "../../render/context.ts";
import { bodyOf } from "../../render/prose.ts";
import type { Command } from "./item.ts";

export type Placeholders = NonNullable<NonNullable<Harness["commands"]>["arguments"]>;

/** Claude Code's placeholders: all arguments, one by its index from 0, and a shell command's output. */
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d)(?![\w.,]\d|\w)|(?<=^|\s)!`([^`\n]+)`/g;

/** The body in a harness's placeholders. What it cannot expand is spelled out for the model instead. */
export function translate(
  context: RenderContext,
  command: Command,
  to: Placeholders | undefined,
  serves: readonly Harness[],
): string {
  const source = bodyOf(context, command);
  if (command.verbatim) return source;
  const special = to?.special === undefined ? undefined : new RegExp(to.special, "g");
  const literal = (text: string): string =>
    special ? text.replace(special, (hit) => `${hit[0]}\\${hit.slice(1)}`) : text;
  const unexpanded = new Set<"all" | "indexed" | "shell">();
  const spelled = (what: "all" | "indexed" | "shell", text: string): string => {
    unexpanded.add(what);
    return text;
  };
  let result = "";
  let from = 0;
  for (const match of source.matchAll(PLACEHOLDER)) {
    const [whole, bracketed, digit, shell] = match;
    const index = bracketed ?? digit;
    result += literal(source.slice(from, match.index));
    from = match.index + whole.length;
    if (shell !== undefined) {
      const inner = shell.replace(PLACEHOLDER, (hit, a?: string, b?: string) => {
        const position = a ?? b;
        if (position === undefined) return to?.all ?? spelled("all", hit);
        return to?.first === undefined ? spelled("indexed", hit) : `$${Number(position) + to.first}`;
      });
      result += to?.shell
        ? fillText(to.shell, { command: inner })
        : spelled("shell", `(run \`${inner}\` and use its output)`);
    } else if (index === undefined) result += to?.all ?? spelled("all", whole);
    else
      result +=
        to?.first === undefined ? spelled("indexed", whole) : to.first === 0 ? whole : `$${Number(index) + to.first}`;
  }
  result += literal(source.slice(from));

  const typed = to ? `these arguments: ${to.all}` : "what the user typed after the command's name.";
  const legend = [
    unexpanded.has("all") && `Above, $ARGUMENTS stands for ${typed}`,
    unexpanded.has("indexed") && `Above, a numbered placeholder stands for one word, counted from 0, of ${typed}`,
  ].filter(Boolean);
  const gaps = [unexpanded.has("indexed") && "numbered arguments", unexpanded.has("shell") && "shell output"].filter(
    Boolean,
  );
  const message = `it does not expand ${gaps.join(" or ")}, so the model is told what is meant.`;
  if (gaps.length > 0) for (const harness of serves) note(context, "info", command, harness, message);
  return legend.length > 0 ? `${result.trimEnd()}\n\n${legend.join("\n")}\n` : result;
}

/** The inverse of `translate`: a harness's own command in Claude Code's placeholders. */
export function portableBody(native: string, { all, shell, first }: Placeholders): string {
  let body = native.replaceAll(all, "$$ARGUMENTS");
  if (shell) {
    const [open = "", close = ""] = shell.split("{command}").map(escapeRegExp);
    // A command may hold one level of braces, as in `awk '{print}'`.
    body = body.replace(new RegExp(`${open}((?:\\{[^{}\`\\n]*\\}|[^{\`\\n])+?)${close}`, "g"), "!`$1`");
  }
  return first ? body.replace(/\$([1-9])\b/g, (_whole, digit: string) => `$${Number(digit) - first}`) : body;
}

/** Whether plain text would be taken for a numbered argument or a shell command. */
export function readsAsPlaceholder(text: string): boolean {
  return [...text.matchAll(PLACEHOLDER)].some(([, , digit, shell]) => (digit ?? shell) !== undefined);
}

/** Whether invoking a harness's own command would run a shell command. */
export function runsShell(native: string, placeholders: Placeholders | undefined): boolean {
  const [opening] = placeholders?.shell?.split("{command}") ?? [];
  return Boolean(opening && native.includes(opening));
}

/** The longest stretch of a harness's own command that it does not fill in; undefined where none is long enough to know it by. */
export function steadyText(native: string, placeholders: Placeholders | undefined): string | undefined {
  const lines = placeholders ? native.replaceAll(placeholders.all, "\n") : native;
  const stretches = lines.split(/\n|\$\{[^}]*\}|\$\w+(?:\[\d+\])?|\$@|@\S+/).map((each) => each.trim());
  const [longest = ""] = stretches.sort((a, b) => b.length - a.length);
  return longest.length >= 6 ? longest : undefined;
}
