import { expect, test } from "vitest";
import { expandBraces } from "../../src/formats/globs.ts";

test.each([
  ["src/**/*.ts", ["src/**/*.ts"]],
  ["{src,test}/*.{ts, tsx}", ["src/*.ts", "src/*.tsx", "test/*.ts", "test/*.tsx"]],
  ["*.{js,{c,m}js,js}", ["*.js", "*.cjs", "*.mjs"]],
  ["a{,.test}.ts", ["a.ts", "a.test.ts"]],
  ["routes/${id,slug}.tsx", ["routes/$id.tsx", "routes/$slug.tsx"]],
  ["app/\\[id\\]/{a,b}\\.ts", ["app/\\[id\\]/a\\.ts", "app/\\[id\\]/b\\.ts"]],
  ["v{1..3}/{x}/*.{a,b}", ["v{1..3}/{x}/*.a", "v{1..3}/{x}/*.b"]],
  ["{a,b}".repeat(30), ["{a,b}".repeat(30)]],
])("%s", (glob, globs) => {
  expect(expandBraces(glob)).toEqual(globs);
});
