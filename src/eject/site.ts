import { basename, dirname, join } from "node:path";
import type { Scope } from "../config/scope.ts";
import { pathResolver } from "../engine/path-resolver.ts";
import type { Plan } from "../engine/plan.ts";
import { ejectedName, ejectedNames } from "../model/ejected.ts";
import type { Path } from "../model/paths.ts";
import type { Output } from "../render/context.ts";
import { Files } from "./files.ts";

/** An output, and where it really is. */
export type Placed = Output & { readonly path: Path };

/** What each step of an ejection works on. */
export interface Site {
  readonly plan: Plan;
  readonly scope: Scope;
  readonly files: Files;
  readonly outputs: readonly Placed[];
  /** tackroom's folder, with every link resolved. */
  readonly from: Path;
  /** The folder that takes its place. It lies beside the old one, so relative paths out of it and within it still hold. */
  readonly to: Path;
  /** Stands for "tackroom" in names. */
  readonly name: string;
}

export function siteOf(plan: Plan): Site {
  const { scope } = plan.setup;
  const { disk } = scope.machine;
  const resolver = pathResolver(scope, disk);
  const dot = basename(scope.items).startsWith(".") ? "." : "";
  const folderFor = (name: string): Path => join(disk.realPath(dirname(scope.items)), dot + name);
  const name = ejectedName(ejectedNames((each) => disk.kind(folderFor(each)) !== undefined).length + 1);
  const outputs = plan.outputs.map(
    (output): Placed => ({
      ...output,
      path: (output.kind === "entry" ? resolver.through : resolver.own)(output.place).path,
    }),
  );
  const files = new Files(disk, plan.changes);
  return { plan, scope, files, outputs, from: disk.realPath(scope.items), to: folderFor(name), name };
}
