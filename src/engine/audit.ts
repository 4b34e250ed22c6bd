import { findSecrets, looksSecret } from "../formats/secrets.ts";
import { type Item, kindModule } from "../kinds/index.ts";
import { filePassages, loosePassages } from "../kinds/shared/passages.ts";
import type { AuditFinding } from "../model/checks.ts";
import { idOf } from "../model/item-id.ts";

type Hit = Pick<AuditFinding, "rule" | "message">;

/** What a person should look at before trusting an item. No message holds a secret's value. */
export function auditItem(item: Item): AuditFinding[] {
  const { passages, settings, findings: own = [] } = kindModule(item.kind).audit(item);
  const linked = filePassages(item.references?.linked ?? [], (path) => path.replace("/", ":"));
  const findings = [...loosePassages(item, item.name, item.extra), ...passages, ...linked].flatMap(
    ({ file, text, numbered }) =>
      findingsIn(text).map(({ line, rule, message }): AuditFinding => {
        const where = !numbered && "body" in item && text === item.body ? `line ${line} of its body ` : "";
        return { item: idOf(item), file, ...(numbered && { line }), rule, message: where + message };
      }),
  );
  findings.push(...own.map((finding) => ({ item: idOf(item), file: item.origin, ...finding })));
  for (const [where, key, value] of settings) {
    if (!looksSecret(key, value) || findSecrets(value).length > 0) continue;
    const message = `${where} holds a secret written out. Use a \${VARIABLE} reference.`;
    findings.push({ item: idOf(item), file: item.origin, rule: "literal-secret", message });
  }
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

function findingsIn(text: string): (Hit & { line: number })[] {
  const hits = findSecrets(text).map(({ line, what }): Hit & { line: number } => ({
    line,
    rule: "literal-secret",
    message: `holds a secret written out (${what}).`,
  }));
  const mayHide = text.search(INVISIBLE) >= 0;
  if (!mayHide && !DOWNLOADS.test(text)) return hits;
  const lines = text.replace(/^\ufeff/, "").split("\n");
  for (const [index, line] of lines.entries()) {
    const hidden = mayHide ? hiddenIn(line) : [];
    if (hidden.length > 0) hits.push({ line: index + 1, rule: "hidden-unicode", message: hiddenMessage(hidden) });
    if (DOWNLOADS.test(line) && downloadsAndRuns(continued(lines, index))) {
      hits.push({ line: index + 1, rule: "download-and-run", message: "downloads code and runs it unseen." });
    }
  }
  return hits.sort((a, b) => a.line - b.line);
}

const INVISIBLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: an escape sequence can hide text in a terminal
  /\x1b(?=[[\]])|[\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb\u{e0000}-\u{e007f}]|[\u{e0100}-\u{e01ef}]|[\ufe00-\ufe0f]{3,}/gu;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}](?<=\p{L})/u;
/** Uses that spell something visible: emoji, flags, joined or unspaced scripts, and variants of an ideograph. */
const HONEST = [
  /(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})/gu,
  /\u{1f3f4}[\u{e0061}-\u{e007a}]{2}[\u{e0030}-\u{e0039}\u{e0061}-\u{e007a}]{1,3}\u{e007f}/gu,
  /(?<=(?![\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Inherited}])[\p{L}\p{M}]|\p{sc=Arabic}\p{M})[\u200c\u200d]/gu,
  /(?<=[\p{sc=Thai}\p{sc=Khmer}\p{sc=Lao}\p{sc=Myanmar}])\u200b/gu,
  // Markdown's way to show a fence inside a fence.
  /(?<=^ {0,12})\u200b(?=```)/g,
  /(?<=\p{Ideographic})[\u{e0100}-\u{e01ef}]/gu,
];

function hiddenIn(line: string): string[] {
  if (line.search(INVISIBLE) < 0) return [];
  let rest = HONEST.reduce((text, honest) => text.replace(honest, "x"), line);
  // The two overrides stay suspect even there: prose has no need to reverse letters.
  if (RIGHT_TO_LEFT.test(line)) rest = rest.replace(/[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]/g, "");
  return [...(rest.match(INVISIBLE) ?? []).join("")];
}

function hiddenMessage(hidden: readonly string[]): string {
  const codes = [...new Set(hidden)].map(
    (char) => `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`,
  );
  const count = hidden.length === 1 ? "an invisible character" : `${hidden.length} invisible characters`;
  return `holds ${count} (${codes.slice(0, 4).join(", ")}${codes.length > 4 ? ", …" : ""}).`;
}

const FETCH = String.raw`\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)(?:\.exe)?\s`;
const DOWNLOADS = new RegExp(`${FETCH}|DownloadString|urlopen|requests\\.get|fetch\\(`, "i");
const ELEVATED = String.raw`(?:(?:sudo|doas|(?:/usr/bin/)?env)\s+(?:-\S+\s+){0,4})?(?:\w+=\S*\s+){0,4}(?:/[\w/]{1,40}/)?`;
const SHELL = "(?:ba|z|da|k|fi)?sh";
const INTERPRETER = String.raw`(?:python[\d.]*|node|perl|ruby|php|pwsh|powershell)`;
const RUNS_A_DOWNLOAD = [
  // An interpreter with a program of its own, as in `| python -m json.tool`, only reads the download as data.
  String.raw`${FETCH}[^\n\x60]{1,600}?(?<!\|)\|\s*${ELEVATED}(?:(?:${SHELL}|iex|Invoke-Expression)(?![\w./-])(?!\s+(?:-c\b|[\w./-]+\.sh\b))|${INTERPRETER}(?:\s+-(?:\s|$)|\s*(?:$|[;&|)"'\x60])))`,
  String.raw`(?:\b(?:${SHELL}|${INTERPRETER}|source)|(?:^|\s)\.)\s+(?:-\w+\s+){0,3}(?:<\s*)?<\(\s*${FETCH}`,
  String.raw`(?:\b(?:${SHELL}|${INTERPRETER})\s+-\w{0,3}[ce]|\beval)\s+["']?(?:\$\(|\x60)\s*${FETCH}`,
  String.raw`\b(?:iex|Invoke-Expression)\b[\s(&{$"]{1,8}(?:${FETCH}|New-Object[^\n]{1,60}DownloadString)`,
  String.raw`\b(?:exec|eval)\s*\([^\n]{0,60}?(?:urlopen|requests\.get|\bfetch)\(`,
].map((source) => new RegExp(source, "i"));
const SAVES = new RegExp(String.raw`${FETCH}[^;&\n]{0,600}?(?:-\w{0,6}[oO]|--output|>)\s*["']?([\w$./~{}-]{2,200})`);

function downloadsAndRuns(command: string): boolean {
  if (RUNS_A_DOWNLOAD.some((pattern) => pattern.test(command))) return true;
  const saved = SAVES.exec(command);
  const name = saved?.[1]?.replace(/^\.\//, "").replace(/[$.{}]/g, "\\$&");
  if (!saved || name === undefined) return false;
  const run = String.raw`(?:&&|;)\s*${ELEVATED}(?:(?:${SHELL}|${INTERPRETER}|source)\s+)?["']?(?:\./)?${name}(?![\w./-])`;
  return new RegExp(run).test(command.slice(saved.index + saved[0].length));
}

/** The line with those that the shell reads as part of it. */
function continued(lines: readonly string[], index: number): string {
  let command = (lines[index] ?? "").trimEnd();
  for (let next = index + 1; next < index + 10 && /(\\|\||&&)$/.test(command.slice(-2)); next++) {
    command = `${command.replace(/\\$/, "")} ${(lines[next] ?? "").trim()}`;
  }
  return command;
}
