import { currentSetup } from "../../../app/load.ts";
import { missingVariables } from "../../../capsules/bundle.ts";
import { readCapsule } from "../../../capsules/capsule.ts";
import { capsuleId } from "../../../capsules/items.ts";
import { checkWord, requireRegistry } from "../../../capsules/registry.ts";
import { openRegistry, refuseInside, type SourcedRegistry, sourcesOf } from "../../../capsules/sources.ts";
import type { Config } from "../../../config/config.ts";
import type { SourceSettings } from "../../../config/schema.ts";
import { giveConsent } from "../../../engine/consent.ts";
import { EditSet } from "../../../engine/edits.ts";
import { loadConfigs, providerContext, type Setup } from "../../../engine/setup.ts";
import type { JsonObject } from "../../../formats/editor.ts";
import { TackroomError } from "../../../model/errors.ts";
import { idOf } from "../../../model/item-id.ts";
import type { Notice } from "../../../model/notice.ts";
import { count } from "../../../model/wording.ts";
import { type Fetcher, withFetches } from "../../../sources/fetcher.ts";
import { liveDisk } from "../../../system/disk.ts";
import type { Invocation, Outcome } from "../../command.ts";
import { wrap } from "../../layout.ts";
import { type Alteration, alter, contextFor, harnessList, reportPlan } from "../../session.ts";
import { progress } from "../../terminal.ts";
import { declaredIn, noRegistry, openDeclared, specOf } from "./declared.ts";
import { holderOf, type RegistryOption } from "./find.ts";
import { folderOf, keepOut, TABLES, type Table, targetOf } from "./target.ts";

type Options = RegistryOption & { harness: string; local: boolean; description: string; dryRun: boolean };

export const apply = (invocation: Invocation<Options>): Promise<Outcome> =>
  attach(invocation, "capsules", invocation.args, {});

export function agent(invocation: Invocation<Options>): Promise<Outcome> {
  const { args, options } = invocation;
  checkWord(args[0] ?? "", "agent");
  const capsules = [...new Set(args.slice(1))];
  return attach(invocation, "capsule-agents", capsules, {
    capsules,
    ...(options.description && { description: options.description }),
  });
}

/** The registry to take from, and whether tackroom.toml has yet to declare it. Naming a folder is consent to read it. */
function sourceFor(
  invocation: Invocation<Options>,
  setup: Setup,
  first: string,
  folders: Set<string>,
  fetcher: Fetcher,
): { registry: SourcedRegistry; isNew: boolean } {
  const { registry: text, local } = invocation.options;
  const visible = { ...setup, configs: setup.configs.filter(({ personal }) => local || !personal) };
  if (text === undefined) {
    const declared = declaredIn(invocation, visible, fetcher);
    if (declared.length === 0) throw noRegistry();
    return { registry: holderOf(declared, first), isNew: false };
  }
  const named = openDeclared(invocation, visible, text, fetcher);
  if (named) return { registry: requireRegistry(named, `source "${text}"`), isNew: false };
  const usable = sourcesOf(visible.configs);
  const { name, settings } = specOf(text, invocation.cwd, setup, [...usable.keys()], fetcher);
  const identity = (each: SourceSettings): string =>
    folderOf(setup.scope, each) ?? JSON.stringify([each.git, each.rev, each.subdir ?? ""]);
  const same = [...usable].find(([, each]) => identity(each) === identity(settings));
  let source = same?.[0] ?? name;
  for (let number = 2; !same && sourcesOf(setup.configs).has(source); number++) source = `${name}-${number}`;
  const mayRead = (folder: string): boolean => folders.add(folder).has(folder);
  const context = providerContext(setup, visible.configs.at(-1) as Config, { mayRead, fetcher });
  return { registry: requireRegistry(openRegistry(source, same?.[1] ?? settings, context), text), isNew: !same };
}

