import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manifestSchema } from "../../src/harness/schema.ts";
import { TEMPLATES } from "../../src/harness/slots.ts";
import { SECTIONS } from "../../src/model/kinds.ts";
import { ROOT } from "../support/sandbox.ts";

const MANUAL = readFileSync(join(ROOT, "docs/harness-manifests.md"), "utf8");
const PARTS = MANUAL.replace(/```[\s\S]*?```/g, "").split(/^## /m);

/** The path of every fixed key. Names that the user chooses are left out of it. */
function keysIn({ def }, path = []) {
  const named = def.shape ?? Object.fromEntries((def.keyType?.options ?? []).map((key) => [key, def.valueType]));
  const inner = [def.innerType, def.element, ...(def.options ?? []), ...(def.keyType?.options ? [] : [def.valueType])];
  return [
    ...Object.entries(named).flatMap(([key, schema]) => [[...path, key], ...keysIn(schema, [...path, key])]),
    ...inner.filter(Boolean).flatMap((schema) => keysIn(schema, path)),
  ];
}

/** The part of the manual whose heading names this top-level key, or else the one on the top level. */
function partOn(top) {
  const titled = (words) => PARTS.find((part) => part.split("\n")[0].includes(words));
  const shared = SECTIONS.includes(top) ? titled("Keys of every kind") : "";
  return (titled(`\`${top}\``) ?? titled("The top level")) + shared;
}

test("every key of the schema is described in its own part of the manual", () => {
  const keys = keysIn(manifestSchema);
  expect(keys.map((path) => path.join("."))).toEqual(
    expect.arrayContaining(["hooks.dialect.events.Stop.deny", "mcp.global.hides", "headless.tools.shell.permit"]),
  );
  const missing = keys.filter((path) => !partOn(path[0]).includes(`\`${path.at(-1)}\``));
  expect(missing.map((path) => path.join("."))).toEqual([]);
});

test("every slot is named in the manual's part on its template", () => {
  const missing = TEMPLATES.flatMap(({ at: [path], slots }) =>
    slots
      .filter((slot) => ![`\`$${slot}\``, `\`{${slot}}\``].some((word) => partOn(path.split(".")[0]).includes(word)))
      .map((slot) => `${path}: ${slot}`),
  );
  expect(missing).toEqual([]);
});
