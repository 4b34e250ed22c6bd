import { isRegistry, requireRegistry } from "../../../capsules/registry.ts";
import { openRegistry, type SourcedRegistry, sourcesOf } from "../../../capsules/sources.ts";
import { type Config, configPath, parseConfig } from "../../../config/config.ts";
import { findScope, globalScope, projectScope } from "../../../config/scope.ts";
import { giveConsent } from "../../../engine/consent.ts";
import { emptySetup, loadConfigs, providerContext, type Setup } from "../../../engine/setup.ts";
import { errorCode, suggestion, TackroomError } from "../../../model/errors.ts";
import { attempt } from "../../../sources/catalog/files.ts";
import { type Fetcher, withFetches } from "../../../sources/fetcher.ts";
import { parseSourceSpec } from "../../../sources/spec.ts";
import { liveDisk } from "../../../system/disk.ts";
import type { Invocation } from "../../command.ts";
import { progress } from "../../terminal.ts";
import type { RegistryOption } from "./find.ts";

/** The project's set-up, then the user's own; each only where there is one. */
async function* setupsOf({ cwd, global, machine }: Invocation): AsyncGenerator<Setup> {
  const nearest = findScope(cwd, global, machine);
  for (const scope of [...(nearest?.kind === "project" ? [nearest] : []), globalScope(machine)]) {
    if (liveDisk.kind(configPath(scope, false))) yield await loadConfigs(scope);
  }
}

export function openDeclared(
  { yes }: Invocation,
  setup: Setup,
  source: string,
  fetcher: Fetcher,
): SourcedRegistry | undefined {
  const config = setup.configs.find((each) => sourcesOf([each]).has(source));
  const settings = sourcesOf(setup.configs).get(source);
  const mayRead = (folder: string): boolean => {
    if (yes) giveConsent(setup.scope, [`read ${folder}`]);
    return yes;
  };
  return config && settings && openRegistry(source, settings, providerContext(setup, config, { mayRead, fetcher }));
}

/** A source that cannot be read is passed over, unless there is no other. */
export function declaredIn(invocation: Invocation, setup: Setup, fetcher: Fetcher): SourcedRegistry[] {
  const faults: string[] = [];
  const registries = [...sourcesOf(setup.configs).keys()]
    .flatMap((source) =>
      attempt(
        () => openDeclared(invocation, setup, source, fetcher) ?? [],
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

/** Undefined where `--registry` names no source, and `isFolder`. */
export function registriesOf(
  invocation: Invocation<RegistryOption>,
  isFolder: boolean,
): Promise<SourcedRegistry[] | undefined> {
  return withFetches({ progress }, (fetcher) => openRegistries(invocation, isFolder, fetcher));
}

async function openRegistries(
  invocation: Invocation<RegistryOption>,
  isFolder: boolean,
  fetcher: Fetcher,
): Promise<SourcedRegistry[] | undefined> {
  const { options, cwd, machine } = invocation;
  const text = options.registry;
  const known: string[] = [];
  for await (const setup of setupsOf(invocation)) {
    known.push(...sourcesOf(setup.configs).keys());
    const named = text === undefined ? undefined : openDeclared(invocation, setup, text, fetcher);
    if (named) return [requireRegistry(named, `source "${text}"`)];
    const all = text === undefined ? declaredIn(invocation, setup, fetcher) : [];
    if (all.length > 0) return all;
  }
  if (text === undefined) throw noRegistry();
  if (isFolder) return undefined;
  const config: Config = parseConfig("", "");
  const setup = { ...emptySetup(projectScope(cwd, machine)), configs: [config], ledger: {} };
  const { name, settings } = specOf(text, cwd, setup, known, fetcher);
  const context = providerContext(setup, config, { mayRead: () => true, fetcher });
  return [requireRegistry(openRegistry(name, settings, context), text)];
}
