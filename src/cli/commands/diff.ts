import * as app from "../../app/running-agents/diff.ts";
import { count } from "../../model/wording.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table } from "../layout.ts";
import { patchLines } from "../running-agents/patch.ts";
import { dim, green, printable, red, write } from "../terminal.ts";

export async function diff({
  call,
  args: [agent = ""],
  options,
  json,
}: Invocation<{ stat: boolean }>): Promise<Outcome> {
  const result = await app.diff({ ...call, agent });
  const { files, uncommitted, ahead, target, patch } = result;
  // A pipe gets the patch and nothing else, byte for byte.
  if (!json && !options.stat && !process.stdout.isTTY) {
    write(process.stdout, patch);
    return { result, lines: () => [] };
  }
  const rows = files.map(({ path, added, removed }) => [
    printable(path),
    added === undefined ? "binary" : `${green(`+${added}`)} ${red(`-${removed}`)}`,
    uncommitted.includes(path) ? dim("uncommitted") : "",
  ]);
  const total = `${count(files.length, "file")} changed${ahead && target ? `, ${count(ahead, "commit")} ahead of ${target}` : ""}.`;
  const above = options.stat || patch === "" ? [] : [...patchLines(patch), ""];
  return { result, lines: () => [...above, ...table(rows), total] };
}
