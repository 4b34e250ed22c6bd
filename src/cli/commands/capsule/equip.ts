import { join } from "node:path";
import { bundleOf, type CountedFile, counted, missingVariables, withinBudget } from "../../../capsules/bundle.ts";
import { hasCapabilities, readCapsule } from "../../../capsules/capsule.ts";
import { TackroomError } from "../../../model/errors.ts";
import { count } from "../../../model/wording.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { wrap } from "../../layout.ts";
import { dim, yellow } from "../../terminal.ts";
import { findRegistries, followUp, holderOf, type RegistryOption } from "./find.ts";

export async function equip(
  invocation: Invocation<RegistryOption & { budget: string; print: boolean }>,
): Promise<Outcome> {
  const { args, options, machine } = invocation;
  const [name = ""] = args;
  if (options.budget !== undefined && !/^\d{1,15}$/.test(options.budget))
    throw new TackroomError("usage", `--budget takes a whole number of tokens, not ${JSON.stringify(options.budget)}.`);
  const budget = options.budget === undefined ? undefined : Number(options.budget);
  const registry = holderOf(await findRegistries(invocation), name);
  const capsule = readCapsule(registry, name);
  const missing = missingVariables(capsule, machine.env);
  if (missing.length > 0) {
    const message = `capsule "${name}" needs ${missing.join(", ")} in the environment. Stop, and report this to the user.`;
    throw new TackroomError("missing_variables", message, { missing });
  }
  const { tokens, files, omitted } = withinBudget(name, counted(bundleOf(capsule)), budget);
  const { status } = capsule.manifest;
  const brief = ({ path, tokens: cost }: CountedFile): object => ({ path, tokens: cost });

  const width = String(tokens).length;
  const contents = (): string[] =>
    options.print
      ? files.flatMap(({ path, text }) => [`==> ${path} <==`, text.replace(/\n$/, ""), ""])
      : files.map(
          (file) =>
            `${String(file.tokens).padStart(width)}  ${registry.onDisk ? join(registry.folder, file.path) : file.path}`,
        );
  const remarks = [
    omitted.length > 0 && `Left out: ${omitted.map((file) => `${file.path} (${file.tokens})`).join(", ")}.`,
    !registry.onDisk && !options.print && "These files are in a git source; --print gives their contents.",
    hasCapabilities(capsule) && `${followUp(invocation, `apply ${name}`)} attaches its capabilities.`,
  ];
  return {
    data: {
      capsule: name,
      status,
      registry: registry.onDisk ? registry.folder : null,
      budget: budget ?? null,
      tokens,
      files: files.map((file) => ({ ...brief(file), ...(options.print && { content: file.text }) })),
      omitted: omitted.map(brief),
    },
    lines: () => [
      ...contents(),
      `${name}: ${count(files.length, "file")}, ${tokens}${budget === undefined ? "" : ` of ${budget}`} tokens.`,
      ...(status === "stable" ? [] : [yellow(`This capsule is ${status === "draft" ? "a draft" : status}.`)]),
      ...remarks.flatMap((remark) => (remark ? wrap(remark).map(dim) : [])),
    ],
  };
}
