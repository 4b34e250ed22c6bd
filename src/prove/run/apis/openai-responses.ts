import type { OfferedTool, Reply } from "../../../model/stand-in.ts";
import { type Api, contentText, type Fields, list, messagesIn, namedEvents, offeredTool, text } from "./api.ts";

function item(reply: Reply, id: string): Fields {
  if ("text" in reply) {
    return {
      type: "message",
      id: `msg_${id}`,
      role: "assistant",
      content: [{ type: "output_text", text: reply.text }],
    };
  }
  const { tool: name, namespace, input, freeform } = reply;
  if (freeform !== undefined) return { type: "custom_tool_call", call_id: id, name, namespace, input: freeform };
  return { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) };
}

function response(reply: Reply, id: string, model: string): Fields {
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return { id: `resp_${id}`, object: "response", status: "completed", model, output: [item(reply, id)], usage };
}

function flatten(tool: Fields): OfferedTool[] {
  if (tool.type !== "namespace") return [offeredTool(tool, tool.parameters)];
  return list(tool.tools).map((inner) => ({ ...offeredTool(inner, inner.parameters), namespace: text(tool.name) }));
}

export const openaiResponses: Api = {
  answers: (path) => path.endsWith("/responses"),
  read: (body) => ({
    model: text(body.model),
    messages: messagesIn([{ role: "system", content: body.instructions }, ...list(body.input)]),
    // Tools may also be declared by an item of the input.
    tools: [body, ...list(body.input)].flatMap((holder) => list(holder.tools)).flatMap(flatten),
    toolResults: list(body.input)
      .filter((entry) => text(entry.type).endsWith("_output"))
      .map((entry) => ({ callId: text(entry.call_id), text: contentText(entry.output) })),
  }),
  streams: (request) => request.body.stream === true,
  whole: response,
  stream: (reply, id, model) =>
    namedEvents([
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", output_index: 0, item: item(reply, id) },
      { type: "response.completed", response: response(reply, id, model) },
    ]),
};
