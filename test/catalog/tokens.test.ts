import { readFileSync } from "node:fs";
import fc from "fast-check";
import { countTokens as reference } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { countTokens } from "../../src/system/tokens.ts";

test("counts o200k tokens", () => {
  expect(countTokens("")).toBe(0);
  expect(countTokens("hello world")).toBe(2);
});

test("text that spells a special token is plain text", () => {
  expect(countTokens("<|endoftext|>")).toBeGreaterThan(1);
});

test("agrees with gpt-tokenizer's own encoder", () => {
  const agrees = (text) => expect(countTokens(text)).toBe(reference(text, { disallowedSpecial: new Set() }));
  const files = ["../../node_modules/gpt-tokenizer/data/TestPlans.txt", "../../package-lock.json", import.meta.url];
  for (const file of files) agrees(readFileSync(new URL(file, import.meta.url), "utf8"));
  for (const text of ["a", "=", " ", "\n", "語", "\u{10ffff}", "\0", "\ud800"]) agrees(text.repeat(1001));
  const texts = fc.oneof(...["grapheme", "binary", "binary-ascii"].map((unit) => fc.string({ unit, size: "medium" })));
  fc.assert(
    fc.property(texts, (text) => void agrees(text)),
    { seed: 1, numRuns: 1000 },
  );
});
