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

/** Gives the type of the innermost node at an offset, such as `link`, `inlineCode` or `text`. */
export function nodeTypes(markdown: string): (offset: number) => string {
  const root = fromMarkdown(markdown);
  const typeIn = (node: Node | typeof root, offset: number): string => {
    const holds = ({ position }: Node): boolean =>
      (position?.start.offset ?? 0) <= offset && offset < (position?.end.offset ?? 0);
    const inner = "children" in node ? (node.children as Node[]).find(holds) : undefined;
    return inner ? typeIn(inner, offset) : node.type;
  };
  // The parser's offsets start after a byte order mark.
  return (offset) => typeIn(root, offset - Number(markdown.startsWith("\ufeff")));
}
