#!/usr/bin/env node
// The stub server as a command. Its first argument names its tool.
import { createInterface } from "node:readline";
import { answer } from "./stub-server.mjs";

for await (const line of createInterface({ input: process.stdin })) {
  const reply = line.trim() && answer(line, process.argv[2]);
  if (reply) console.log(reply);
}
