import { basename, join, resolve } from "node:path";
import { projectScope } from "../config/scope.ts";
import { type Harnesses, harnessNamed, loadHarnesses } from "../harness/load.ts";
import type { Item } from "../kinds/index.ts";
import { suggestion, TackroomError } from "../model/errors.ts";
import { idOf, named } from "../model/item-id.ts";
import type { Kind } from "../model/kinds.ts";
import type { Notice } from "../model/notice.ts";
import type { ChangeOptions } from "../model/options.ts";
import type { Preview } from "../model/plan-view.ts";
import { type Result, resultOf } from "../model/result.ts";
import { count } from "../model/wording.ts";
import { type About, commandsFor } from "../pack/assemble.ts";
import { type Contents, type PackedPlugin, packFor } from "../pack/plugin.ts";
import { standalone, travels } from "../pack/prepare.ts";
import { type PackTarget, targetsAmong } from "../pack/target.ts";
import { planOutput, replacedPlugins } from "../pack/write.ts";
import { oneLine } from "../render/prose.ts";
import { slug } from "../sources/catalog/entries.ts";
import { version } from "../system/assets.ts";
import { expandHome, isInside } from "../system/paths.ts";
import { shellWord } from "../system/shell.ts";
import { change } from "./change.ts";
import { type Context, contextOf, scopeOf } from "./context.ts";
import { currentSetup } from "./load.ts";
import { previewOf } from "./views.ts";

type Gathered = Omit<Contents, "about"> & {
  readonly defaults: Partial<About> & { name: string };
  readonly notices: readonly Notice[];
};

const usage = (message: string): TackroomError => new TackroomError("usage", message);

function targetsNamed(known: Harnesses, list: readonly string[] | undefined): PackTarget[] {
  const all = targetsAmong(known);
  const keys = list === undefined ? [...all.keys()] : [...new Set(list)];
  if (keys.length === 0) throw usage("--harness names none.");
  return keys.map((key): PackTarget => {
    if (all.has(key)) return all.get(key) as PackTarget;
    const { name } = harnessNamed(new Map([...known, ...all]), key);
    throw new TackroomError(
      "unsupported",
      `${name}'s manifest has no "pack" section, so its plugins' shape is not known.`,
    );
  });
}

async function fromSetup(context: Context, { items: texts = [] }: PackOptions): Promise<Gathered> {
  const { scope, disk, known, configs, items, notices, gitFailure } = await currentSetup(context, scopeOf(context));
  const shared = items.filter(travels);
  const chosen = choose(texts, shared);
  const isLost = ({ level, item = "" }: Notice): boolean =>
    level === "error" && (texts.length === 0 || chosen.some((each) => item.includes(`/${each.name}/`)));
  const fault = notices.find(isLost);
  if (fault) throw new TackroomError("invalid_item", `${fault.message} Nothing was packed.`);
  const freed = standalone(chosen, scope, disk);
  const failure = gitFailure();
  if (failure) throw failure;
  if (freed.items.length === 0) throw new TackroomError("nothing_to_pack", "there are no shared items to pack.");
  const defaults = { name: scope.kind === "global" ? "my-setup" : slug(basename(scope.root), "plugin") };
  const remarks = notices.filter(({ level, item }) => level !== "error" && chosen.some((each) => idOf(each) === item));
  return {
    items: freed.items,
    notices: [...remarks, ...freed.notices],
    scope,
    known,
    configs: configs.slice(0, 1),
    defaults,
  };
}

async function fromBuiltin({ cwd, machine }: Context, options: PackOptions): Promise<Gathered> {
  const { builtin = "", tutor } = options;
  if (builtin !== "memory") throw usage(`there is no built-in "${builtin}". ${suggestion(builtin, ["memory"])}`);
  const { memoryItems } = await import("../memory/items.ts");
  const scope = projectScope(cwd, machine);
  const defaults = {
    name: "tackroom-memory",
    version: version(),
    description: "Keeps a project's tasks, decisions and facts in front of every coding agent.",
    author: "tackroom",
  };
  const freed = standalone(choose(options.items ?? [], memoryItems({ tutor })), scope, machine.disk);
  return { ...freed, scope, known: await loadHarnesses(machine), configs: [], defaults };
}

/** A plugin brings its parts, and a part the folder that it needs. */
function choose(texts: readonly string[], items: readonly Item[]): readonly Item[] {
  const asked = texts.flatMap((text) => named(text, items));
  const belongs = (part: Item, whole: Item): boolean => whole.kind === "plugin" && part.plugin === whole.name;
  return texts.length === 0
    ? items
    : items.filter((item) => asked.some((each) => each === item || belongs(item, each) || belongs(each, item)));
}

