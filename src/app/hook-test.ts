import { unconsented } from "../engine/consent.ts";
import { sampleEvent, testHooks } from "../engine/test-hook.ts";
import type { JsonObject } from "../formats/editor.ts";
import { harnessesNamed } from "../harness/load.ts";
import type { Hook } from "../kinds/hook/item.ts";
import { misspelt } from "../kinds/hook/render.ts";
import type { Item } from "../kinds/index.ts";
import type { Policy } from "../kinds/permission/item.ts";
import { approversOf, checkOf } from "../kinds/permission/item.ts";
import type { HookTestRun } from "../model/checks.ts";
import { TackroomError } from "../model/errors.ts";
import { idOf, named } from "../model/item-id.ts";
import type { Notice } from "../model/notice.ts";
import type { CallOptions } from "../model/options.ts";
import { type Result, resultOf } from "../model/result.ts";
import type { HookEvent } from "../model/vocabulary.ts";
import { contextOf, scopeOf } from "./context.ts";
import { currentPlan } from "./load.ts";

export interface HookTestOptions extends CallOptions {
  readonly name: string;
  /** The default is every selected harness. */
  readonly harnesses?: readonly string[] | undefined;
  /** The tool that is called. The default is the first that the matcher takes. */
  readonly tool?: string | undefined;
  readonly command?: string | undefined;
  readonly file?: string | undefined;
  readonly prompt?: string | undefined;
  /** Fields to lay over the sample event. */
  readonly input?: JsonObject | undefined;
}

export type HookTestResult = Result<{
  readonly hook: string;
  readonly eventName: HookEvent;
  /** The sample event, in the portable form. */
  readonly event: JsonObject;
  readonly harnesses: readonly HookTestRun[];
  readonly notices: readonly Notice[];
}>;

export async function hookTest(options: HookTestOptions): Promise<HookTestResult> {
  const context = contextOf(options);
  const { name, tool, command, file, prompt, input = {} } = options;
  const plan = await currentPlan(context, scopeOf(context));
  const { setup } = plan;
  const unread = setup.notices.find(
    ({ level, item = "" }) => level === "error" && [name, `hook/${name}`].includes(item),
  );
  if (unread) throw new TackroomError("invalid_item", unread.message);
  const items = testedItems(name, setup.items);
  const [first] = items;
  if (first.disabled)
    throw new TackroomError("usage", `${idOf(first)} is disabled. Run \`tackroom enable ${idOf(first)}\` first.`);
  const harnesses = options.harnesses
    ? harnessesNamed(setup.known, options.harnesses)
    : [...setup.selected, ...setup.extra];

  const details = unconsented(setup, items).map((runnable) => runnable.command);
  if (details.length > 0)
    await context.consent({ topic: "command", heading: "This runs a third party's hook:", details });
  const hooks = items.map((item) => (item.kind === "hook" ? item : checkOf(item, approversOf(item, harnesses))));
  const [hook] = hooks as [Hook];
  const event = sampleEvent(hook, { tool: tool ?? misspelt(hook, setup.known)[0]?.[1], command, file, prompt }, input);
  return resultOf({
    hook: first.kind === "hook" ? first.name : name,
    eventName: hook.event,
    event,
    harnesses: await testHooks(plan, hooks, event, harnesses, context.signal),
    notices: plan.notices.filter(({ item, harnesses }) => item === idOf(first) && !harnesses),
  });
}

type Tested = Hook | Policy;

/** A hook, or a policy. `permissions` stands for all the policies together, unless a hook has that name. */
function testedItems(name: string, items: readonly Item[]): [Tested, ...Tested[]] {
  const [hooks, policies] = [
    items.filter((item) => item.kind === "hook"),
    items.filter((item) => item.kind === "permission"),
  ];
  const isHook = hooks.some((hook) => hook.name === name);
  const all = name === "permissions" && !isHook ? policies.filter(({ disabled }) => !disabled) : [];
  return (all.length > 0 ? all : named<Tested>(name, isHook ? hooks : [...hooks, ...policies]).slice(0, 1)) as [Tested];
}
