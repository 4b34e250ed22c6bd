import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

let packageRoot: string | undefined;

/** A path inside the installed package, such as `dist/runtime/relay.cjs` or `builtin/skills`. */
export function assetPath(relativePath: string): string {
  if (packageRoot === undefined) {
    packageRoot = import.meta.dirname;
    while (!existsSync(join(packageRoot, "package.json")) && dirname(packageRoot) !== packageRoot) {
      packageRoot = dirname(packageRoot);
    }
  }
  return join(packageRoot, relativePath);
}

export function readAsset(relativePath: string): string {
  return readFileSync(assetPath(relativePath), "utf8");
}

/** A bundle that the build made for projects to commit. */
export function readRuntime(name: string): Buffer {
  return readFileSync(assetPath(`dist/runtime/${name}`));
}

export function version(): string {
  return (JSON.parse(readAsset("package.json")) as { version: string }).version;
}
