import { fromMarkdown } from "mdast-util-from-markdown";

type Node = ReturnType<typeof fromMarkdown>["children"][number];

/** A link's target as written, or a piece of code. */
export interface Mention {
  readonly type: "link" | "code";
  readonly text: string;
  readonly line: number;
}

export function mentionsIn(markdown: string): Mention[] {
  const within = (node: Node): Mention[] => {
    const line = node.position?.start.line ?? 1;
    if (node.type === "inlineCode") return [{ type: "code", text: node.value, line }];
    if (node.type === "code") {
      const isFenced = /^[`~]/.test(markdown.charAt(node.position?.start.offset ?? 0));
      return node.value
        .split("\n")
        .map((text, index) => ({ type: "code", text, line: line + index + Number(isFenced) }));
    }
    const inner = "children" in node ? node.children.flatMap(within) : [];
    return "url" in node ? [{ type: "link", text: node.url, line }, ...inner] : inner;
  };
  return fromMarkdown(markdown).children.flatMap(within);
}
