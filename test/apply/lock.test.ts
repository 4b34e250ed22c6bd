import { expect, test } from "vitest";
import { harnesses, sandbox } from "../support/sandbox.ts";

function statusWith(fields) {
  const box = sandbox({ "tackroom.toml": harnesses("claude"), "tackroom.lock": `{"format":1,${fields}}` });
  return box.json("status");
}

test.each([
  ['"owned":[]', "is no tackroom lock"],
  ['"sources":{"kit":{"git":"x","commit":"main"}}', 'broken record for "kit"'],
  ['"owned":{"a":{"items":[]}}', 'broken record for "a"'],
  ['"owned":{"__proto__":null}', 'broken record for "__proto__"'],
  ['"shared":{"a":{"syntax":"xml","entries":[]}}', 'broken record for "a"'],
  ['"shared":{"a":{"syntax":"json","entries":[{"items":[],"at":[1],"hash":""}]}}', 'broken record for "a"'],
  ['"exclude":{"id":"x","marks":[[]]}', 'broken record for "exclude"'],
  ['"emptyFolders":[1]', "broken record"],
])("a lock with %s is refused", (fields, cause) => {
  expect(statusWith(fields)).toMatchObject({
    code: 2,
    error: { code: "invalid_lock", message: expect.stringContaining(cause) },
  });
});

test("a lock may lack a table, and hold keys that this release does not know", () => {
  expect(statusWith('"later":1,"owned":{"a":{"items":[],"hash":"x","later":1}}').error?.code).not.toBe("invalid_lock");
});
