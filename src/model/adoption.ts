/** What a take-over does to one harness. */
export interface Effect {
  readonly harness: string;
  /** The items that it gets only now, and those that it no longer gets. */
  readonly gains: readonly string[];
  readonly loses: readonly string[];
  /** Of the project's instructions, rules and listings in every request. Servers' tools are not counted. */
  readonly tokens: { readonly before: number; readonly after: number };
}

/** Something that a harness's model was seen to get before a take-over, and not after it. */
export interface Loss {
  readonly harness: string;
  /** Absent where the harness no longer runs. */
  readonly item?: string;
  readonly reason: string;
}
