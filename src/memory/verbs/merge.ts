import { errorCode, TackroomError } from "../../model/errors.ts";
import type { State } from "../../model/memory.ts";
import { runGit } from "../../system/git.ts";
import { mergeStates, SIDES } from "../merge.ts";
import { MEMORY_FOLDER, STATE_FILE } from "../places.ts";
import { parseState } from "../read.ts";
import { replaceUnreadable, update } from "../store.ts";
import { type AnswerTo, answer, Options, type Request } from "./request.ts";

/** One of the three versions that git keeps of a file that is in conflict. */
function staged({ root, env }: Request, stage: number): State | undefined {
  const run = runGit(root, env, ["cat-file", "blob", `:${stage}:./${STATE_FILE}`]);
  return run?.ok ? parseState(run.stdout) : undefined;
}

export async function merge(request: Request): Promise<AnswerTo<"merge">> {
  const { root } = request;
  const prefer = new Options(request, "invalid_request").choice("prefer", SIDES);
  const next = `Finish with \`git add ${MEMORY_FOLDER}\`.`;
  try {
    // Git may have merged the state by itself, and left only the views in conflict.
    const { state } = await update(request, () => {});
    return answer(root, state, { merged: false }, () => [
      `${STATE_FILE} is in no conflict, and its views are up to date.`,
    ]);
  } catch (error) {
    if (errorCode(error) !== "malformed_state") throw error;
  }
  const [base, ours, theirs] = [1, 2, 3].map((stage) => staged(request, stage));
  if (!ours || !theirs) {
    const message = "cannot be read, and git holds no two sides of it to merge. Mend it, or take an earlier version.";
    throw new TackroomError("malformed_state", `${STATE_FILE}: ${message}`);
  }
  const state = parseState(Buffer.from(JSON.stringify(mergeStates({ base, ours, theirs }, prefer))));
  await replaceUnreadable(request, state);
  return answer(root, state, { merged: true }, () => [`Merged the two sides' records. ${next}`]);
}
