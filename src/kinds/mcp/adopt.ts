import { pathOf } from "../../config/scope.ts";
import type { Found } from "../../engine/scan.ts";
import type { Setup } from "../../engine/setup.ts";
import { commentsLost } from "../../formats/comments.ts";
import { isObject, type Json, type JsonObject } from "../../formats/editor.ts";
import { findSecrets, looksSecret } from "../../formats/secrets.ts";
import { extract, slotPath } from "../../formats/template.ts";
import { decode } from "../../formats/text.ts";
import { editorFor, lenient } from "../../harness/editors.ts";
import type { Harness } from "../../harness/schema.ts";
import { TRANSPORTS, type Transport } from "../../model/vocabulary.ts";
import { readBytes } from "../../system/disk.ts";
import { type NativeCopy, NotAdoptable } from "../shared/native-copy.ts";
import { serverFrom } from "./item.ts";
import { entryTemplates } from "./render.ts";

/** Other spellings of what the templates write. */
const KNOWN_KEYS = new Set(["type", "transport", "url", "httpUrl", "serverUrl"]);

interface Entry {
  readonly transport: Transport;
  readonly command: string | undefined;
  readonly args: string[];
  readonly env: [string, string][];
  readonly url: string;
  readonly headers: [string, string][];
  /** The settings that only this harness knows. */
  readonly native: JsonObject;
}

/** A harness's own entry for a server, with its references written as `${VAR}`. */
export function readServerEntry(found: Found): Entry {
  const { harness } = found.surface;
  if (!isObject(found.value)) throw new NotAdoptable(`its entry in ${found.place} is no table.`);
  const entry = found.value;
  const { transport, template, slots } = recognise(harness, entry);
  const text = (value: Json | undefined): string => portableText(harness, value, found.place);
  const texts = (value: Json | undefined): [string, string][] =>
    Object.entries(isObject(value) ? value : {}).map(([key, each]) => [key, text(each)]);
  const list = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
  const [command, ...args] = (slots.argv ? list(slots.argv) : [slots.command ?? "", ...list(slots.args)]).map(text);
  const env = [
    ...texts(slots.env),
    ...list(slots.forwarded).map((name): [string, string] => [text(name), `\${${text(name)}}`]),
  ];
  const headers = [
    ...texts(slots.headers),
    ...texts(slots.header_variables).map(([key, name]): [string, string] => [key, `\${${name}}`]),
    ...(slots.bearer ? [["Authorization", `Bearer \${${text(slots.bearer)}}`] as [string, string]] : []),
  ];
  const native = Object.fromEntries(
    Object.entries(entry).filter(([key]) => !(key in template) && !KNOWN_KEYS.has(key)),
  );
  return { transport, command, args, env, url: transport === "stdio" ? "" : text(slots.url), headers, native };
}

export function adoptServer(setup: Setup, found: Found): NativeCopy {
  const { harness } = found.surface;
  const { transport, command, args, env, url, headers, native } = readServerEntry(found);
  const secrets = new Secrets(found.name);
  const table = (pairs: [string, string][], variable: (key: string) => string): JsonObject =>
    Object.fromEntries(pairs.map(([key, value]) => [key, secrets.hide(key, value, variable(key))]));
  const settings: JsonObject =
    transport === "stdio"
      ? {
          command: secrets.hide("", command ?? "", secrets.named("secret")),
          ...(args.length > 0 && { args: args.map((arg, index) => secrets.hideInArgument(arg, args[index - 1])) }),
          ...(env.length > 0 && { env: table(env, (key) => secrets.forVariable(key)) }),
        }
      : {
          url: secrets.hide("", url, secrets.named("url")),
          ...(transport === "sse" && { transport }),
          ...(headers.length > 0 && {
            headers: table(headers, (key) => secrets.named(/^authorization$/i.test(key) ? "token" : key)),
          }),
        };
  serverFrom(found.name, settings, { file: found.place, code: "invalid_item", lineOf: () => undefined }, []);

  if (holdsSecret("", native))
    throw new NotAdoptable(
      `${found.place} has a secret in a setting that only ${harness.key} knows. Move that to a variable first.`,
    );
  const { headers: _headers, env: _env, args: _args, transport: _transport, ...rest } = settings;
  const sorted = (value: Json | undefined): string => JSON.stringify(Object.entries(value ?? {}).sort());
  const variables = secrets.variables.join(", ");
  const comments = commentsIn(setup, found).join(" ");
  const particular = Object.keys(native).join('", "');
  return {
    found,
    table: settings,
    essence: {
      ...(rest as Record<string, string>),
      args: JSON.stringify(settings.args ?? []),
      env: sorted(settings.env),
      headers: sorted(settings.headers),
      secret: secrets.values.sort().join(),
    },
    rank: transport === "sse" ? 1 : 0,
    specifics: () => (Object.keys(native).length > 0 ? [[["mcp", found.name, "native", harness.key], native]] : []),
    remarks: [
      variables &&
        `${found.place} held a literal secret, which is now a reference: set ${variables} in your environment. \`tackroom undo\` brings the old file back.`,
      comments && `its comments in ${found.place} are not carried over: ${comments}`,
      particular && `its "${particular}" in ${found.place} holds for ${harness.key} alone.`,
    ].filter(Boolean),
  };
}

