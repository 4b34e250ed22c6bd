import { sampleEvent, testHook } from "../../engine/test-hook.ts";
import { isObject } from "../../formats/editor.ts";
import { parseObject } from "../../hooks/protocol.ts";
import { misspelt } from "../../kinds/hook/render.ts";
import { TackroomError } from "../../model/errors.ts";
import type { Invocation, Outcome } from "../command.ts";
import { named } from "../item-names.ts";
import { pad, wrap } from "../layout.ts";
import { noticeLines, paragraphs } from "../plan-report.ts";
import { obtainConsent } from "../prompts.ts";
import { currentPlan, harnessList, unconsented } from "../session.ts";
import { bold, dim, green, red, yellow } from "../terminal.ts";

type Options = { harness: string; tool: string; command: string; file: string; prompt: string; input: string };

const COLOURS = {
  allowed: green,
  denied: red,
  "keep going": yellow,
  asks: yellow,
  skipped: dim,
  advisory: yellow,
  unsupported: dim,
};

export async function hookTest(invocation: Invocation<Options>): Promise<Outcome> {
  const {
    args: [name = ""],
    options,
  } = invocation;
  const plan = await currentPlan(invocation);
  const { setup } = plan;
  const unread = setup.notices.find(
    ({ level, item }) => level === "error" && [name, `hook/${name}`].includes(item ?? ""),
  );
  if (unread) throw new TackroomError("invalid_item", unread.message);
  const [hook] = named(
    name,
    setup.items.filter((item) => item.kind === "hook"),
  );
  if (!hook || hook.disabled)
    throw new TackroomError("usage", `hook/${name} is disabled. Run \`tackroom enable hook/${name}\` first.`);
  const extra = options.input === undefined ? {} : parseObject(options.input);
  if (!extra) throw new TackroomError("usage", "--input must be a JSON object.");
  const asked = unconsented(setup).filter(({ id }) => id === `hook/${hook.name}`);
  if (asked.length > 0)
    await obtainConsent(
      invocation,
      "This runs a third party's hook:",
      asked.map(({ command }) => command),
    );

  const meant = misspelt(hook, setup.known)[0]?.[1];
  const event = sampleEvent(hook, { ...(meant && { tool: meant }), ...options }, extra);
  const notices = plan.notices.filter(({ item, harnesses }) => item === `hook/${hook.name}` && !harnesses);
  const harnesses =
    options.harness === undefined ? [...setup.selected, ...setup.extra] : harnessList(setup.known, options.harness);
  const results = await testHook(plan, hook, event, harnesses);
  const width = Math.max(...results.map(({ key }) => key.length)) + 2;
  const subject = isObject(event.tool_input)
    ? `${event.tool_name} ${JSON.stringify(event.tool_input)}`
    : (event.prompt ?? "");
  const lines = results.flatMap(({ key, outcome, reason, context, unheard, rewrite, warning }) => {
    const details = [
      reason,
      context && `context: ${context}`,
      unheard && "its output does not reach the model on this event",
      rewrite && `rewritten: ${JSON.stringify(rewrite)}`,
      warning && `warning: ${warning}`,
    ]
      .filter(Boolean)
      .join("; ");
    return wrap(details.replace(/\s+/g, " "), pad(key, width) + pad(COLOURS[outcome](outcome), 13)).map((line) =>
      line.trimEnd(),
    );
  });
  return {
    data: { hook: hook.name, event, harnesses: results, notices },
    lines: () => paragraphs([`${bold(hook.event)} ${subject}`], lines, noticeLines(notices)),
  };
}
