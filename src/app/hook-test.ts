import { unconsented } from "../engine/consent.ts";
import { sampleEvent, testHook } from "../engine/test-hook.ts";
import type { JsonObject } from "../formats/editor.ts";
import { harnessesNamed } from "../harness/load.ts";
import { misspelt } from "../kinds/hook/render.ts";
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
  const [hook] = named(
    name,
    setup.items.filter((item) => item.kind === "hook"),
  );
  if (!hook || hook.disabled)
    throw new TackroomError("usage", `hook/${name} is disabled. Run \`tackroom enable hook/${name}\` first.`);
  const harnesses = options.harnesses
    ? harnessesNamed(setup.known, options.harnesses)
    : [...setup.selected, ...setup.extra];

  const details = unconsented(setup, [hook]).map((runnable) => runnable.command);
  if (details.length > 0)
    await context.consent({ topic: "command", heading: "This runs a third party's hook:", details });
  const event = sampleEvent(hook, { tool: tool ?? misspelt(hook, setup.known)[0]?.[1], command, file, prompt }, input);
  return resultOf({
    hook: hook.name,
    eventName: hook.event,
    event,
    harnesses: await testHook(plan, hook, event, harnesses, context.signal),
    notices: plan.notices.filter(({ item, harnesses }) => item === idOf(hook) && !harnesses),
  });
}
