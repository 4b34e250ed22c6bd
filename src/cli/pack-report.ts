import { join } from "node:path";
import type { Notice } from "../model/notice.ts";
import { commandsFor } from "../pack/assemble.ts";
import type { PackedPlugin } from "../pack/plugin.ts";
import { shellWord } from "../system/shell.ts";
import type { Outcome } from "./command.ts";
import { count } from "./layout.ts";
import { noticeLines, paragraphs } from "./plan-report.ts";
import { bold, dim } from "./terminal.ts";

/** Only what is meant for the harness counts, so each item that is missing has a warning that says why. */
function tally(items: readonly { item: string; packed: boolean }[]): string {
  const parts = items.filter(({ item }) => !item.startsWith("plugin/"));
  const packed = parts.filter((each) => each.packed).length;
  return `${packed < parts.length ? `${packed} of ` : ""}${count(parts.length, "item")}`;
}

export function reportPacked(
  name: string,
  out: string,
  packed: readonly PackedPlugin[],
  remarks: readonly Notice[],
  changed: number,
  dryRun: boolean,
): Outcome {
  const notices = [...remarks, ...packed.flatMap((plugin) => plugin.notices)];
  const plugins = packed.map(({ target: { key, pack: shape }, deliveries, version }) => ({
    key,
    path: join(out, key),
    version,
    install: commandsFor(shape.install, shellWord(join(out, key))),
    validate: commandsFor(shape.validate, shellWord(join(out, key))),
    items: deliveries.map(({ item, state, installsAs, reason }) => ({
      item,
      packed: state !== "unsupported",
      installsAs,
      reason,
    })),
  }));
  const errors = notices.filter(({ level }) => level === "error").length;
  const summary = `${dryRun ? "Would pack" : "Packed"} ${bold(name)} as ${count(plugins.length, "plugin")}`;
  return {
    data: { name, out, plugins, notices, changed, dryRun },
    finding:
      errors > 0 ? { code: "invalid_item", message: `${count(errors, "item")} could not be packed.` } : undefined,
    lines: () =>
      paragraphs(
        plugins.flatMap(({ key, items, install }) => [
          `${bold(key)}  ${dim(tally(items))}`,
          ...install.map((command) => `  ${command}`),
        ]),
        noticeLines(notices, true),
        [`${summary}, ${changed === 0 ? "with nothing to change" : `changing ${count(changed, "file")}`}.`],
      ),
  };
}
