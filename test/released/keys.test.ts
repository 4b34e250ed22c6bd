import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { write } from "../support/files.ts";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { expectKept, type Fact } from "./record.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** Each key with the types and choices that it takes. `*` is a name of the user's. */
function keysIn(schema, path = ""): Fact[] {
  const { properties = {}, additionalProperties: named } = schema;
  const keys = [...Object.entries(properties), ...(named ? [["*", named]] : [])];
  const field = (key, inner) =>
    (inner.anyOf ?? [inner]).flatMap((form) => [
      ...(form.enum?.map((choice) => `${key}=${choice}`) ?? [`${key}:${form.type ?? "any"}`]).map((word) => [
        "tackroom.toml",
        path || ".",
        word,
      ]),
      ...(form.items ? field(`${key}[]`, form.items) : keysIn(form, `${path}.${key}`)),
    ]);
  return keys.flatMap(([key, inner]) => field(key, inner));
}

test("every released key of tackroom.toml is still in its schema", () => {
  expectKept("config", keysIn(JSON.parse(read("dist/tackroom.schema.json"))));
});

// No schema of manifests ships. An unknown key is refused, so a key is there for as long as the command takes it.
const ACME = parse(read("test/fixtures/formats/manifest-1/home/.config/tackroom/harnesses/acme.yaml"));
const FORMS = parse(read("test/fixtures/released/manifest-forms.yaml"));

function acmeWith(path, value) {
  const manifest = structuredClone(ACME);
  const steps = path.split(".");
  steps.slice(0, -1).reduce((table, step) => table[step], manifest)[steps.at(-1)] = value;
  return manifest;
}

function listWith(manifests) {
  const box = sandbox();
  const files = manifests.map((manifest, index) => [`.config/tackroom/harnesses/m${index}.yaml`, manifest]);
  write(box.home, Object.fromEntries(files));
  return box.json("harnesses");
}

test("every released key of a manifest is still taken, in each place and form", () => {
  // `a.{b,c}` stands for both paths.
  const paths = (text) => {
    const [group, names] = /\{(.*?)\}/.exec(text) ?? [];
    return group ? names.split(",").flatMap((name) => paths(text.replace(group, name))) : [text];
  };
  const manifests = Object.entries(FORMS).flatMap(([text, values]) =>
    paths(text).flatMap((path) => values.map((value) => acmeWith(path, value))),
  );
  const { error, harnesses } = listWith(manifests);
  expect(error).toBeUndefined();
  expect(harnesses.filter(({ origin }) => origin === "user")).toHaveLength(manifests.length);
});

test("a manifest's unknown key is refused, which the test above rests on", () => {
  expect(listWith([acmeWith("agents.tools.colour", "red")]).error).toMatchObject({ code: "invalid_manifest" });
});
