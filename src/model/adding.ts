/** What to take from a source. */
export interface Selection {
  /** `owner/repo`, a git URL, a folder, or the name of a declared source. */
  readonly source: string;
  readonly all?: boolean | undefined;
  /** Install the one item under this name. */
  readonly as?: string | undefined;
  /** Install for these harnesses only. */
  readonly harnesses?: readonly string[] | undefined;
}

export interface InstallCost {
  readonly harness: string;
  /** Of instructions, rules and listings. Servers' tools are not counted. */
  readonly tokens: number;
}
