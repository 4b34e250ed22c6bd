import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isObject, type Json, type JsonObject } from "../formats/editor.ts";
import { fillText, merge } from "../formats/template.ts";
import type { Harness } from "../harness/schema.ts";
import { type Dialect, dialectOf } from "../hooks/dialect.ts";
import { dispatch } from "../hooks/dispatch.ts";
import type { HookSpec } from "../hooks/protocol.ts";
import { matcherTest, PERMISSIONS_FILE, TOOL_EVENTS } from "../hooks/protocol.ts";
import { toReply } from "../hooks/reply.ts";
import type { Hook } from "../kinds/hook/item.ts";
import { specOf } from "../kinds/hook/render.ts";
import type { HookTestRun } from "../model/checks.ts";
import { throwIfCancelled } from "../model/errors.ts";
import { idOf } from "../model/item-id.ts";
import type { TreeFile } from "../model/tree-file.ts";
import type { Delivery } from "../render/context.ts";
import { assetPath } from "../system/assets.ts";
import type { Plan } from "./plan.ts";

type Sample = Partial<Record<"tool" | "command" | "file" | "prompt", string | undefined>>;

export function sampleEvent({ event, matcher, rules }: Hook, sample: Sample, extra: JsonObject): JsonObject {
  const onFile = rules ? ["Read"] : ["Write", "Edit", "Read"];
  const likely = sample.file === undefined ? ["Bash", "Write", "Edit", "Read"] : onFile;
  const tool =
    sample.tool ??
    likely.find(matcherTest(matcher)) ??
    matcher
      ?.split("|")[0]
      ?.replace(/\.[*+]/g, "sample")
      .replace(/[^\w-]/g, "") ??
    "Bash";
  const input: JsonObject =
    tool === "Bash" || sample.command
      ? { command: sample.command ?? "echo hello" }
      : tool.startsWith("mcp__") && sample.file === undefined
        ? {}
        : { file_path: sample.file ?? "README.md" };
  const chosen = /^[\w-]+/.exec(matcher ?? "")?.[0];
  const fields: Partial<Record<Hook["event"], JsonObject>> = {
    SessionStart: { source: chosen ?? "startup" },
    UserPromptSubmit: { prompt: sample.prompt ?? "Hello." },
    PostToolUse: { tool_response: "hello" },
    PostToolUseFailure: { error: "Exit code 1" },
    PostCompact: { trigger: chosen ?? "manual" },
    Notification: { notification_type: chosen ?? "permission_prompt", message: "Permission needed." },
    PreCompact: { trigger: chosen ?? "manual" },
    SessionEnd: { reason: chosen ?? "other" },
  };
  const call = TOOL_EVENTS.includes(event) && { tool_name: tool, tool_input: input };
  return merge({ session_id: `rehearsal-${process.pid}`, ...call, ...fields[event] }, extra);
}

