interface Builtins {
  "node:child_process": typeof import("node:child_process");
  "node:crypto": typeof import("node:crypto");

  "node:os": typeof import("node:os");
}

/** Loads one of Node's modules only when it is needed, as a guard pays for each on every tool call. */
export function builtin<N extends keyof Builtins>(name: N): Builtins[N] {
  return require(name) as Builtins[N];
}

/** Loads a CommonJS file of the runtime folder. */
export function requireFile<T>(file: string): T {
  return require(file) as T;
}