/** The comments that go when the entry is taken out of its file. */
function commentsIn({ scope, disk }: Setup, { place, surface, at = [], index }: Found): string[] {
  const { text } = decode(readBytes(disk, pathOf(scope, place)) ?? Buffer.alloc(0));
  const editor = editorFor(lenient(surface.syntax));
  const rest = index === undefined ? editor.unset({ text, marks: [] }, at).text : text;
  return commentsLost(text, rest, surface.syntax).filter((comment) => findSecrets(comment).length === 0);
}

function recognise(
  harness: Harness,
  entry: JsonObject,
): { transport: Transport; template: JsonObject; slots: Record<string, Json> } {
  const templates = entryTemplates(harness);
  const stdio = extract(templates.stdio ?? {}, entry);
  if (stdio.command ?? stdio.argv) return { transport: "stdio", template: templates.stdio ?? {}, slots: stdio };
  const transport = entry.type === "sse" ? "sse" : "http";
  const template =
    templates[transport] ??
    TRANSPORTS.map((each) => templates[each]).find((each) => each && slotPath(each, "url")) ??
    {};
  const slots = { url: entry.httpUrl ?? entry.serverUrl ?? entry.url ?? null, ...extract(template, entry) };
  if (slots.url === null) throw new NotAdoptable("its entry has neither a command nor a URL.");
  return { transport, template, slots };
}

/** A value with the harness's own references written as `${VAR}`. */
function portableText(harness: Harness, value: Json | undefined, place: string): string {
  const { syntax, expands } = harness.mcp?.references ?? {};
  const script = isObject(value)
    ? /^\(?process\.env\.(\w+)(\s*(\?\?|\|\|)\s*(''|""))?\)?$/.exec(String(value.$js))?.[1]
    : undefined;
  if (script) return `\${${script}}`;
  if (typeof value === "object") throw new NotAdoptable(`its entry in ${place} has a value that is not text.`);
  const pattern = syntax?.replace(/\W/g, "\\$&").replace("NAME", "([A-Za-z_]\\w*)");
  let text = String(value).replace(new RegExp(pattern ?? "(?!)", "g"), (_whole, name: string) => `\${${name}}`);
  if (expands && new RegExp(expands).test("$NAME"))
    text = text.replace(/\$([A-Za-z_]\w*)/g, (_whole, name: string) => `\${${name}}`);
  const rest = text.replace(/\$\{[A-Z_]\w*(:-[^}]*)?\}|\$\{[a-z_]+\}/g, "");
  if (expands && new RegExp(expands).test(rest))
    throw new NotAdoptable(`its entry in ${place} uses a form of reference that no other harness has.`);
  return text;
}

function holdsSecret(key: string, value: Json): boolean {
  if (typeof value === "string") return looksSecret(key, value);
  return (
    typeof value === "object" &&
    value !== null &&
    Object.entries(value).some(([inner, each]) => holdsSecret(inner, each))
  );
}

/** Replaces a server's literal secrets with references. */
class Secrets {
  readonly variables: string[] = [];
  readonly values: string[] = [];
  readonly #server: string;

  constructor(server: string) {
    this.#server = server;
  }

  named(what: string): string {
    return `${this.#server}_${what}`
      .toUpperCase()
      .replace(/[^A-Z0-9]+/g, "_")
      .replace(/^(?=\d)|^_+/, "_")
      .replace(/_+$/, "");
  }

  /** Two servers may each have an `API_KEY`, and neither may get the other's. */
  forVariable(key: string): string {
    return /^[A-Za-z_]\w*$/.test(key) && key.toUpperCase().startsWith(`${this.named("")}_`) ? key : this.named(key);
  }

  hide(key: string, value: string, wanted: string): string {
    if (!looksSecret(key, value) && findSecrets(value).length === 0) return value;
    const scheme = /^(Bearer|Basic|Token) +/i.exec(value)?.[0] ?? "";
    const variable = this.variables.includes(wanted) ? `${wanted}_${this.variables.length + 1}` : wanted;
    this.variables.push(variable);
    this.values.push(value);
    return `${scheme}\${${variable}}`;
  }

  hideInArgument(argument: string, previous: string | undefined): string {
    const [, flag = "", value = argument] = /^(-{0,2}[\w-]+=)(.*)$/s.exec(argument) ?? [];
    const key = (flag || (previous?.startsWith("-") ? previous : "")).replace(/^-+|=$/g, "");
    return flag + this.hide(key, value, this.named(key || "secret"));
  }
}
