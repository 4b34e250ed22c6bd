import type { Reply } from "../../../model/stand-in.ts";
import { type Api, contentText, type Fields, list, messagesIn, namedEvents, offeredTool, text } from "./api.ts";

const usage = { input_tokens: 1, output_tokens: 1 };

function block(reply: Reply, id: string): Fields {
  return "text" in reply
    ? { type: "text", text: reply.text }
    : { type: "tool_use", id, name: reply.tool, input: reply.input };
}

function message(reply: Reply, id: string, model: string): Fields {
  const stop_reason = "text" in reply ? "end_turn" : "tool_use";
  return {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model,
    content: [block(reply, id)],
    stop_reason,
    usage,
  };
}

export const anthropicMessages: Api = {
  answers: (path) => path.endsWith("/messages"),
  read: (body) => ({
    model: text(body.model),
    messages: messagesIn([{ role: "system", content: body.system }, ...list(body.messages)]),
    tools: list(body.tools).map((tool) => offeredTool(tool, tool.input_schema)),
    toolResults: list(body.messages)
      .flatMap((entry) => list(entry.content))
      .filter((part) => part.type === "tool_result")
      .map((part) => ({ callId: text(part.tool_use_id), text: contentText(part.content) })),
  }),
  streams: (request) => request.body.stream === true,
  whole: message,
  stream(reply, id, model) {
    const whole = message(reply, id, model);
    const [empty, delta] =
      "text" in reply
        ? [{ text: "" }, { type: "text_delta", text: reply.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(reply.input) }];
    return namedEvents([
      { type: "message_start", message: { ...whole, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block: { ...block(reply, id), ...empty } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: whole.stop_reason }, usage },
      { type: "message_stop" },
    ]);
  },
};
