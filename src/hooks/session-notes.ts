// What the relay remembers from one firing to the next, in temporary files named after the session.

import { appendFileSync, readFileSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "../formats/editor.ts";
import { builtin } from "./builtin.ts";
import { type PortableEvent, parseObject } from "./protocol.ts";

const hash = (text: string): string =>
  builtin("node:crypto").createHash("sha256").update(text).digest("hex").slice(0, 32);

function noteFile(topic: string, { session_id: session }: PortableEvent, owner: string): string {
  return join(builtin("node:os").tmpdir(), `tackroom-${topic}-${hash(`${session} ${owner}`)}`);
}

/** For an event that fires before every model call: a new prompt shows in its text, or in the call count starting over. */
export function isNewPrompt(event: PortableEvent, count: number, hook: string): boolean {
  const file = noteFile("prompt", event, hook);
  const now = { prompt: hash(String(event.prompt)), count };
  let last: JsonObject | undefined;
  try {
    last = parseObject(readFileSync(file, { encoding: "utf8", flag: "a+" }));
    writeFileSync(file, JSON.stringify(now));
  } catch {
    // Running once too often is better than not running.
  }
  return last?.prompt !== now.prompt || !(count > Number(last.count));
}

/** Keeps a start's context for the next prompt. False where it cannot be kept. */
export function holdContext(event: PortableEvent, runtime: string, context: string): boolean {
  // Only the session's id keeps others on this machine from guessing the file.
  if (event.session_id === "") return false;
  try {
    appendFileSync(noteFile("context", event, runtime), `${context}\n\n`, { mode: 0o600 });
    return true;
  } catch {
    return false;
  }
}

export function takeHeldContext(event: PortableEvent, runtime: string): string | undefined {
  if (event.session_id === "") return undefined;
  const file = noteFile("context", event, runtime);
  try {
    const context = readFileSync(file, "utf8");
    unlinkSync(file);
    return context.trim();
  } catch {
    return undefined;
  }
}

/** True once for each session or subagent, even where calls run side by side. */
export function isFirstTime(event: PortableEvent, subject: string): boolean {
  try {
    if (event.session_id !== "")
      writeFileSync(noteFile("sent", event, `${String(event.agent_id ?? "")} ${subject}`), "", { flag: "wx" });
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "EEXIST";
  }
}
