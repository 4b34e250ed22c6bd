import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode, lineAt, lineEnding } from "../../src/formats/text.ts";
import { holds, refusal } from "./arbitraries.ts";

test.each([
  ["utf8", "61e282ac"],
  ["utf8-bom", "efbbbf61e282ac"],
  ["utf16le", "fffe6100ac20"],
  ["utf16be", "feff006120ac"],
  ["utf16le-no-bom", "6100ac20"],
  ["utf16be-no-bom", "006120ac"],
  ["latin1", "6180"],
])("reads and writes %s", (encoding, hex) => {
  expect(decode(Buffer.from(hex, "hex"))).toEqual({ text: "a€", encoding });
  expect(encode("a€", encoding).toString("hex")).toBe(hex);
});

test("whatever decodes encodes to the same bytes", () => {
  const starts = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  const bytes = fc.array(fc.oneof(fc.integer({ min: 32, max: 255 }), fc.constantFrom(0, 10, 0x61, 0x81, 0xd8)));
  holds(
    fc.property(starts, bytes, (start, rest) => {
      const original = Buffer.from([...start, ...rest]);
      if (refusal(() => decode(original))) return;
      const { text, encoding } = decode(original);
      expect(encode(text, encoding)).toEqual(Buffer.from([...start, ...rest]));
    }),
  );
});

test.each(["89504e470d0a1a0a0000000d49484452", "00000000", "fffe000061000000", "fffe61", "010002000300", "ff0102"])(
  "%s is not text",
  (hex) => {
    expect(refusal(() => decode(Buffer.from(hex, "hex")))?.message).toMatch(/binary/);
  },
);

test("a character that does not fit is refused with its line", () => {
  expect(refusal(() => encode("a\n名", "latin1"))).toEqual({ line: 2, message: expect.stringContaining("名") });
  expect(refusal(() => encode("\ud83d", "utf8"))?.line).toBe(1);
});

test("the commoner line end wins, and a line includes its end", () => {
  expect(["", "a\r\n", "a\r\nb\nc\n", "a\nb\r\nc\r\n"].map(lineEnding)).toEqual(["\n", "\r\n", "\n", "\r\n"]);
  expect([0, 1, 2, 9].map((offset) => lineAt("a\nb", offset))).toEqual([1, 1, 2, 2]);
});

test("every byte of Windows-1252 comes back, the five that it leaves undefined too", () => {
  const bytes = Buffer.from(Array.from({ length: 128 }, (_, index) => 128 + index));
  const { text, encoding } = decode(bytes);
  expect(text.slice(0, 32)).toBe("€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ");
  expect(encode(text, encoding)).toEqual(bytes);
  expect(refusal(() => encode("é\n\n😀", "latin1"))).toEqual({ line: 3, message: expect.stringContaining("😀") });
});
