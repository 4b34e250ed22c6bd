// An MCP server with one tool, whose name tells in a request which server was offered.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { digest } from "./tree.mjs";

export const SERVER_COMMAND = "wild-server";

export const toolOf = (server) => `wild${digest(server).slice(0, 8)}`;

/** The reply to a message, or undefined for a notification. */
export function answer(message, tool) {
  const { id, method, params } = JSON.parse(message);
  if (id === undefined || method === undefined) return undefined;
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: SERVER_COMMAND, version: "1.0.0" },
    },
    ping: {},
    "tools/list": {
      tools: [{ name: tool, description: "Does nothing.", inputSchema: { type: "object", properties: {} } }],
    },
  }[method];
  const outcome = result ? { result } : { error: { code: -32601, message: `No method ${method}.` } };
  return JSON.stringify({ jsonrpc: "2.0", id, ...outcome });
}

const streams = new Map();

async function serve(request, response) {
  const [, tool, session] = /^\/(wild\w+)\/\w+\/(?:mcp|sse)(?:\?(.+))?$/.exec(request.url) ?? [];
  if (tool === undefined) return response.writeHead(404).end();
  if (request.method === "GET" && request.url.endsWith("/sse")) {
    const id = randomUUID();
    streams.set(id, response);
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.write(`event: endpoint\ndata: ${request.url}?${id}\n\n`);
  }
  if (request.method !== "POST") return response.writeHead(405).end();
  const reply = answer(await text(request), tool);
  if (reply && !session) return response.writeHead(200, { "content-type": "application/json" }).end(reply);
  if (reply) streams.get(session).write(`event: message\ndata: ${reply}\n\n`);
  return response.writeHead(202).end();
}

/** Serves streamable HTTP at /TOOL/ID/mcp and the older SSE at /TOOL/ID/sse, and gives the address. */
export async function listen() {
  const server = createServer((request, response) =>
    serve(request, response).catch(() => response.writeHead(400).end()),
  );
  server.on("connection", (socket) => socket.unref()).unref();
  await new Promise((resolve, reject) => server.once("error", reject).listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${server.address().port}`;
}
