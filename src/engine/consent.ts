import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Scope } from "../config/scope.ts";
import type { Hook } from "../kinds/hook/item.ts";
import type { Item } from "../kinds/index.ts";
import type { Server } from "../kinds/mcp/item.ts";
import { idOf } from "../model/item-id.ts";
import { type Disk, readBytes } from "../system/disk.ts";
import { contentDigest, digest } from "../system/hash.ts";

/** Something that would run on the user's machine. */
export interface Runnable {
  /** The exact command, for the user to read. */
  readonly command: string;
  /** What consent is given to: the command, and the content of the files that come with it. */
  readonly subject: string;
}

/** A command such as `npm run lint` means something else in another project, so consent holds for one scope. */
function consentPath(scope: Scope, subject: string): string {
  return join(scope.machine.stateDir, "consent", digest(`${scope.base}\n${subject}`));
}

export function hasConsent(scope: Scope, subject: string): boolean {
  return scope.machine.disk.kind(consentPath(scope, subject)) !== undefined;
}

export function giveConsent(scope: Scope, subjects: readonly string[]): void {
  if (subjects.length > 0) mkdirSync(join(scope.machine.stateDir, "consent"), { recursive: true, mode: 0o700 });
  for (const subject of subjects) writeFileSync(consentPath(scope, subject), "");
}

const quoted = (word: string): string => (/^[\w@%+=:,./${}-]+$/.test(word) ? word : JSON.stringify(word));

export function runnableOf(item: Hook | Server, items: readonly Item[], scope: Scope, disk: Disk): Runnable {
  const variables = Object.entries(item.env).map(([key, value]) => `${key}=${quoted(value)}`);
  const words =
    item.kind === "hook"
      ? [
          `on ${item.event}${item.matcher ? ` (${item.matcher})` : ""}:`,
          ...variables,
          item.command ?? item.script ?? item.module,
        ]
      : item.url === undefined
        ? [...variables, ...[item.command ?? "", ...item.args].map(quoted)]
        : [item.url, ...Object.entries(item.headers).map(([key, value]) => quoted(`${key}: ${value}`))];
  const plugin = items.find((each) => each.kind === "plugin" && each.name === item.plugin);
  const files = [...((item.kind === "hook" && item.files) || []), ...(plugin?.kind === "plugin" ? plugin.files : [])];
  const script =
    item.kind === "hook" && item.script && !item.files ? readBytes(disk, resolve(scope.base, item.script)) : undefined;
  const contents = [
    ...files.map(({ path, bytes }) => `${path} ${contentDigest(bytes)}`),
    ...(script ? [contentDigest(script)] : []),
  ];
  const command = words.join(" ");
  return { command, subject: ["run", command, ...contents].join("\n") };
}

/** The subject of consent to read a folder. */
export function readingOf(folder: string): string {
  return `read ${folder}`;
}

/** Of `among`, the third parties' hooks and servers that have no consent on this machine. */
export function unconsented(
  { items, scope, disk }: { readonly items: readonly Item[]; readonly scope: Scope; readonly disk: Disk },
  among: readonly Item[],
): (Runnable & { readonly id: string })[] {
  return among
    .filter(
      (item): item is Hook | Server =>
        (item.kind === "hook" || item.kind === "mcp") && item.source !== undefined && !item.builtin && !item.disabled,
    )
    .map((item) => ({ id: idOf(item), ...runnableOf(item, items, scope, disk) }))
    .filter(({ subject }) => !hasConsent(scope, subject));
}
