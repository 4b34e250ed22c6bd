import type * as z from "zod/mini";
import { isObject } from "../formats/editor.ts";
import type { ErrorCode } from "../model/error-codes.ts";
import { located, suggestion, TackroomError } from "../model/errors.ts";

export type FieldPath = readonly (string | number)[];

/** A document being checked: how to name it, and how to find a field's line in it. */
export interface SourceFile {
  readonly file: string;
  readonly code: ErrorCode;
  lineOf(path: FieldPath): number | undefined;
}

export function invalid(sourceFile: SourceFile, path: FieldPath, message: string): TackroomError {
  return new TackroomError(sourceFile.code, located(sourceFile.file, sourceFile.lineOf(path), message));
}

/** The value as the schema types it, or an error for its first fault in plain words. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown, sourceFile: SourceFile): T {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const issue = innermost(result.error.issues[0] as z.core.$ZodIssue);
  const path = issue.path.map((step) => (typeof step === "number" ? step : String(step)));
  const field = path.length > 0 ? `"${path.join(".")}"` : "the file";
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0] ?? "";
    const where = path.length > 0 ? ` in ${field}` : "";
    throw invalid(sourceFile, [...path, key], `unknown key "${key}"${where}. ${suggestion(key, keysAt(schema, path))}`);
  }
  throw invalid(sourceFile, path, `${field} ${complaint(issue)}`);
}

const TYPE_WORDS: Record<string, string> = {
  string: "text in quotes",
  array: "a list",
  object: "a table of keys",
  record: "a table of keys",
  boolean: "true or false",
};

function complaint(issue: z.core.$ZodIssue): string {
  if (issue.input === undefined && issue.code !== "custom") return "is missing.";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPE_WORDS[issue.expected] ?? `a ${issue.expected}`}.`;
    case "invalid_value":
      return `cannot be ${JSON.stringify(issue.input)}. ${suggestion(String(issue.input), issue.values.map(String))}`;
    case "too_small":
      return issue.origin === "number" ? `must be more than ${issue.minimum}.` : "cannot be empty.";
    case "too_big":
      return `must be at most ${issue.maximum}.`;
    case "invalid_key":
      return `is no usable key: it ${issue.issues[0]?.message ?? "is invalid"}.`;
    default:
      return issue.message === "Invalid input" ? "has a form that is not understood." : `${issue.message}.`;
  }
}

/** Of a union's complaints, the one from the branch that the value was meant for. */
function innermost(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code !== "invalid_union") return issue;
  const branches = issue.errors.flatMap((issues) => issues.slice(0, 1));
  const meant = branches.find((inner) => inner.path.length > 0 || inner.code !== "invalid_type") ?? branches[0];
  return meant ? innermost({ ...meant, path: [...issue.path, ...meant.path] } as z.core.$ZodIssue) : issue;
}

function keysAt(schema: unknown, path: FieldPath): string[] {
  const def = (schema as { def?: Record<string, unknown> } | undefined)?.def;
  if (!def) return [];
  if (def.innerType) return keysAt(def.innerType, path);
  if (Array.isArray(def.options)) return def.options.flatMap((option) => keysAt(option, path));
  const [step, ...rest] = path;
  if (!isObject(def.shape)) return step === undefined ? [] : keysAt(def.valueType ?? def.element, rest);
  return step === undefined ? Object.keys(def.shape) : keysAt(def.shape[step], rest);
}
