import type { Reply } from "../../../model/stand-in.ts";
import { type Api, allStrings, dataEvents, type Fields, fields, list, messagesIn, offeredTool, text } from "./api.ts";

const completionPath = /\/models\/([^/]+):(?:streamG|g)enerateContent$/;

function response(reply: Reply, id: string): Fields {
  const part = "text" in reply ? { text: reply.text } : { functionCall: { id, name: reply.tool, args: reply.input } };
  return {
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
  };
}

export const gemini: Api = {
  answers: (path) => completionPath.test(path),
  read: (body, path) => ({
    model: completionPath.exec(path)?.[1] ?? "",
    messages: messagesIn([{ ...fields(body.systemInstruction), role: "system" }, ...list(body.contents)], "parts"),
    tools: list(body.tools)
      .flatMap((group) => list(group.functionDeclarations))
      .map((tool) => offeredTool(tool, tool.parametersJsonSchema ?? tool.parameters)),
    toolResults: list(body.contents)
      .flatMap((entry) => list(entry.parts))
      .filter((part) => part.functionResponse !== undefined)
      .map((part) => fields(part.functionResponse))
      .map((result) => ({ callId: text(result.id), text: allStrings(result.response).join("\n") })),
  }),
  streams: (request) => request.path.endsWith(":streamGenerateContent"),
  whole: response,
  stream: (reply, id) => dataEvents([response(reply, id)]),
};
