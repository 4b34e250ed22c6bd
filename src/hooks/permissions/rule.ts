// Claude Code's syntax for a permission rule: `Tool`, or `Tool(specifier)`.

export type PermissionRule = { readonly text: string; readonly tool: string } & (
  | { readonly form: "tool" }
  /** `pattern` has `*` for any text. */
  | { readonly form: "command" | "domain" | "name"; readonly pattern: string }
  | { readonly form: "path"; readonly pattern: string; readonly access: "read" | "write" }
  | { readonly form: "parameter"; readonly key: string; readonly pattern: string }
  /** `name` is `*` for every tool of the server. */
  | { readonly form: "mcp"; readonly server: string; readonly name: string }
);

export const READ_TOOLS = ["Read", "Grep", "Glob"];
export const WRITE_TOOLS = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
const SHELL_PARAMETER = /^(run_in_background|dangerouslyDisableSandbox|description|timeout)\s*:(?!\*$)/;

/** The rule, or why it is none. */
export function parseRule(text: string): PermissionRule | string {
  const [, written, given] = /^([\w*][\w*.-]*)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (written === undefined) return "is neither Tool nor Tool(specifier)";
  const [tool, specifier] = [written === "Task" ? "Agent" : written, given?.trim()];
  if (specifier === "") return `has nothing in its parentheses. Write ${written} alone for every call`;
  if (tool.startsWith("mcp__") && (specifier === undefined || specifier === "*")) {
    const [server = "", ...name] = tool.slice("mcp__".length).split("__");
    if (server === "" || (name.length > 0 && name.join("") === ""))
      return "is neither mcp__SERVER nor mcp__SERVER__TOOL";
    return { text, tool, form: "mcp", server, name: name.join("__") || "*" };
  }
  if (specifier === undefined || specifier === "*") return { text, tool, form: "tool" };
  if (/^(Bash|PowerShell)\(command\s*:|^\w+\((file_path|notebook_path|url)\s*:/.test(text.trim()))
    return `names a field that no rule can test. Leave out "${specifier.split(":")[0]}:"`;

  if (/^(Bash|PowerShell|Monitor)$/.test(tool) && !SHELL_PARAMETER.test(specifier))
    return { text, tool, form: "command", pattern: specifier.replace(/:\*$/, " *").replace(/\\([()])/g, "$1") };
  if (READ_TOOLS.includes(tool) || WRITE_TOOLS.includes(tool))
    return { text, tool, form: "path", pattern: specifier, access: READ_TOOLS.includes(tool) ? "read" : "write" };
  if (tool === "WebFetch") {
    const domain = /^domain:\s*([^\s/]+?)\.?$/.exec(specifier)?.[1];
    return domain
      ? { text, tool, form: "domain", pattern: domain.toLowerCase() }
      : "must name a host, as in WebFetch(domain:example.com)";
  }
  const [, key, value = ""] = /^(\w+)\s*:\s*(.+)$/s.exec(specifier) ?? [];
  // A plugin's agent or skill has a colon in its name.
  const isName =
    tool === "Skill" || (tool === "Agent" && !/^(model|isolation|run_in_background|subagent_type)$/.test(key ?? ""));
  if (key !== undefined && !isName) return { text, tool, form: "parameter", key, pattern: value };
  if (tool.startsWith("mcp__")) return "can take only a parameter, as in mcp__db__query(table:users)";
  return { text, tool, form: "name", pattern: specifier.replace(/(:| )\*$/, "*") };
}

export function rulesIn(texts: readonly string[]): PermissionRule[] {
  return texts.map(parseRule).filter((rule) => typeof rule !== "string");
}

/** Whether all of `text` fits a pattern in which `*` stands for any text. It takes linear time, whatever the model sends. */
export function fitsWildcard(pattern: string, text: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined || !text.startsWith(first)) return text === pattern;
  let at = first.length;
  for (const piece of pieces) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
