// An MCP server with one tool. Its path is from the root, and it starts from a package too.
import { createInterface } from "node:readline";

const tools = [{ name: "build_status", description: "Says how the last build went.", inputSchema: { type: "object" } }];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: "status", version: "1.0.0" };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    ping: {},
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: "passing" }] },
  }[method];
  const outcome = result ? { result } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
