/** An MCP server whose references the harness cannot fill in. Every string may hold them. */
export interface LaunchSpec {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** From the project's root. */
  readonly cwd?: string | undefined;
  /** The project's root, from the runtime folder, for a server that must start there. */
  readonly root?: string | undefined;
  /** The plugin's root, from the runtime folder. */
  readonly plugin?: string | undefined;
}