async function attach(
  invocation: Invocation<Options>,
  table: Table,
  capsules: readonly string[],
  fields: JsonObject,
): Promise<Outcome> {
  const { args, options, machine } = invocation;
  const [name = ""] = args;
  const { local = false, dryRun } = options;
  if (local && invocation.global)
    throw new TackroomError("usage", "--local is for a project; the global scope is personal already.");
  const setup = await loadConfigs(targetOf(invocation));
  const { scope } = setup;
  const folders = new Set<string>();
  const { registry, isNew } = await withFetches({ progress }, (fetcher) =>
    sourceFor(invocation, setup, capsules[0] ?? "", folders, fetcher),
  );
  const { source, settings, pin } = registry;
  refuseInside(registry.home, liveDisk.realPath(scope.root));
  const notices = capsules.flatMap((each) => cautions(registry, each, machine.env));
  const id = TABLES[table].id(name);
  const earlier = setup.configs.find((config) => Object.hasOwn(config.settings[table] ?? {}, name));
  if (earlier && (earlier.personal !== local || earlier.settings[table]?.[name]?.source !== source)) {
    const way = `Run \`tackroom capsule ${TABLES[table].remover} ${name}\` first.`;
    throw new TackroomError(
      "name_taken",
      `${id} is in ${earlier.file} already, from "${earlier.settings[table]?.[name]?.source}". ${way}`,
    );
  }
  const harnesses =
    options.harness === undefined ? undefined : harnessList(setup.known, options.harness).map(({ key }) => key);
  const values: JsonObject = { source, ...fields, ...(harnesses && { harnesses }) };
  const edit = (): EditSet["edits"] => {
    const edits = new EditSet(scope);
    if (isNew) edits.set(["sources", source], { ...settings, auto: true } as JsonObject, local);
    if (!earlier) edits.set([table, name], values, local);
    else {
      for (const [key, value] of Object.entries(values)) edits.set([table, name, key], value, local);
      edits.unset([table, name, "enabled"], local);
    }
    return edits.edits;
  };

  const alteration: Alteration = { edit, pins: pin && { [source]: pin }, folders };
  const preview = await alter(invocation, scope, { ...alteration, dryRun: true });
  keepOut(registry.home, preview);
  const ids = [id, ...capsules.map(capsuleId)];
  const known = new Set(
    (await currentSetup({ ...contextFor(invocation), folders }, scope)).notices.map(({ message }) => message),
  );
  const fault = preview.setup.notices.find(
    ({ level, item = "", message }) => level === "error" && (ids.includes(item) || !known.has(message)),
  );
  if (fault) throw new TackroomError("invalid_capsule", fault.message);
  const { shared, personal } = preview.setup.pins;
  const plan = dryRun ? preview : await alter(invocation, scope, { ...alteration, pins: { ...personal, ...shared } });
  if (!dryRun)
    giveConsent(
      scope,
      [...folders].map((folder) => `read ${folder}`),
    );
  const added = plan.setup.items
    .filter((item) => [idOf(item), ...(item.via ?? [])].some((each) => ids.includes(each)))
    .map(idOf);
  const brought = added.length > 0 ? count(added.length, "item") : "it has no servers, skills or plugins yet";
  const lead = wrap(`${dryRun ? "Would attach" : "Attached"} ${id} from "${source}": ${brought}.`);
  return reportPlan(plan, { dryRun, lead, notices, data: { source, capsules, added } });
}

function cautions(registry: SourcedRegistry, name: string, env: Invocation["machine"]["env"]): Notice[] {
  const capsule = readCapsule(registry, name);
  const missing = missingVariables(capsule, env);
  const messages = [
    ...(capsule.manifest.status === "deprecated" ? ["is deprecated."] : []),
    ...(missing.length > 0
      ? [`needs ${missing.join(", ")}, which is not set here. Set it before a harness starts.`]
      : []),
  ];
  return messages.map((message) => ({ level: "warning", item: capsuleId(name), message }));
}
