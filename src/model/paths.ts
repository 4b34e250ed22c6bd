// Plain text passes for either, but a value of one type does not pass for the other.
/** Where a file is on this machine: absolute, with the system's separator. */
export type Path = string & { readonly form?: "path" };

/** A path as records and messages write it, always with `/`: relative to the project, or from `~`, or absolute. */
export type Place = string & { readonly form?: "place" };
