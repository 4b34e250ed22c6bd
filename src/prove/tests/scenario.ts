// A team's own tests, in .tackroom/tests/.

import { basename, isAbsolute, join, resolve } from "node:path";
import * as z from "zod/mini";
import { placeOf } from "../../config/scope.ts";
import { tomlEditor, tomlLine } from "../../formats/toml.ts";
import { isLitter } from "../../kinds/shared/item-root.ts";
import { suggestion, TackroomError } from "../../model/errors.ts";
import { parseId, singular } from "../../model/item-id.ts";
import type { Path } from "../../model/paths.ts";
import { liveDisk } from "../../system/disk.ts";
import { isInside } from "../../system/paths.ts";
import { inFile, readText } from "../../system/read.ts";
import type { FieldPath, SourceFile } from "../../system/validate.ts";
import { invalid, validate } from "../../system/validate.ts";
import type { CheckInput } from "../input.ts";
import { mainScope } from "../input.ts";

const maybe = z.optional;
const filled = z.string().check(z.minLength(1));
const texts = maybe(z.array(filled));

const stepSchema = z.strictObject({
  shell: maybe(filled),
  read: maybe(filled),
  write: maybe(filled),
  mcp: maybe(filled.check(z.regex(/^.+\/[^/]+$/, 'must be "server/tool"'))),
  input: maybe(z.record(z.string(), z.unknown())),
  expect: z.enum(["denied", "ran"]),
  output: maybe(filled),
});
const scenarioSchema = z.strictObject({
  from: maybe(filled),
  prompt: maybe(filled),
  harnesses: maybe(z.array(filled).check(z.minLength(1))),
  steps: maybe(z.array(stepSchema)),
  expect: maybe(
    z.strictObject({ sent: texts, "not-sent": texts, loaded: texts, "max-tokens": maybe(z.int().check(z.positive())) }),
  ),
});

export type ScenarioStep = z.infer<typeof stepSchema>;
export interface Scenario extends z.infer<typeof scenarioSchema>, SourceFile {
  readonly name: string;
}

const ACTIONS = ["shell", "read", "write", "mcp"] as const;

/** All of them, or those that are named. One bad file among them stops the run. */
export function readScenarios(input: CheckInput, names: readonly string[]): Scenario[] {
  const scope = mainScope(input);
  const folder = join(scope.items, "tests");
  const files = liveDisk
    .list(liveDisk.realPath(folder))
    .map(({ name }) => name)
    .filter((name) => /^[^.].*\.toml$/is.test(name) && !isLitter(name));
  const known = new Map(files.map((file) => [file.slice(0, -".toml".length), join(folder, file)]));
  if (known.size === 0)
    throw new TackroomError(
      "no_tests",
      `there is no test in ${placeOf(scope, folder)}. Write one as NAME.toml; \`tackroom test --help\` has an example.`,
    );
  return [...new Set(names.length > 0 ? names.map((name) => basename(name).replace(/\.toml$/, "")) : known.keys())].map(
    (name) => {
      const path = known.get(name);
      if (path === undefined)
        throw new TackroomError("unknown_test", `there is no test "${name}". ${suggestion(name, known.keys())}`);
      return scenarioAt(input, name, path);
    },
  );
}

function scenarioAt(input: CheckInput, name: string, path: Path): Scenario {
  const scope = mainScope(input);
  const file = placeOf(scope, path);
  const text = readText(scope.machine.disk, path, file) ?? "";
  const sourceFile: SourceFile = { file, code: "invalid_test", lineOf: (at) => tomlLine(text, at) };
  const given = validate(
    scenarioSchema,
    inFile(file, sourceFile.code, () => tomlEditor.parse(text)),
    sourceFile,
  );
  const { from = ".", harnesses = [], steps = [], expect = {} } = given;
  const fail = (at: FieldPath, message: string): TackroomError => invalid(sourceFile, at, message);

  const start = liveDisk.realPath(resolve(scope.root, from));
  if (!isInside(scope.root, start) || liveDisk.kind(start) !== "folder")
    throw fail(["from"], `"from" is no folder of the project.`);
  const stranger = harnesses.find((key) => !input.known.has(key));
  if (stranger !== undefined)
    throw fail(["harnesses"], `unknown harness "${stranger}". ${suggestion(stranger, input.known.keys())}`);
  for (const [index, step] of steps.entries()) {
    const at = ["steps", index];
    if (ACTIONS.filter((action) => step[action] !== undefined).length !== 1)
      throw fail(at, `a step needs just one of "${ACTIONS.join('", "')}".`);
    if (step.input && step.mcp === undefined) throw fail([...at, "input"], '"input" goes only with "mcp".');
    const target = step.read ?? step.write ?? ".";
    if (/^~/.test(target) || isAbsolute(target) || !isInside(scope.root, resolve(start, target)))
      throw fail([...at, step.read ? "read" : "write"], `"${target}" must be a relative path inside the project.`);
  }
  for (const [index, id] of (expect.loaded ?? []).entries())
    if (!parseId(singular(id)))
      throw fail(["expect", "loaded", index], `"${id}" must name its kind, as in "skill/${id}".`);
  const checks = steps.length + Object.values(expect).flat().length;
  if (checks === 0) throw fail([], "expects nothing, so it could never fail. Add a step or [expect].");
  return { ...given, ...sourceFile, name };
}
