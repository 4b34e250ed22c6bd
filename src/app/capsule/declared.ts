import { isRegistry, requireRegistry } from "../../capsules/registry.ts";
import { openRegistry, type SourcedRegistry, sourcesOf } from "../../capsules/sources.ts";
import { type Config, configPath, parseConfig } from "../../config/config.ts";
import { findScope, globalScope, projectScope } from "../../config/scope.ts";
import { emptySetup, loadConfigs, providerContext, type Setup, type SetupOptions } from "../../engine/setup.ts";
import { errorCode, suggestion, TackroomError } from "../../model/errors.ts";
import { attempt } from "../../sources/catalog/files.ts";
import type { Fetcher } from "../../sources/fetcher.ts";
import { parseSourceSpec } from "../../sources/spec.ts";
import { liveDisk } from "../../system/disk.ts";
import type { Context } from "../context.ts";
import { asNamed, type SourceAccess, withSources } from "../load.ts";

export type RegistryAccess = SourceAccess & Pick<SetupOptions, "pins">;

/** The project's set-up, then the user's own; each only where there is one. */
async function* setupsOf({ cwd, global, machine }: Context): AsyncGenerator<Setup> {
  const nearest = findScope(cwd, global, machine);
  for (const scope of [...(nearest?.kind === "project" ? [nearest] : []), globalScope(machine)]) {
    if (liveDisk.kind(configPath(scope, false))) yield await loadConfigs(scope);
  }
}

export function openDeclared(setup: Setup, source: string, access: RegistryAccess): SourcedRegistry | undefined {
  const config = setup.configs.find((each) => sourcesOf([each]).has(source));
  const settings = sourcesOf(setup.configs).get(source);
  return config && settings && openRegistry(source, settings, providerContext(setup, config, access));
}

/** A source that cannot be read is passed over, unless there is no other. */
export function declaredIn(setup: Setup, access: RegistryAccess): SourcedRegistry[] {
  const faults: string[] = [];
  const registries = [...sourcesOf(setup.configs).keys()]
    .flatMap((source) =>
      attempt(
        () => openDeclared(setup, source, access) ?? [],
        (message) => {
          faults.push(message);
          return [];
        },
      ),
    )
    .filter(isRegistry);
  if (registries.length === 0 && faults[0] !== undefined) throw new TackroomError("source_unreadable", faults[0]);
  return registries;
}

export function noRegistry(): TackroomError {
  return new TackroomError("no_registry", "there is no registry here, and none is declared. Name one with --registry.");
}

/** What a `--registry` that is neither a folder nor a declared source means. */
export function specOf(
  text: string,
  cwd: string,
  setup: Setup,
  known: readonly string[],
  fetcher: Fetcher,
): ReturnType<typeof parseSourceSpec> {
  try {
    return parseSourceSpec(text, { cwd, scope: setup.scope, fetcher });
  } catch (error) {
    if (errorCode(error) !== "invalid_source" || !/^[\w.-]*$/.test(text)) throw error;
    const way = known.length > 0 ? ` ${suggestion(text, known)}` : "";
    throw new TackroomError("unknown_source", `--registry "${text}": is no folder and no source's name.${way}`);
  }
}

/** Undefined where `text` names no source, and `isFolder`. */
export async function registriesOf(
  context: Context,
  text: string | undefined,
  isFolder: boolean,
): Promise<SourcedRegistry[] | undefined> {
  const { cwd, machine } = context;
  const known: string[] = [];
  for await (const setup of setupsOf(context)) {
    known.push(...sourcesOf(setup.configs).keys());
    const found = await withSources(context, setup.scope, (access) => {
      if (text === undefined) return declaredIn(setup, access);
      const named = openDeclared(setup, text, access);
      return named ? [requireRegistry(named, `source "${text}"`)] : [];
    });
    if (found.length > 0) return found;
  }
  if (text === undefined) throw noRegistry();
  if (isFolder) return undefined;
  const config: Config = parseConfig("", "");
  const setup = { ...emptySetup(projectScope(cwd, machine)), configs: [config], ledger: {} };
  return withSources(context, setup.scope, (access) => {
    const { name, settings } = specOf(text, cwd, setup, known, access.fetcher);
    return [
      requireRegistry(openRegistry(name, settings, providerContext(setup, config, asNamed(context, access))), text),
    ];
  });
}
