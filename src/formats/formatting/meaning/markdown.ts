import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import type { Json, JsonObject } from "../../editor.ts";
import { parseFrontmatter } from "../../frontmatter.ts";
import { languageOfFence } from "../languages.ts";
import { collapseSpace, type ReadEmbedded, withoutTrailingSpace } from "./reader.ts";

type Root = ReturnType<typeof fromMarkdown>;
type Node = Root["children"][number];

/** Chinese and Japanese have no spaces between words, so Prettier wraps between any two characters. */
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\u3000-\\u303f\\u30fb\\u30fc\\uff00-\\uffef]";
const BREAK_IN_UNSPACED = new RegExp(`(?<=${UNSPACED})\\s+|\\s+(?=${UNSPACED})`, "gu");

/** Older versions of Prettier move a block's end marker into the list or quote above it. */
const MOVED_END_MARKER = /^[ \t>]+(?=<!-- tackroom:end )/gm;

export function readMarkdown(text: string, embedded: ReadEmbedded): Json {
  const { fields, body } = parseFrontmatter(text);
  return [fields, readMarkdownBody(body, embedded)];
}

export function readMarkdownBody(body: string, embedded: ReadEmbedded): Json {
  return readNodes(parse(body.replace(MOVED_END_MARKER, "")).children, embedded);
}

/** Paragraphs that are imports, exports or JSX are compared as scripts. */
export function readMdx(text: string, embedded: ReadEmbedded): Json {
  const { fields, body } = parseFrontmatter(text);
  const nodes = parse(body).children.map((node): Json => {
    const source = body.slice(node.position?.start.offset, node.position?.end.offset);
    const script = /^(?:import\s|export\s|<)/.test(source) ? embedded("javascript", source) : source;
    return typeof script === "string" ? readNode(node, embedded) : script;
  });
  return [fields, nodes];
}

function parse(text: string): Root {
  return fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
}

function readNodes(nodes: readonly Node[], embedded: ReadEmbedded): Json[] {
  return nodes.map((node) => readNode(node, embedded));
}

function readNode(node: Node, embedded: ReadEmbedded): Json {
  switch (node.type) {
    case "text":
      return readText(node.value);
    case "inlineCode":
      return [node.type, node.value.replaceAll("\n", " ")];
    case "html":
      return [node.type, withoutTrailingSpace(node.value).trim()];
    case "code": {
      const language = languageOfFence(node.lang ?? "");
      const code = language ? embedded(language, node.value) : withoutTrailingSpace(node.value).trimEnd();
      return [node.type, node.lang ?? null, node.meta ?? null, code];
    }
    case "tableRow": {
      const cells = node.children.slice(0, node.children.findLastIndex((cell) => cell.children.length > 0) + 1);
      return [node.type, readNodes(cells, embedded)];
    }
    case "emphasis": {
      // `***a***` is written as `**_a_**`, which nests the other way round.
      const [only] = node.children;
      if (node.children.length > 1 || only?.type !== "strong") break;
      return readNode({ type: "strong", children: [{ type: "emphasis", children: only.children }] }, embedded);
    }
  }
  const read: JsonObject = {};
  for (const [key, value] of Object.entries(node)) {
    // Whether a list has blank lines between its items is layout, and a label's identifier says all that it does.
    if (key === "position" || key === "spread" || key === "label") continue;
    if (key === "children") read[key] = readNodes(value, embedded);
    else read[key] = key === "alt" && typeof value === "string" ? readText(value) : value;
  }
  return read;
}

function readText(text: string): string {
  return collapseSpace(text.replace(BREAK_IN_UNSPACED, ""));
}
