/** Something to tell the user. An error makes the command exit 1; the rest is still applied. */
export interface Notice {
  readonly level: "error" | "warning" | "info";
  readonly item?: string;
  readonly harnesses?: readonly string[];
  readonly message: string;
  /** It is about what git ignores, so it can arise with no change for `apply` to report. */
  readonly aboutGit?: true;
}
