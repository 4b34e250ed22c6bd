import { join } from "node:path";
import { type CapsuleEquipResult, capsuleEquip } from "../../../app/capsule/equip.ts";
import { TackroomError } from "../../../model/errors.ts";
import { count } from "../../../model/wording.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { wrap } from "../../layout.ts";
import { dim, yellow } from "../../terminal.ts";
import { followUp, type RegistryOption } from "./follow-up.ts";

type Options = RegistryOption & { budget: string; print: boolean };

export async function equip({ call, options, args: [capsule = ""] }: Invocation<Options>): Promise<Outcome> {
  if (options.budget !== undefined && !/^\d{1,15}$/.test(options.budget))
    throw new TackroomError("usage", `--budget takes a whole number of tokens, not ${JSON.stringify(options.budget)}.`);
  const budget = options.budget === undefined ? undefined : Number(options.budget);
  const result = await capsuleEquip({ ...options, ...call, capsule, budget });
  return { result, lines: () => equipLines(result, options) };
}

function equipLines(result: CapsuleEquipResult, options: Partial<Options>): string[] {
  const { capsule, status, registry, budget, tokens, files, omitted } = result;
  const contents = files.flatMap(({ path, content, tokens: cost }) =>
    content === undefined
      ? [`${String(cost).padStart(String(tokens).length)}  ${registry === null ? path : join(registry, path)}`]
      : [`==> ${path} <==`, content.replace(/\n$/, ""), ""],
  );
  const remarks = [
    omitted.length > 0 && `Left out: ${omitted.map((file) => `${file.path} (${file.tokens})`).join(", ")}.`,
    registry === null && !options.print && "These files are in a git source; --print gives their contents.",
    result.hasCapabilities && `${followUp(options.registry, `apply ${capsule}`)} attaches its capabilities.`,
  ];
  return [
    ...contents,
    `${capsule}: ${count(files.length, "file")}, ${tokens}${budget === null ? "" : ` of ${budget}`} tokens.`,
    ...(status === "stable" ? [] : [yellow(`This capsule is ${status === "draft" ? "a draft" : status}.`)]),
    ...remarks.flatMap((remark) => (remark ? wrap(remark).map(dim) : [])),
  ];
}
