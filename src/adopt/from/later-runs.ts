import type { NativeSite } from "../../kinds/shared/found.ts";
import type { Notice } from "../../model/notice.ts";
import { someOf } from "../../model/wording.ts";
import { Reader, tableOf } from "./reader.ts";
import type { Tool } from "./tools.ts";

const RUNS: Readonly<Record<Tool, RegExp>> = {
  rulesync: /\brulesync(@\S+)? +(generate|install|gitignore)\b/,
  ruler: /\bruler(@\S+)? +(apply|revert)\b/,
  apm: /\bapm +(install|compile|update|audit)\b|\bapm-action\b/,
  skills: /\bskills(@\S+)? +(add|install|update|experimental_\w+)\b/,
};

/** The package scripts, workflows and git hooks that would run the tool again, over tackroom's output. */
export function laterRuns(site: NativeSite, tool: Tool): Notice[] {
  // A reader of its own, as a file that is missing here is no leftover.
  const quiet = new Reader(site);
  const scripts = quiet
    .attempt("package.json", () => Object.entries(tableOf(quiet.document("package.json").scripts)))
    .flatMap(([name, command]) => (RUNS[tool].test(String(command)) ? [`"${name}" in package.json`] : []));
  const files = [".github/workflows", ".husky"]
    .flatMap((folder) =>
      quiet.attempt(folder, () => site.disk.list(quiet.path(folder)).map(({ name }) => `${folder}/${name}`)),
    )
    .concat("Makefile", "lefthook.yml", ".pre-commit-config.yaml")
    .filter((place) => quiet.attempt(place, () => quiet.text(place)).some((text) => RUNS[tool].test(text)));
  const all = [...scripts, ...files];
  const message = `${someOf(all, 6)} would run ${tool} again, over tackroom's files. Run \`tackroom apply\` there instead.`;
  return all.length > 0 ? [{ level: "warning", message }] : [];
}
