import { type ParserOptions, type ParserPlugin, parse, parseExpression } from "@babel/parser";
import { isObject, type Json, type JsonObject } from "../../editor.ts";
import type { Language } from "../languages.ts";
import { collapseSpace, type ReadEmbedded } from "./reader.ts";

/** Formatters accept fragments that would not run, such as a name declared twice. The errors are compared too. */
const LENIENT: ParserOptions = {
  sourceType: "module",
  errorRecovery: true,
  attachComment: false,
  allowImportExportEverywhere: true,
  allowReturnOutsideFunction: true,
  allowSuperOutsideMethod: true,
  allowUndeclaredExports: true,
};
const LAYOUT = new Set(["start", "end", "loc", "range", "extra", "comments", "errors", "tokens"]);

/** Prettier formats the templates that have these tags. */
const TEMPLATE_TAGS: readonly (readonly [RegExp, Language])[] = [
  [/^(?:css|keyframes|createGlobalStyle|styled)$/, "css"],
  [/^(?:gql|graphql)$/, "graphql"],
  [/^html$/, "html"],
  [/^(?:md|markdown)$/, "markdown"],
];

export function readJavaScript(text: string, embedded: ReadEmbedded): Json {
  return readProgram(text, embedded, ["jsx"], ["jsx", "flow"]);
}

export function readTypeScript(text: string, embedded: ReadEmbedded): Json {
  return readProgram(text, embedded, ["typescript", "jsx"], ["typescript"]);
}

export function readJson5(text: string, embedded: ReadEmbedded): Json {
  const tree = parseExpression(text, { attachComment: false });
  return readTree(tree, tree, embedded);
}

function readProgram(text: string, embedded: ReadEmbedded, usual: ParserPlugin[], other: ParserPlugin[]): Json {
  const parseWith = (plugins: ParserPlugin[]): ReturnType<typeof parse> =>
    parse(text, { ...LENIENT, plugins: [...plugins, "decorators-legacy", "decoratorAutoAccessors"] });
  let file: ReturnType<typeof parse>;
  try {
    file = parseWith(usual);
  } catch {
    file = parseWith(other);
  }
  return readTree(file.program, file, embedded);
}

function readTree(
  root: object,
  found: { comments?: readonly { value: string }[] | null; errors?: readonly { reasonCode: string }[] | null },
  embedded: ReadEmbedded,
): Json {
  return [
    readNode(root as JsonObject, embedded),
    (found.comments ?? []).map(({ value }) => collapseSpace(value).trim()),
    (found.errors ?? []).map(({ reasonCode }) => reasonCode),
  ];
}

function readNode(node: Json | undefined, embedded: ReadEmbedded): Json {
  if (Array.isArray(node)) {
    return node.filter((each) => typeOf(each) !== "EmptyStatement").map((each) => readNode(each, embedded));
  }
  if (!isObject(node)) return node ?? null;
  const special = readSpecial(node, embedded);
  if (special !== undefined) return special;
  const read: JsonObject = {};
  for (const [key, value] of Object.entries(node)) {
    if (LAYOUT.has(key) || value === undefined) continue;
    const isName = (key === "key" && !node.computed) || (key === "id" && node.type === "TSEnumMember");
    if (key === "children") read[key] = readJsxChildren(value as JsonObject[], embedded);
    else read[key] = (isName ? nameOf(value) : undefined) ?? readNode(value, embedded);
  }
  return read;
}

/** The nodes that formatters spell in more than one way. */
function readSpecial(node: JsonObject, embedded: ReadEmbedded): Json | undefined {
  switch (node.type) {
    case "RegExpLiteral":
      return [node.type, node.pattern ?? null, [...String(node.flags)].sort()];
    case "BigIntLiteral":
      return [node.type, String(node.value).toLowerCase()];
    case "TSParenthesizedType":
      return readNode(node.typeAnnotation, embedded);
    case "TSUnionType":
    case "TSIntersectionType": {
      const types = node.types as Json[];
      return types.length === 1 ? readNode(types[0], embedded) : undefined;
    }
    case "LogicalExpression":
      return [node.type, node.operator ?? null, readNode(operandsOf(node, node.operator), embedded)];
    case "TaggedTemplateExpression": {
      const tag = rootName(node.tag);
      const language = TEMPLATE_TAGS.find(([tags]) => tags.test(tag))?.[1];
      if (!language) return undefined;
      return [node.type, readNode(node.tag, embedded), readTemplate(node.quasi as JsonObject, language, embedded)];
    }
    default:
      return undefined;
  }
}

function readTemplate(template: JsonObject, language: Language, embedded: ReadEmbedded): Json {
  const text = (template.quasis as { value: { raw: string } }[]).map(({ value }) => value.raw).join("placeholder");
  const indent = /\n([ \t]*)\S/.exec(text)?.[1] ?? "";
  return [embedded(language, text.replaceAll(`\n${indent}`, "\n")), readNode(template.expressions, embedded)];
}

/** `a && (b && c)` loses its parentheses. */
function operandsOf(node: Json | undefined, operator: Json | undefined): Json[] {
  if (!isObject(node) || node.type !== "LogicalExpression" || node.operator !== operator) return [node ?? null];
  return [...operandsOf(node.left, operator), ...operandsOf(node.right, operator)];
}

/** Text as JSX renders it: line ends at its edges vanish, and `{" "}` is a space. */
function readJsxChildren(children: readonly JsonObject[], embedded: ReadEmbedded): Json {
  const read: Json[] = [];
  let text = "";
  for (const child of children) {
    const { expression } = child;
    if (child.type === "JSXText") text += String(child.value).replace(/^[ \t]*\n[ \t\n]*|[ \t]*\n[ \t\n]*$/g, "");
    else if (isObject(expression) && expression.type === "StringLiteral" && expression.value === " ") text += " ";
    else {
      read.push(collapseSpace(text), readNode(child, embedded));
      text = "";
    }
  }
  return [...read, collapseSpace(text)];
}

/** The name of a property, with or without quotes. */
function nameOf(key: Json): string | undefined {
  if (!isObject(key)) return undefined;
  if (key.type === "Identifier") return String(key.name);
  return key.type === "StringLiteral" || key.type === "NumericLiteral" ? String(key.value) : undefined;
}

/** `styled` for `styled.a` and `styled(A).attrs()`. */
function rootName(node: Json | undefined): string {
  if (!isObject(node)) return "";
  return node.type === "Identifier" ? String(node.name) : rootName(node.object ?? node.callee);
}

function typeOf(node: Json): Json | undefined {
  return isObject(node) ? node.type : undefined;
}
