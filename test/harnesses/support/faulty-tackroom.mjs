// The built command with planted faults, for wild to find in test/fixtures/wild: `list` hides an agent, `adopt` loses
// one line, doubles another and disowns a command, and `prove` fails a skill that loads and passes a server that only
// the editor has.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const words = process.argv.slice(2);
const cli = fileURLToPath(new URL("../../../dist/cli.cjs", import.meta.url));

// The real `undo` refuses once a file has been edited, so this one restores nothing.
const { stdout, status } =
  words[0] === "undo"
    ? { stdout: "{}", status: 0 }
    : spawnSync(process.execPath, [cli, ...words], { encoding: "utf8" });
const answer = JSON.parse(stdout);

if (words[0] === "list") answer.items = answer.items.filter(({ name }) => name !== "taster");
if (words[0] === "adopt") {
  answer.adopted = answer.adopted.filter((id) => id !== "command/stock");
  const text = readFileSync("AGENTS.md", "utf8");
  writeFileSync("AGENTS.md", text.replace(/^Orders close.*\n/m, "").replace(/^Allergens.*\n/m, "$&$&"));
}
if (words[0] === "prove" && !existsSync("tackroom.toml")) {
  const [{ items }] = answer.harnesses;
  for (const item of items) if (item.name === "release") item.result = "missing";
  items.push({ kind: "mcp", name: "ovens", result: "loaded" });
}
console.log(JSON.stringify(answer));
process.exitCode = status;
