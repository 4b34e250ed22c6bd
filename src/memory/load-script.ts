import type { Printed } from "./script.ts";
import type { FileStamp, Snapshot } from "./snapshot.ts";

/** What the reader asks of the script. */
interface Script {
  runScript(words: readonly string[], cwd: string): Promise<Printed>;
  takeSnapshot(root: string, unchanged: readonly FileStamp[]): Snapshot | undefined;
}

/** The memory's script lies beside its reader, which loads it only when something has changed or is to change. */
export function loadScript(): Script {
  return process.getBuiltinModule("node:module").createRequire(import.meta.filename)("./memory.cjs") as Script;
}
