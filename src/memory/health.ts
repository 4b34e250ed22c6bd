import { TackroomError } from "../model/errors.ts";
import { activationOf } from "../model/memory.ts";
import { hookRuns } from "./hook-runs.ts";
import { projectRoot } from "./places.ts";
import { readState } from "./read.ts";
import { renderRequired } from "./store.ts";

/** One line of `doctor`. */
export interface MemoryRemark {
  readonly status: "ok" | "advice" | "gap";
  readonly harnesses: readonly string[];
  readonly items: readonly string[];
  readonly message: string;
  readonly fix?: string | undefined;
}

function remark(status: MemoryRemark["status"], message: string, more: Partial<MemoryRemark> = {}): MemoryRemark {
  return { status, harnesses: [], items: [], message, ...more };
}

/** Nothing for a project that has no memory. */
export function memoryHealth(cwd: string, harnesses: readonly string[]): MemoryRemark[] {
  const root = projectRoot(cwd);
  try {
    const state = readState(root);
    if (!state) return [];
    const runs = hookRuns(root);
    const ran = [...new Set(runs.map(({ host }) => host))].map((host) => {
      const times = runs.flatMap((run) => (run.host === host ? [`${run.event} ${run.at.slice(0, 16)}Z`] : []));
      return remark("ok", `last ran ${times.join(", ")}.`, { harnesses: [host] });
    });
    const silent = harnesses.filter((key) => !runs.some(({ host }) => host === key));
    const views = remark("advice", "its Markdown views are out of date.", { fix: "tackroom memory render" });
    return [
      remark("ok", `${activationOf(state)}. A hook's run does not show that the model saw its note.`),
      ...ran,
      ...(silent.length > 0
        ? [remark("advice", "no hook of it has run in this checkout.", { harnesses: silent })]
        : []),
      ...(renderRequired(root, state) ? [views] : []),
    ];
  } catch (error) {
    if (!(error instanceof TackroomError)) throw error;
    return [remark("gap", error.message)];
  }
}
