export interface TreeFile {
  /** Relative to the tree, with `/`. */
  readonly path: string;
  readonly bytes: Buffer;
  readonly executable: boolean;
}
