import { join } from "node:path";
import type { Change } from "../engine/changes.ts";
import { blockEditor } from "../formats/blocks.ts";
import { valueAt } from "../formats/editor.ts";
import { setFrontmatterField } from "../formats/frontmatter.ts";
import { decode, encode, lineAt } from "../formats/text.ts";
import type { Harnesses } from "../harness/load.ts";
import type { Problem } from "../model/capsules.ts";
import { oneLine } from "../render/prose.ts";
import { attempt, locate } from "../sources/catalog/files.ts";
import { readAsset } from "../system/assets.ts";
import { fileState } from "../system/disk.ts";
import { inFile } from "../system/read.ts";
import { countTokens } from "../system/tokens.ts";
import { bundleOf } from "./bundle.ts";
import type { Capsule } from "./capsule.ts";
import { checkRegistry, problemOf } from "./check.ts";
import { INDEX_FILE, type Registry } from "./registry.ts";

const TABLE = "capsules";
const HEAD = ["| Capsule | When to use | When not to use | Status | Tokens |", "|---|---|---|---|---:|"];
const WAY_OUT = "Run `tackroom capsule index`.";

/** What `index` would write. With a problem, it is nothing. */
export interface Reindexed {
  readonly capsules: readonly { readonly name: string; readonly tokens: number }[];
  readonly problems: readonly Problem[];
  /** One for each change, at the first line that is out of date. */
  readonly stale: readonly Problem[];
  readonly changes: readonly Change[];
}

export function reindex(registry: Registry, harnesses: Harnesses): Reindexed {
  const failed = (problems: readonly Problem[]): Reindexed => ({ capsules: [], problems, stale: [], changes: [] });
  const { capsules, problems } = checkRegistry(registry, harnesses);
  if (problems.length > 0) return failed(problems);
  return attempt(
    () => planIndex(registry, capsules),
    (message) => failed([problemOf(message)]),
  );
}

function planIndex(registry: Registry, all: readonly Capsule[]): Reindexed {
  const stale: Problem[] = [];
  const changes: Change[] = [];
  const rewrite = (place: string, message: string, edit: (text: string) => string): void => {
    const path = locate(registry, place);
    const file = registry.itemRoot.label(join(registry.folder, place));
    const before = registry.itemRoot.disk.state(path);
    const { bytes, mode } = before?.kind === "file" ? before : { bytes: Buffer.alloc(0), mode: 0o644 };
    inFile(file, "invalid_capsule", () => {
      const { text, encoding } = decode(bytes);
      const result = edit(text);
      if (result === text) return;
      changes.push({ path, before, after: fileState(encode(result, encoding), mode), care: "flush" });
      stale.push({ file, line: lineAt(text, firstDifference(text, result)), message: `${message} ${WAY_OUT}` });
    });
  };
  const rows = all.map((capsule) => ({ capsule, tokens: totalOf(capsule) }));
  for (const { capsule, tokens } of rows.filter((row) => row.capsule.manifest.tokens !== row.tokens)) {
    const message = `"tokens" is stale: the capsule takes ${tokens}.`;
    rewrite(capsule.path, message, (text) => setFrontmatterField(text, "tokens", tokens));
  }
  const table = [...HEAD, ...rows.map(({ capsule, tokens }) => tableRow(capsule, tokens))].join("\n");
  rewrite(INDEX_FILE, "the table of capsules is stale.", (text) => {
    const editor = blockEditor("html");
    if (unpadded(valueAt(editor.parse(text), [TABLE])) === unpadded(table)) return text;
    const base = text.trim() === "" ? readAsset(`builtin/registry/${INDEX_FILE}`) : text;
    return editor.set({ text: base, marks: [] }, [TABLE], table).text;
  });
  return {
    capsules: rows.map(({ capsule, tokens }) => ({ name: capsule.name, tokens })),
    problems: [],
    stale,
    changes,
  };
}

/** The count is part of the text that it counts. A longer number never takes fewer tokens, so this settles. */
function totalOf(capsule: Capsule): number {
  const others = bundleOf(capsule)
    .slice(1)
    .reduce((sum, { text }) => sum + countTokens(text), 0);
  const totalWith = (tokens: number): number =>
    others + countTokens(inFile(capsule.file, capsule.code, () => setFrontmatterField(capsule.text, "tokens", tokens)));
  let tokens = capsule.manifest.tokens ?? 0;
  for (let next = totalWith(tokens); next !== tokens; next = totalWith(tokens)) tokens = next;
  return tokens;
}

function tableRow({ name, path, manifest }: Capsule, tokens: number): string {
  const cell = (text = ""): string =>
    oneLine(text.replace(/\p{Cc}/gu, " "))
      .replace(/[\\|]/g, "\\$&")
      .replaceAll("<", "&lt;");
  const cells = [`[${name}](${path})`, cell(manifest["when-to-use"]), cell(manifest["when-not-to-use"])];
  return `| ${[...cells, manifest.status, tokens].join(" | ")} |`;
}

/** A Markdown formatter that lines the table up has not made it stale. */
function unpadded(table: unknown): string {
  return String(table)
    .trim()
    .replace(/ *\| */g, "|")
    .replace(/-{3,}/g, "---");
}

function firstDifference(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}
