import type { Message, ModelRequest, OfferedTool, Reply } from "../../../model/stand-in.ts";

export type Fields = Record<string, unknown>;

/** One model API: how to read its requests and how to word a reply. */
export interface Api {
  /** Whether this path asks for a completion. */
  answers(path: string): boolean;
  read(body: Fields, path: string): Pick<ModelRequest, "model" | "messages" | "tools" | "toolResults">;
  streams(request: ModelRequest): boolean;
  whole(reply: Reply, id: string, model: string): Fields;
  /** The reply as server-sent events. */
  stream(reply: Reply, id: string, model: string): string;
}

export function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Fields) : {};
}

export function list(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fields) : [];
}

export function text(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function allStrings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(allStrings) : [];
}

/** The text of content that is either a string or a list of typed parts. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return list(content)
    .map(({ type: _type, cache_control: _cache, ...part }) => allStrings(part).join("\n"))
    .join("\n");
}

/** The entries that hold text. `key` names the field with an entry's content. */
export function messagesIn(entries: Fields[], key = "content"): Message[] {
  return entries
    .map((entry) => {
      const parts =
        typeof entry[key] === "string" ? [text(entry[key])] : list(entry[key]).map((part) => text(part.text));
      return { role: text(entry.role), text: parts.filter(Boolean).join("\n") };
    })
    .filter((message) => message.text !== "");
}

export function offeredTool(tool: Fields, parameters: unknown): OfferedTool {
  return { name: text(tool.name) || text(tool.type), description: text(tool.description), parameters };
}

export function namedEvents(events: Fields[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

export function dataEvents(events: Fields[]): string {
  return events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
}
