import type { Json } from "../../editor.ts";
import { collapseSpace, type ReadEmbedded } from "./reader.ts";

const TOKEN = /<!--[\s\S]*?-->|<(\/?[a-z!][^\s/>]*)((?:"[^"]*"|'[^']*'|[^"'>])*)>|\{\{([\s\S]*?)\}\}|[\s\S][^<{]*/giy;
const ATTRIBUTE = /([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?/g;
/** Their content is not markup, or keeps its whitespace. */
const RAW = /^(?:script|style|pre|textarea)$/;
/** Prettier adds these where the author left them out. */
const OPTIONAL_END = /^\/(?:p|li|d[dt]|t[dhr]|t(?:head|body|foot)|option|optgroup|colgroup|caption|head|body|html)$/;
const SCRIPT_ATTRIBUTE = /^(?:on|[:@#]|v-)/;

/** HTML and Vue, as tags and words. Whitespace next to a tag does not count: only styles tell if it shows. */
export function readHtml(text: string, embedded: ReadEmbedded): Json {
  const parts: Json[] = [];
  const tokens = new RegExp(TOKEN);
  let words = "";
  const add = (part: Json): void => {
    parts.push(collapseSpace(words).trim(), part);
    words = "";
  };
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token, written, attributes = "", expression] = match;
    const name = written?.toLowerCase();
    if (expression !== undefined) add(readExpression(expression, embedded));
    else if (name === undefined) words += token.startsWith("<!--") ? ` ${token} ` : token;
    else if (OPTIONAL_END.test(name)) words += " ";
    else add([name, name === "!doctype" ? attributes.toLowerCase().trim() : readAttributes(attributes, embedded)]);
    if (name === undefined || !RAW.test(name)) continue;
    const rest = text.slice(tokens.lastIndex);
    const length = rest.search(new RegExp(`</${name}\\s*>|$`, "i"));
    add(readContent(name, attributes, rest.slice(0, length), embedded));
    tokens.lastIndex += length;
  }
  add(null);
  return parts;
}

function readContent(element: string, attributes: string, content: string, embedded: ReadEmbedded): Json {
  if (element === "style") return embedded("css", content);
  // Prettier breaks lines inside the tags of a <pre>, and HTML ignores a line end after its start tag.
  if (element !== "script")
    return content.replace(/^\n/, "").replace(/<[^<>]+>/g, (tag) => tag.replace(/[\s"']+/g, ""));
  if (/json|importmap/.test(attributes)) return embedded("json5", content);
  const script = embedded(/\bts|typescript/.test(attributes) ? "typescript" : "javascript", content);
  return typeof script === "string" ? collapseSpace(script).trim() : script;
}

function readAttributes(attributes: string, embedded: ReadEmbedded): Json {
  return Array.from(attributes.matchAll(ATTRIBUTE), ([, written = "", double, single, bare]): Json => {
    const name = written.toLowerCase();
    const value = (double ?? single ?? bare ?? "").replaceAll("&quot;", '"').replaceAll("&apos;", "'");
    if (name === "style") return [name, embedded("css", value)];
    if (SCRIPT_ATTRIBUTE.test(name)) return [name, readExpression(value, embedded)];
    if (!/^(?:class|srcset|sizes|media|allow)$/.test(name)) return [name, value];
    return [name, value.split(/[\s,;]+/).filter((word) => word !== "")];
  });
}

function readExpression(code: string, embedded: ReadEmbedded): Json {
  for (const script of [`(${code.replace(/;\s*$/, "")})`, code]) {
    const read = embedded("typescript", script);
    if (typeof read !== "string") return read;
  }
  return collapseSpace(code).trim();
}
