import type { Harness } from "./schema.ts";

/** Other spellings that agent files use for Claude Code's tools. */
const SYNONYMS: Readonly<Record<string, string>> = {
  task: "Agent",
  multiedit: "Edit",
  shell: "Bash",
  execute: "Bash",
  search: "Grep",
  fetch: "WebFetch",
  web: "WebFetch",
  // VS Code's, which may stand after their group, as in `edit/editFiles`.
  readfile: "Read",
  createfile: "Write",
  editfiles: "Edit",
  codebase: "Read",
  textsearch: "Grep",
  filesearch: "Glob",
  runcommands: "Bash",
  runinterminal: "Bash",
  runsubagent: "Agent",
};
const TOOL_GROUP = /^(read|edit|search|execute|runCommands|web|agent)\//;

const EDITOR_GROUP = /^(vscode|browser|todo)\//;

/** A tool that a list names as `server/tool` or `server/*`, in Claude Code's form. */
export function portableServerTool(name: string): string | undefined {
  const [, server, tool] = /^([\w-]+)\/([\w-]+|\*)$/.exec(name) ?? [];
  if (server === undefined || TOOL_GROUP.test(name) || EDITOR_GROUP.test(name)) return undefined;
  return tool === "*" ? `mcp__${server}` : `mcp__${server}__${tool}`;
}

const loosely = (name: string): string => name.toLowerCase().replace(/[_-]/g, "");

/** The tool's name in Claude Code's vocabulary, whichever harness's name it was given in. */
export function portableTool(name: string, known: Iterable<Harness>): string | undefined {
  const wanted = loosely(name.replace(TOOL_GROUP, ""));
  const pairs = [...known].flatMap((harness) => Object.entries(harness.tools ?? {}));
  const match = pairs.find(([each]) => loosely(each) === wanted) ?? pairs.find(([, each]) => loosely(each) === wanted);
  return match?.[0] ?? (Object.hasOwn(SYNONYMS, wanted) ? SYNONYMS[wanted] : undefined);
}
