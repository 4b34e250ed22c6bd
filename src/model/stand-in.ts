export interface OfferedTool {
  name: string;
  namespace?: string;
  description: string;
  /** The JSON Schema of its input. */
  parameters: unknown;
}

export interface Message {
  role: string;
  text: string;
}

export interface ToolResult {
  /** The id that the stand-in gave the call. A harness may add a prefix. */
  callId: string;
  text: string;
}

/** What a harness sent to its model, in one form for every API. */
export interface ModelRequest {
  path: string;
  userAgent: string;
  raw: string;
  body: Record<string, unknown>;
  model: string;
  /** Every string value of the body, unescaped, a line apart. Tool descriptions are part of it. */
  text: string;
  /** The system prompt and the conversation, without tool calls. */
  messages: Message[];
  tools: OfferedTool[];
  /** All results in the conversation so far, oldest first. */
  toolResults: ToolResult[];
}

export interface ToolCall {
  tool: string;
  namespace?: string;
  input: Record<string, unknown>;
  /** For a tool that takes plain text, in place of `input`. */
  freeform?: string;
}

export type Reply = { text: string } | ToolCall;

/** Decides the model's answer. If that is a tool call, its result comes back under `callId`. */
export type Script = (request: ModelRequest, callId: string) => Reply | Promise<Reply>;

/** Something for the model to do, in words that suit every harness. A `ToolCall` is passed on as it is. */
export type Step =
  | { shell: string }
  | { read: string }
  | { write: string; text: string }
  | { edit: string; old: string; text: string }
  /** Left out where the harness offers no tool for it, as it then declares its MCP tools. */
  | { listMcp: readonly string[] }
  | { delegate: string; steps?: Step[] }
  | { mcp: { server: string; tool: string; input?: Record<string, unknown> } }
  | ToolCall;
