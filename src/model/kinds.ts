interface KindRow {
  /** Its section in a harness's manifest. */
  readonly section: string;
  /** Its table in tackroom.toml, and its folder among the user's items. */
  readonly table: string | null;
  /** How a harness stores it, unless the manifest says otherwise. */
  readonly shape: "file-dir" | "subdir" | "structured";
  /** The kinds to store it as, in turn, in a harness that has no place for it. */
  readonly standIns: readonly string[];
}

/** Each kind's names. Its code is in `kinds/`. */
export const KIND_ROWS = {
  instructions: { section: "context", table: null, shape: "structured", standIns: ["rule"] },
  rule: { section: "rules", table: "rules", shape: "file-dir", standIns: ["instructions"] },
  skill: { section: "skills", table: "skills", shape: "subdir", standIns: [] },
  agent: { section: "agents", table: "agents", shape: "file-dir", standIns: [] },
  command: { section: "commands", table: "commands", shape: "file-dir", standIns: ["skill"] },
  mcp: { section: "mcp", table: "mcp", shape: "structured", standIns: [] },
  hook: { section: "hooks", table: "hooks", shape: "structured", standIns: ["rule", "instructions"] },
  permission: { section: "permissions", table: "permissions", shape: "structured", standIns: ["hook"] },
  plugin: { section: "plugins", table: "plugins", shape: "structured", standIns: [] },
} as const satisfies Record<string, KindRow>;

export type KindRows = typeof KIND_ROWS;
export type Kind = keyof KindRows;
export const KINDS = Object.keys(KIND_ROWS) as [Kind, ...Kind[]];

/** The kinds whose items have names, and so tables of their own. */
export type DeclaredKind = { [K in Kind]: KindRows[K]["table"] extends null ? never : K }[Kind];
export const TABLES = Object.fromEntries(
  KINDS.flatMap((kind) => (KIND_ROWS[kind].table === null ? [] : [[kind, KIND_ROWS[kind].table]])),
) as { readonly [K in DeclaredKind]: KindRows[K]["table"] };

export const SECTIONS = KINDS.map((kind) => KIND_ROWS[kind].section);
