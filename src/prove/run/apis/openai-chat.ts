import type { Reply } from "../../../model/stand-in.ts";
import { type Api, contentText, dataEvents, type Fields, fields, list, messagesIn, offeredTool, text } from "./api.ts";

const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };

function message(reply: Reply, id: string): Fields {
  if ("text" in reply) return { role: "assistant", content: reply.text };
  const call = { name: reply.tool, arguments: JSON.stringify(reply.input) };
  return { role: "assistant", content: null, tool_calls: [{ index: 0, id, type: "function", function: call }] };
}

function finishReason(reply: Reply): string {
  return "text" in reply ? "stop" : "tool_calls";
}

export const openaiChat: Api = {
  answers: (path) => path.endsWith("/chat/completions"),
  read: (body) => ({
    model: text(body.model),
    messages: messagesIn(list(body.messages)),
    tools: list(body.tools)
      .map((tool) => fields(tool.function ?? tool.custom))
      .map((tool) => offeredTool(tool, tool.parameters)),
    toolResults: list(body.messages)
      .filter((entry) => entry.role === "tool")
      .map((entry) => ({ callId: text(entry.tool_call_id), text: contentText(entry.content) })),
  }),
  streams: (request) => request.body.stream === true,
  whole(reply, id, model) {
    const choices = [{ index: 0, message: message(reply, id), finish_reason: finishReason(reply) }];
    return { id: `chat_${id}`, object: "chat.completion", created: 0, model, choices, usage };
  },
  stream(reply, id, model) {
    const chunk = { id: `chat_${id}`, object: "chat.completion.chunk", created: 0, model };
    const events = dataEvents([
      { ...chunk, choices: [{ index: 0, delta: message(reply, id), finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: finishReason(reply) }], usage },
    ]);
    return `${events}data: [DONE]\n\n`;
  },
};
