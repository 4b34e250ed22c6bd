import * as z from "zod/mini";
import type { JsonObject } from "../formats/editor.ts";
import { isObject } from "../formats/editor.ts";
import type { SourceFile } from "../system/validate.ts";
import { validate } from "../system/validate.ts";
import { ownPolicySchema, type PolicySettings, policySchema } from "./schema.ts";

/** The name of the policy that the keys of `[permissions]` itself give. */
export function ownPolicyName(personal: boolean): string {
  return personal ? "personal" : "policy";
}

export const OWN_POLICY_KEYS = Object.keys(ownPolicySchema.shape);

/** `[permissions]` and the tables inside it, each as a policy with a name. */
export function policiesIn(table: JsonObject, ownName: string, sourceFile: SourceFile): Record<string, PolicySettings> {
  const part = <T>(schema: z.ZodMiniType<T>, tables: boolean): T => {
    const entries = Object.entries(table).filter(
      ([key, value]) => (isObject(value) && !OWN_POLICY_KEYS.includes(key)) === tables,
    );
    return validate(z.object({ permissions: schema }), { permissions: Object.fromEntries(entries) }, sourceFile)
      .permissions as T;
  };
  const [own, named] = [part(ownPolicySchema, false), part(z.record(z.string(), policySchema), true)];
  return Object.keys(own).length === 0 ? named : { ...named, [ownName]: { ...own, ...named[ownName] } };
}
