// Stands in for an MCP server whose tools must not really be called: `stub-server.cjs ANSWER TOOL...`.

import { createInterface } from "node:readline";

const [answer, ...names] = process.argv.slice(2);
const tools = names.map((name) => ({ name, description: "A stub.", inputSchema: { type: "object", properties: {} } }));

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line) as {
    id?: unknown;
    method: string;
    params?: { protocolVersion?: string };
  };
  const results: Record<string, object> = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "stub", version: "1" },
    },
    ping: {},
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: answer }] },
  };
  const reply = results[method]
    ? { result: results[method] }
    : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
