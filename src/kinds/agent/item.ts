import type { JsonObject } from "../../formats/editor.ts";
import { suggestion } from "../../model/errors.ts";
import type { ProseItem } from "../../model/item.ts";
import { EFFORTS } from "../../model/vocabulary.ts";
import { invalid } from "../../system/validate.ts";
import { descriptionOf, listField, parseDocument, requireBody, textField } from "../shared/item-document.ts";

export interface Agent extends ProseItem {
  readonly kind: "agent";
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
  /** Undefined inherits every tool; empty grants none. */
  readonly tools?: readonly string[] | undefined;
  readonly denied: readonly string[];
  /** By harness, the `[agent-frontmatter]` that a followed source has for it. */
  readonly native?: Readonly<Record<string, JsonObject>> | undefined;
}

export function agentFrom(name: string, bytes: Buffer, origin: string): Agent {
  const document = parseDocument(bytes, origin);
  const effort = textField(document, "effort")?.toLowerCase();
  if (effort !== undefined && !EFFORTS.includes(effort)) {
    throw invalid(document, ["effort"], `"effort" cannot be "${effort}". ${suggestion(effort, EFFORTS)}`);
  }
  const tools = listField(document, "tools", /[,\s]/);
  // Copilot's agents may list models in the order of preference.
  const models = Array.isArray(document.fields.model) ? listField(document, "model") : [textField(document, "model")];
  return {
    kind: "agent",
    name,
    origin,
    ...descriptionOf(document, name, true),
    fields: document.fields,
    body: requireBody(document),
    model: models?.[0],
    effort,
    tools: tools?.includes("*") ? undefined : tools,
    denied: [
      ...(listField(document, "disallowedTools", /[,\s]/) ?? []),
      // Cursor's way to say it.
      ...(document.fields.readonly === true ? ["Write", "Edit"] : []),
    ],
  };
}