/** Runs hooks of one event as each harness would: from that harness's payload to its reply. It needs no `apply` first. */
export async function testHooks(
  { setup, deliveries }: Plan,
  hooks: readonly Hook[],
  event: JsonObject,
  harnesses: readonly Harness[],
  signal: AbortSignal | undefined,
): Promise<HookTestRun[]> {
  const { scope } = setup;
  const [hook] = hooks as [Hook];
  // Its answer is wanted here, so a hook that runs in the background is waited for.
  const specFor = (each: Hook): HookSpec =>
    specOf({ ...each, async: undefined }, scope.kind === "global" ? "global" : "committed", harnesses);
  const runtime = mkdtempSync(join(tmpdir(), "tackroom-hook-"));
  const unpack = (folder: string | undefined, files: readonly TreeFile[] = []): void => {
    for (const { path, bytes, executable } of folder === undefined ? [] : files) {
      mkdirSync(dirname(join(runtime, folder ?? "", path)), { recursive: true });
      writeFileSync(join(runtime, folder ?? "", path), bytes, { mode: executable ? 0o755 : 0o644 });
    }
  };
  try {
    const spec = specFor(hook);
    unpack(spec.folder, hook.files);
    unpack(
      spec.plugin,
      setup.items.flatMap((item) => (item.kind === "plugin" && item.name === hook.plugin ? item.files : [])),
    );
    writeFileSync(
      join(runtime, PERMISSIONS_FILE),
      `module.exports = require(${JSON.stringify(assetPath(`dist/runtime/${PERMISSIONS_FILE}`))});`,
    );
    const results: HookTestRun[] = [];
    for (const harness of harnesses) {
      throwIfCancelled(signal);
      const { key } = harness;
      const deliveryOf = (one: Hook): Delivery | undefined =>
        deliveries.find((each) => each.item === idOf(one.owner ?? one) && each.harness === key);
      const [enforced, delivery] = [hooks.filter((each) => deliveryOf(each)?.state === "enforced"), deliveryOf(hook)];
      if (enforced.length === 0) {
        results.push({
          key,
          outcome: delivery?.state === "advisory" ? "advisory" : delivery?.reason ? "unsupported" : "skipped",
          reason: delivery
            ? (delivery.reason ?? "the harness applies these rules by itself")
            : "it is not meant for this harness",
        });
        continue;
      }
      if (hook.native && (key in hook.native || (hook.command ?? hook.script) === undefined)) {
        results.push({ key, outcome: "skipped", reason: "the harness runs it as it was written, with no relay" });
        continue;
      }
      // No harness is there to test a hook's `if`.
      const dialect = { ...dialectOf(harness, []), tests_if: false };
      const payload = toNative(dialect, { cwd: scope.root, ...event });
      let ran = false;
      const verdict = await dispatch(
        dialect,
        hook.event,
        payload,
        enforced.map(specFor),
        () => ({ runtime, base: scope.base, env: scope.machine.env }),
        () => {
          ran = true;
        },
      );
      const held = hook.event.endsWith("Stop") ? "keep going" : "denied";
      const outcome = !ran
        ? "skipped"
        : verdict.deny !== undefined
          ? held
          : verdict.ask !== undefined
            ? "asks"
            : "allowed";
      const reason = ran ? (verdict.deny ?? verdict.ask) : "its matcher does not take this event";
      results.push({
        key,
        outcome,
        reason,
        context: verdict.context,
        unheard: verdict.unheard,
        rewrite: verdict.rewrite,
        output: verdict.output,
        stop: verdict.stop,
        warning: verdict.warning,
        payload,
        reply: toReply(dialect, hook.event, verdict),
      });
    }
    return results;
  } finally {
    rmSync(runtime, { recursive: true, force: true });
  }
}

/** A portable event as the harness would have sent it. */
function toNative(dialect: Dialect, event: JsonObject): JsonObject {
  const portable = { ...event };
  if (typeof event.tool_name === "string") {
    const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(event.tool_name) ?? [];
    const builtIn = Object.entries(dialect.tools).find(([, names]) => names.includes(String(event.tool_name)))?.[0];
    const generic = server ? dialect.mcp_call : undefined;
    if (generic)
      portable.tool_input = {
        [generic.server]: server ?? "",
        [generic.name]: tool ?? "",
        [generic.input]: event.tool_input ?? {},
      };
    portable.tool_name =
      generic?.tool ??
      builtIn ??
      (server && dialect.mcp_tool ? fillText(dialect.mcp_tool, { server, tool }) : event.tool_name);
  }
  if (isObject(portable.tool_input)) {
    const nativeKey = (key: string): string =>
      Object.entries(dialect.arguments ?? {}).find(([, to]) => to === key)?.[0] ?? key;
    portable.tool_input = Object.fromEntries(
      Object.entries(portable.tool_input).map(([key, value]) => [nativeKey(key), value]),
    );
  }
  const nested = ([field, value]: [string, Json]): JsonObject => {
    const path = (dialect.fields?.[field] ?? field).split("|")[0]?.split(".") ?? [];
    return path.reduceRight<Json>((inner, key) => (key === "0" ? [inner] : { [key]: inner }), value) as JsonObject;
  };
  return Object.entries(portable).map(nested).reduce(merge, {});
}