function aboutOf(options: PackOptions, defaults: Gathered["defaults"]): About {
  const name = options.name ?? defaults.name;
  if (!/^[a-z0-9]+(-[a-z0-9]+)*$/.test(name) || name.length > 48)
    throw usage(`--name ${JSON.stringify(name)}: must be at most 48 lower-case letters, digits and single dashes.`);
  const given = options.version ?? defaults.version ?? "0.1.0";
  if (!/^\d+\.\d+\.\d+(-[\da-z.-]+)?(\+[\da-z.-]+)?$/i.test(given))
    throw usage(`--version ${JSON.stringify(given)}: must be a version such as 1.2.0.`);
  const line = (text: string | undefined): string => oneLine((text ?? "").replace(/\p{Cc}/gu, " "));
  return {
    name,
    version: given,
    description: line(options.description ?? defaults.description) || `The coding-agent set-up of ${name}.`,
    author: line(options.author ?? defaults.author) || name,
  };
}

export interface PackOptions extends ChangeOptions {
  /** Each plugin is written to a folder in this one. */
  readonly out: string;
  /** The default is every shared item. */
  readonly items?: readonly string[] | undefined;
  /** Pack a part of tackroom instead: `memory`, and with `tutor` its tutor too. */
  readonly builtin?: string | undefined;
  readonly tutor?: boolean | undefined;
  /** The default is every harness that has plugins, and `portable`. */
  readonly harnesses?: readonly string[] | undefined;
  readonly name?: string | undefined;
  readonly version?: string | undefined;
  readonly description?: string | undefined;
  readonly author?: string | undefined;
  /** Replace files that are in the way. They go to the trash. */
  readonly force?: boolean | undefined;
}

export type PackResult = Result<
  Preview & {
    readonly name: string;
    readonly out: string;
    readonly plugins: readonly {
      readonly key: string;
      readonly path: string;
      readonly version: string;
      /** Shell commands. */
      readonly install: readonly string[];
      readonly validate: readonly string[];
      readonly items: readonly {
        readonly item: string;
        readonly packed: boolean;
        readonly installsAs?: Kind | undefined;
        readonly reason?: string | undefined;
      }[];
    }[];
    readonly notices: readonly Notice[];
    /** How many files. */
    readonly changed: number;
  }
>;

export async function pack(options: PackOptions): Promise<PackResult> {
  const context = contextOf(options);
  const { cwd, machine } = context;
  const { disk } = machine;
  if (!options.out) throw usage("name the folder for the plugins with --out.");
  if (options.tutor && options.builtin === undefined) throw usage("--tutor goes with --builtin memory.");
  const out = disk.realPath(resolve(cwd, expandHome(options.out, machine.home)));
  if ((disk.kind(out) ?? "folder") !== "folder") throw usage(`--out ${options.out}: is not a folder.`);

  const gathered = await (options.builtin === undefined ? fromSetup : fromBuiltin)(context, options);
  if (isInside(disk.realPath(gathered.scope.items), out))
    throw usage(`--out ${options.out}: is among the items, where the plugins would be read as items too.`);
  const about = aboutOf(options, gathered.defaults);
  const packed = targetsNamed(gathered.known, options.harnesses).map((target) =>
    packFor(target, { ...gathered, about }, options.version === undefined),
  );
  const scope = projectScope(out, machine);
  const { changes } = await change(context, scope, () => ({
    words: ["pack"],
    changes: planOutput(out, packed, options.force ?? false),
    mayPrune: () => true,
  }));

  const notices = [
    ...replacedPlugins(out, packed, changes),
    ...gathered.notices,
    ...packed.flatMap((plugin) => plugin.notices),
  ];
  const errors = notices.filter(({ level }) => level === "error").length;
  const plugins = packed.map((plugin) => pluginView(plugin, join(out, plugin.target.key)));
  return resultOf(
    { name: about.name, out, plugins, notices, changed: changes.length, ...(await previewOf(context, scope, changes)) },
    errors > 0 ? { code: "invalid_item", message: `${count(errors, "item")} could not be packed.` } : undefined,
  );
}

function pluginView({ target, deliveries, version }: PackedPlugin, path: string): PackResult["plugins"][number] {
  return {
    key: target.key,
    path,
    version,
    install: commandsFor(target.pack.install, shellWord(path)),
    validate: commandsFor(target.pack.validate, shellWord(path)),
    items: deliveries.map(({ item, state, installsAs, reason }) => ({
      item,
      packed: state !== "unsupported",
      installsAs,
      reason,
    })),
  };
}
