import { mkdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../model/errors.ts";
import type { Conversation } from "../model/memory.ts";
import { cacheName, quietly, readCached, writeCached } from "./cache.ts";
import { openCache } from "./places.ts";

const TURN_MS = 500;

/** The last context that a conversation got. */
export interface Told {
  readonly context: string;
  /** `prompt`, or how the session started. */
  readonly occasion: string;
  /** The reader's folder: a project may have the hooks both from its own set-up and from a plugin. */
  readonly by: string;
  readonly at: number;
}

const fileOf = ({ host, conversation_id: id }: Conversation): string => `told.${cacheName(`${host} ${id}`)}`;

export function lastTold(root: string, conversation: Conversation): Told | undefined {
  return readCached<Told>(root, fileOf(conversation));
}

export function setTold(root: string, conversation: Conversation, told: Told | undefined): void {
  writeCached(root, fileOf(conversation), told);
}

/** Keeps apart hooks that run side by side for one conversation. It waits only briefly, and then goes ahead. */
export function inTurn<T>(root: string, conversation: Conversation, work: () => T): T {
  let turn: string | undefined;
  for (const deadline = Date.now() + TURN_MS; Date.now() < deadline; ) {
    try {
      turn = join(openCache(root), `${fileOf(conversation)}.turn`);
      mkdirSync(turn);
      break;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") break;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
  try {
    return work();
  } finally {
    quietly(() => turn && rmdirSync(turn));
  }
}
