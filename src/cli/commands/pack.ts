import { basename, resolve } from "node:path";
import { projectScope } from "../../config/scope.ts";
import { asOnlyWriter } from "../../engine/apply.ts";
import { commit } from "../../engine/writer.ts";
import { type Harnesses, harnessNamed, loadHarnesses } from "../../harness/load.ts";
import type { Item } from "../../kinds/index.ts";
import { suggestion, TackroomError } from "../../model/errors.ts";
import { idOf } from "../../model/item.ts";
import type { Notice } from "../../model/notice.ts";
import type { About } from "../../pack/assemble.ts";
import { type Contents, packFor, packStamped } from "../../pack/plugin.ts";
import { standalone, travels } from "../../pack/prepare.ts";
import { type Target, targetsAmong } from "../../pack/target.ts";
import { planOutput } from "../../pack/write.ts";
import { oneLine } from "../../render/prose.ts";
import { slug } from "../../sources/catalog/entries.ts";
import { version } from "../../system/assets.ts";
import { liveDisk } from "../../system/disk.ts";
import { expandHome, isInside } from "../../system/machine.ts";
import type { Invocation, Outcome } from "../command.ts";
import { named } from "../item-names.ts";
import { reportPacked } from "../pack-report.ts";
import { load, scopeOf } from "../session.ts";

type Options = About & {
  out: string;
  builtin: string;
  tutor: boolean;
  harness: string;
  force: boolean;
  dryRun: boolean;
};
type Gathered = Omit<Contents, "about"> & {
  readonly defaults: Partial<About> & { name: string };
  readonly notices: readonly Notice[];
};

const usage = (message: string): TackroomError => new TackroomError("usage", message);

export async function pack(invocation: Invocation<Options>): Promise<Outcome> {
  const { options, cwd, machine } = invocation;
  if (!options.out) throw usage("name the folder for the plugins with --out.");
  if (options.tutor && options.builtin === undefined) throw usage("--tutor goes with --builtin memory.");
  const out = liveDisk.realPath(resolve(cwd, expandHome(options.out, machine.home)));
  if ((liveDisk.kind(out) ?? "folder") !== "folder") throw usage(`--out ${options.out}: is not a folder.`);
  const gathered = await (options.builtin === undefined ? fromSetup(invocation) : fromBuiltin(invocation));
  if (isInside(liveDisk.realPath(gathered.scope.items), out))
    throw usage(`--out ${options.out}: is among the items, where the plugins would be read as items too.`);
  const about = aboutOf(options, gathered.defaults);
  const targets = targetsNamed(gathered.known, options.harness);
  const build = options.version === undefined ? packStamped : packFor;
  const plugins = targets.map((target) => build(target, { ...gathered, about }));

  const scope = projectScope(out, machine);
  const plan = (): ReturnType<typeof planOutput> => planOutput(out, plugins, options.force ?? false);
  const changes = options.dryRun
    ? plan()
    : await asOnlyWriter(scope, () => {
        const planned = plan();
        if (planned.length > 0) commit(scope, { label: "pack", changes: planned, mayPrune: () => true });
        return planned;
      });
  return reportPacked(about.name, out, plugins, gathered.notices, changes.length, options.dryRun ?? false);
}

function targetsNamed(known: Harnesses, list: string | undefined): Target[] {
  const all = targetsAmong(known);
  const keys = list === undefined ? [...all.keys()] : [...new Set(list.split(/[\s,]+/).filter(Boolean))];
  if (keys.length === 0) throw usage("--harness names none.");
  return keys.map((key): Target => {
    if (all.has(key)) return all.get(key) as Target;
    const { name } = harnessNamed(new Map([...known, ...all]), key);
    throw new TackroomError(
      "unsupported",
      `${name}'s manifest has no "pack" section, so its plugins' shape is not known.`,
    );
  });
}

async function fromSetup(invocation: Invocation<Options>): Promise<Gathered> {
  const { scope, disk, known, configs, items, notices } = await load(invocation, scopeOf(invocation));
  const shared = items.filter(travels);
  const chosen = choose(invocation, shared);
  const isLost = ({ level, item = "" }: Notice): boolean =>
    level === "error" && (invocation.args.length === 0 || chosen.some((each) => item.includes(`/${each.name}/`)));
  const fault = notices.find(isLost);
  if (fault) throw new TackroomError("invalid_item", `${fault.message} Nothing was packed.`);
  const freed = standalone(chosen, scope, disk);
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

async function fromBuiltin(invocation: Invocation<Options>): Promise<Gathered> {
  const { options, cwd, machine } = invocation;
  const { builtin = "", tutor } = options;
  if (builtin !== "memory") throw usage(`there is no built-in "${builtin}". ${suggestion(builtin, ["memory"])}`);
  const { memoryItems } = await import("../../memory/items.ts");
  const scope = projectScope(cwd, machine);
  const defaults = {
    name: "tackroom-memory",
    version: version(),
    description: "Keeps a project's tasks, decisions and facts in front of every coding agent.",
    author: "tackroom",
  };
  const freed = standalone(choose(invocation, memoryItems({ tutor })), scope, liveDisk);
  return { ...freed, scope, known: await loadHarnesses(machine), configs: [], defaults };
}

/** A plugin brings its parts, and a part the folder that it needs. */
function choose({ args }: Invocation<Options>, items: readonly Item[]): readonly Item[] {
  const asked = args.flatMap((text) => named(text, items));
  const belongs = (part: Item, whole: Item): boolean => whole.kind === "plugin" && part.plugin === whole.name;
  return args.length === 0
    ? items
    : items.filter((item) => asked.some((each) => each === item || belongs(item, each) || belongs(each, item)));
}

function aboutOf(options: Partial<About>, defaults: Gathered["defaults"]): About {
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
