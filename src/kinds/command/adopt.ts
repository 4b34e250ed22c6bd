import type { JsonObject } from "../../formats/editor.ts";
import { formatFrontmatter } from "../../formats/frontmatter.ts";
import type { Harness } from "../../harness/schema.ts";
import { trimLines } from "../../render/prose.ts";
import type { Found, NativeSite } from "../shared/found.ts";
import { bytesOf, itemFileFor, type NativeCopy, parseNative } from "../shared/native-copy.ts";
import { commandFrom } from "./item.ts";
import { portableBody, readsAsPlaceholder } from "./placeholders.ts";

export function adoptCommand(found: Found, site: NativeSite): NativeCopy {
  const { name, place, surface } = found;
  const { harness } = surface;
  const { format, keeps = [], body_key: bodyKey = "prompt", separator, keeps_file: keepsFile } = harness.commands ?? {};
  const bytes = bytesOf(site, found);
  const {
    fields: { [bodyKey]: prompt, ...fields },
    body: prose,
  } = parseNative(bytes, place, format);
  const written = format === "toml" ? `${trimLines(String(prompt ?? ""))}\n` : prose;
  const portable = keeps === "all" ? written : portableText(written, harness);
  const isShared = (key: string): boolean => keeps === "all" || key === "description" || keeps.includes(key);
  const shared = Object.fromEntries(Object.entries(fields).filter(([key]) => isShared(key)));
  const own = Object.fromEntries(Object.entries(fields).filter(([key]) => !isShared(key)));
  const text = keeps === "all" ? bytes : Buffer.from(formatFrontmatter(shared, portable ?? written));
  const command = commandFrom(name, text, place);

  const limit = limitIn(own, harness);
  const alone =
    portable === undefined
      ? `${place} has text that would mean something else in the others`
      : limit && `the others cannot keep the "${limit}" in ${place}`;
  const isNested = name.includes("/");
  const ownKeys = Object.keys(own).join('", "');
  return {
    found,
    essence: { text: trimLines(command.body) },
    files: itemFileFor(found, text),
    table: { ...(isNested && separator && { "keep-folder": true }), ...(portable === undefined && { verbatim: true }) },
    alone,
    // Of copies that agree, one that can keep the folder in its name leads.
    rank: alone ? -1 : Object.keys(shared).length + (isNested && separator ? 100 : 0),
    specifics: (base) => (ownKeys || keepsFile ? [[["commands", base.found.name, "native", harness.key], own]] : []),
    remarks: [
      isNested &&
        !separator &&
        `is now invoked as /${name.replace("/", "__")}, since not every harness has folders of commands.`,
      ownKeys && !alone && `its "${ownKeys}" in ${place} holds for ${harness.key} alone.`,
    ].filter((remark): remark is string => Boolean(remark)),
  };
}

/** The text in Claude Code's placeholders; undefined where it has no such form. */
function portableText(written: string, { commands = {} }: Harness): string | undefined {
  const { arguments: given, own_text: ownText } = commands;
  const body = given ? portableBody(written, given) : written;
  const isOwn = [given?.special, ownText].some((pattern) => pattern && new RegExp(pattern).test(body));
  return isOwn || (!given && readsAsPlaceholder(body)) ? undefined : body;
}

/** The first key by which a command holds the model back. */
function limitIn(fields: JsonObject, { commands }: Harness): string | undefined {
  const limits = Object.entries(commands?.limits ?? {});
  return limits.find(([key, pattern]) => key in fields && new RegExp(pattern).test(String(fields[key])))?.[0];
}
