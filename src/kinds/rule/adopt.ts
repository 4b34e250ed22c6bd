import type { Found } from "../../engine/scan.ts";
import type { Setup } from "../../engine/setup.ts";
import { formatFrontmatter } from "../../formats/frontmatter.ts";
import { decode } from "../../formats/text.ts";
import { trimLines } from "../../render/prose.ts";
import { withLf } from "../../system/read.ts";
import { bytesOf, itemFileFor, type NativeCopy, NotAdoptable, notWrittenBack } from "../shared/native-copy.ts";
import { ruleFrom } from "./item.ts";

const RULE_KEYS = new Set(["description", "paths", "globs", "applyTo", "alwaysApply", "trigger", "enabled"]);

export function adoptRule(setup: Setup, found: Found): NativeCopy {
  const bytes = bytesOf(setup, found);
  const { body, paths, description, remarks = [], fields } = ruleFrom(found.name, bytes, found.place);
  if (remarks.length > 0 || fields.enabled === false)
    throw new NotAdoptable(
      `${found.place} loads only on request, and tackroom's rules are always on or scoped by paths.`,
    );
  const lost = Object.keys(fields).filter((key) => !RULE_KEYS.has(key));
  if (lost.length > 0) throw notWrittenBack(found, lost);
  const head = withLf(decode(bytes).text).slice(0, -body.length);
  const text = /(^|\s)#/.test(head)
    ? bytes
    : formatFrontmatter({ ...(description && { description }), ...(paths.length > 0 && { paths: [...paths] }) }, body);
  return {
    found,
    essence: { text: trimLines(body), paths: paths.join() },
    files: itemFileFor(found, text),
    rank: description.length,
  };
}
