// The events that only an interactive session has.
import { expect, test } from "vitest";
import { eventually } from "../fleet/support.ts";
import { hook } from "../hooks/support.ts";
import { harnesses } from "../support/sandbox.ts";
import { interactive } from "./support/interactive.ts";

const noting = (event) => hook(event.toLowerCase(), event, `command = 'cat > "$TACKROOM_PROJECT_DIR/${event}.json"'`);

test.each([
  ["claude", "/compact"],
  ["gemini", "/compress"],
  ["copilot", "/compact"],
  ["opencode", "/compact"],
  ["pi", "/compact"],
])("%s runs a Notification hook when it asks, and a PreCompact hook on %s", async (key, command) => {
  // Pi asks nothing by itself, and compacts nothing that is short.
  const policy = key === "pi" ? '[permissions]\nask = ["Bash(touch *)"]\n' : "";
  const files = { "tackroom.toml": harnesses(key) + noting("Notification") + noting("PreCompact") + policy };
  const { box, name, call, json, launch, nextTurn, reaches } = await interactive(key, files);
  if (key === "pi") box.write({ ".pi/settings.json": { compaction: { keepRecentTokens: 1 } } });
  const noted = (event) => box.has(`${event}.json`) && box.read(`${event}.json`);
  launch("--task", "Make the file.");

  (await nextTurn()).reply(call("touch allowed"));
  await eventually(() => noted("Notification"), 60_000).toMatch(
    /"notification_type":"(permission_prompt|elicitation_dialog)"/,
  );
  await reaches("waiting");
  expect(await json("answer", name, "yes")).toMatchObject({ ok: true });
  (await nextTurn()).reply({ text: "It is made." });
  expect(box.has("allowed")).toBe(true);
  await reaches("idle");
  await json("send", name, command);
  await eventually(() => noted("PreCompact"), 60_000).toContain('"hook_event_name":"PreCompact"');
});
