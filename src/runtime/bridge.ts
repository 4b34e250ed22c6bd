// The first process in a sandbox: `bridge.cjs PORT SOCKET PROGRAM [ARGUMENT...]`. The sandbox has a loopback of its own,
// so this passes a port there on to the stand-in model's socket, and then runs the harness.

import { spawn } from "node:child_process";
import { connect, createServer } from "node:net";

const [port, socket = "", program = "", ...args] = process.argv.slice(2);

createServer((inner) => {
  const outer = connect(socket);
  inner.on("error", () => outer.destroy()).pipe(outer);
  outer.on("error", () => inner.destroy()).pipe(inner);
}).listen(Number(port), "127.0.0.1", () => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1));
});
