// What the build script needs of the source.

import * as z from "zod/mini";
import { configSchema } from "./config/schema.ts";

export { compileManifest } from "./harness/compile.ts";

export function configJsonSchema(): object {
  return { title: "tackroom.toml", ...z.toJSONSchema(configSchema, { target: "draft-7" }) };
}
