import fc from "fast-check";
import { expect, test } from "vitest";
import { indexOfMember, isMember, memberTest } from "../../src/engine/members.ts";
import { holds, joined } from "../formats/arbitraries.ts";

const text = joined(["a", "b", " ", " ", "=", "name: "], 5);
const value = fc.oneof(
  text,
  fc.record({ name: text }),
  fc.record({ matcher: text, hooks: fc.array(fc.record({ command: text, timeout: fc.nat() }), { maxLength: 2 }) }),
);

test("looking members up by key finds what comparing each with each finds", () => {
  holds(
    fc.property(fc.array(value, { minLength: 5 }), fc.array(text, { minLength: 5 }), (list, members) => {
      expect(members.map((member) => indexOfMember(list, member))).toEqual(
        members.map((member) => list.findIndex((each) => isMember(each, member))),
      );
      expect(list.map(memberTest(members))).toEqual(list.map((each) => members.some((one) => isMember(each, one))));
    }),
  );
});
