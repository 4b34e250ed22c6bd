import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import type { Headless } from "../../harness/headless.ts";
import type { ModelRequest, Script } from "../../model/stand-in.ts";
import { anthropicMessages } from "./apis/anthropic-messages.ts";
import { type Api, allStrings, fields } from "./apis/api.ts";
import { gemini } from "./apis/gemini.ts";
import { openaiChat } from "./apis/openai-chat.ts";
import { openaiResponses } from "./apis/openai-responses.ts";

const apis: Record<Headless["api"], Api> = {
  "anthropic-messages": anthropicMessages,
  "openai-responses": openaiResponses,
  "openai-chat": openaiChat,
  gemini,
};

export interface Standin {
  /** `http://127.0.0.1:<port>`, with no path. */
  url: string;
  requests: ModelRequest[];
  /** What the script threw. The harness got an error response in each case. */
  scriptErrors: unknown[];
  close(): Promise<void>;
}

/** Adds a request to those that are kept. */
export type Keep = (requests: ModelRequest[], request: ModelRequest) => void;

export const keepAll: Keep = (requests, request) => void requests.push(request);

/** Each request repeats the last, so all of a long conversation's would take the square of its length. */
export const keepEnds: Keep = (requests, request) => void requests.splice(1, 1, request);

function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** Starts a model server on loopback, and on `socket` too, that records each completion request and answers it from the script. */
export async function startStandin(
  apiName: Headless["api"],
  script: Script,
  { socket, keep = keepAll }: { socket?: string | undefined; keep?: Keep | undefined } = {},
): Promise<Standin> {
  const api = apis[apiName];
  const requests: ModelRequest[] = [];
  const scriptErrors: unknown[] = [];
  let answered = 0;

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url?.split("?")[0] ?? "";
    const raw = await readText(incoming);
    if (incoming.method !== "POST" || !api.answers(path)) {
      return sendJson(response, 404, { error: { message: `The stand-in model does not serve ${path}.` } });
    }
    const body = fields(JSON.parse(raw));
    const userAgent = incoming.headers["user-agent"] ?? "";
    const request = { path, userAgent, raw, body, text: allStrings(body).join("\n"), ...api.read(body, path) };
    keep(requests, request);
    const id = `call_${String(++answered).padStart(6, "0")}`;
    try {
      const reply = await script(request, id);
      if (!api.streams(request)) return sendJson(response, 200, api.whole(reply, id, request.model));
      response.writeHead(200, { "content-type": "text/event-stream" }).end(api.stream(reply, id, request.model));
    } catch (error) {
      scriptErrors.push(error);
      throw error;
    }
  }

  const addresses = [{ port: 0, host: "127.0.0.1" }, ...(socket === undefined ? [] : [{ path: socket }])];
  const servers = addresses.map((address) =>
    createServer((incoming, response) => {
      // Harnesses retry a 500 for minutes, and give up on a 400 at once.
      answer(incoming, response).catch((error) => sendJson(response, 400, { error: { message: String(error) } }));
    }).listen(address),
  );
  await Promise.all(servers.map((server) => once(server, "listening")));
  const [{ port }] = servers.map((server) => server.address()) as [AddressInfo];
  return {
    url: `http://127.0.0.1:${port}`,
    requests,
    scriptErrors,
    async close() {
      const closed = servers.map((server) => once(server.close(), "close"));
      for (const server of servers) server.closeAllConnections();
      await Promise.all(closed);
    },
  };
}
