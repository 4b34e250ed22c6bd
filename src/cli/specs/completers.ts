import type { Completer } from "../command.ts";

const completions = (): Promise<typeof import("../../app/completions.ts")> => import("../../app/completions.ts");

export const harnessKeys: Completer = async () => (await completions()).harnessKeys({});
export const itemIds: Completer = async () => (await completions()).itemIds({});
