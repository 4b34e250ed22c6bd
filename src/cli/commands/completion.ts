import { RootCommand } from "@bomb.sh/tab";
import { suggestion, TackroomError } from "../../model/errors.ts";
import { resultOf } from "../../model/result.ts";
import { readAsset } from "../../system/assets.ts";
import type { Invocation, Outcome } from "../command.ts";

const SHELLS = ["bash", "zsh", "fish", "powershell"];

export function completion({ args: [shell = ""] }: Invocation): Outcome {
  if (!SHELLS.includes(shell))
    throw new TackroomError("usage", `unknown shell "${shell}". ${suggestion(shell, SHELLS)}`);
  // The library's script for bash needs the bash-completion package, and evaluates what the user has typed.
  const script = shell === "bash" ? readAsset("builtin/templates/completion.bash") : libraryScript(shell);
  return { result: resultOf({ shell, script }), lines: () => [script] };
}

/** The library prints the script rather than return it. */
function libraryScript(shell: string): string {
  const { log } = console;
  let script = "";
  console.log = (text: string): void => {
    script += text;
  };
  try {
    new RootCommand().setup("tackroom", "tackroom", shell);
  } finally {
    console.log = log;
  }
  return script;
}
