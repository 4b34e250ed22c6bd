import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { CLI, medians, row, scratch, timed, writeFiles } from "../measure.mjs";

const range = (count) => Array.from({ length: count }, (_, index) => index);

/** A checkout of 100,000 files in 50 packages, of which ten have instructions. */
export default function adopt() {
  const { top, env } = scratch();
  const rules = (topic) =>
    range(40)
      .map((index) => `- ${topic} rule ${index} holds for every change.\n`)
      .join("");
  const cwd = writeFiles(join(top, "project"), [
    ...range(100_000).map((index) => [
      `packages/p${index % 50}/src/d${Math.floor(index / 50) % 100}/f${index}.ts`,
      "export {};\n",
    ]),
    ...range(10).map((index) => [`packages/p${index}/CLAUDE.md`, rules(`Package ${index}`)]),
    ...range(10).map((index) => [
      `.claude/skills/s${index}/SKILL.md`,
      `---\nname: s${index}\ndescription: Does job ${index}.\n---\nDo it.\n`,
    ]),
    ["CLAUDE.md", rules("Root")],
    ["tackroom.toml", 'harnesses = ["claude", "codex", "gemini", "copilot", "opencode", "pi", "dsh"]\n'],
  ]);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=b", "-c", "user.email=b@example.com", "-c", "gc.auto=0", ...args], {
      cwd,
      env,
    });
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message", "Start");
  const tackroom =
    (...words) =>
    () =>
      timed([process.execPath, CLI, ...words], { cwd, env }).ms;
  const ms = medians(7, {
    status: () => timed(["git", "status"], { cwd, env }).ms,
    apply: tackroom("apply"),
    listed: tackroom("adopt", "--dry-run"),
    previewed: tackroom("adopt", "--all", "--dry-run"),
  });
  const budget = 3 * ms.status + ms.apply;
  const against = (words, time) =>
    row(`\`${words}\` among 100,000 files, against 3 × \`git status\` and an \`apply\``, time / budget, {
      atMost: 1,
      detail: `${time.toFixed(0)} ms; git ${ms.status.toFixed(0)} ms, apply ${ms.apply.toFixed(0)} ms`,
    });
  return [against("adopt --dry-run", ms.listed), against("adopt --all --dry-run", ms.previewed)];
}
