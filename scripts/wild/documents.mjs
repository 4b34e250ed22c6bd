// Reads and edits config files and frontmatter.
import { extname } from "node:path";
import * as jsonc from "jsonc-parser";
import * as toml from "smol-toml";
import * as yaml from "yaml";

export const isTable = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

const withoutBom = (text) => text.replace(/^\uFEFF/, "");

/** Parsers differ on a repeated key, so one of the two values could pass unseen. */
function refuseHiddenKeys({ type, children = [] }) {
  const keys = type === "object" ? children.map((property) => property.children[0].value) : [];
  if (new Set(keys).size < keys.length || keys.includes("__proto__")) throw new Error("a key is ambiguous");
  children.forEach(refuseHiddenKeys);
}

const json = {
  parse(text) {
    const errors = [];
    const tree = jsonc.parseTree(withoutBom(text), errors, { allowTrailingComma: true });
    if (errors.length > 0) throw new Error(jsonc.printParseErrorCode(errors[0].error));
    refuseHiddenKeys(tree);
    return jsonc.getNodeValue(tree);
  },
  // In place, since a comment or a byte order mark decides whether a harness reads the file.
  edit(text, edits) {
    const apply = (result, { at, value }) => jsonc.applyEdits(result, jsonc.modify(result, at, value, {}));
    return (text.startsWith("\uFEFF") ? "\uFEFF" : "") + edits.reduce(apply, withoutBom(text));
  },
};

function rewriting(parse, stringify) {
  return {
    parse: (text) => parse(withoutBom(text)),
    edit(text, edits) {
      const root = parse(withoutBom(text));
      for (const { at, value } of edits) {
        const parent = at.slice(0, -1).reduce((node, key) => node[key], root);
        if (value === undefined) delete parent[at.at(-1)];
        else parent[at.at(-1)] = value;
      }
      return stringify(root);
    },
  };
}

export const YAML = rewriting((text) => yaml.parse(text, { merge: true, logLevel: "error" }), yaml.stringify);
const SYNTAXES = { ".json": json, ".jsonc": json, ".toml": rewriting(toml.parse, toml.stringify) };

/** `parse(text)` throws on bad input. `edit(text, edits)` sets each `value` at its path, and deletes for undefined. */
export const syntaxOf = (path) => SYNTAXES[extname(path)] ?? YAML;

export function splitFrontmatter(text) {
  const [whole = "", head] = /^\uFEFF?\s*---[ \t]*\r?\n([\s\S]*?)^---[ \t]*\r?$\n?/my.exec(text) ?? [];
  return { head, body: text.slice(whole.length) };
}

/** Harnesses accept frontmatter that is no YAML, such as an unquoted glob, so that is read a line at a time. */
function fieldsOf(head) {
  try {
    const fields = YAML.parse(head);
    return isTable(fields) ? fields : {};
  } catch {
    const lines = [...head.matchAll(/^([\w-]+):[ \t]*["']?(.*?)["']?\s*$/gm)];
    return Object.fromEntries(lines.map(([, key, value]) => [key, value]));
  }
}

/** A file that an agent, a command, a rule or a skill is written in. */
export function readDocument(path, text) {
  if (extname(path) === ".toml") {
    const fields = syntaxOf(path).parse(text);
    return { fields, body: String(fields.prompt ?? fields.developer_instructions ?? "") };
  }
  const { head = "", body } = splitFrontmatter(text);
  return { fields: fieldsOf(head), body };
}
