import { version } from "../system/assets.ts";

const words = process.argv.slice(2);
const parseAndRun = async (): Promise<void> => (await import("./main.ts")).main(words);
if (typeof process.getBuiltinModule !== "function") {
  console.error(`tackroom needs Node 20.19, or 22.3 or newer, and this is ${process.version}.`);
  process.exitCode = 1;
  // These two are answered before the parser loads, which alone would take longer.
} else if (words.length === 1 && (words[0] === "--version" || words[0] === "-V")) {
  process.getBuiltinModule("node:fs").writeSync(1, `${version()}\n`);
} else if (words.length === 2 && words[0] === "ps" && words[1] === "--json") {
  // The whole command meets a failure again, and reports it.
  void import("./running-agents/poll.ts").then(({ poll }) => poll()).catch(parseAndRun);
} else {
  void parseAndRun();
}
