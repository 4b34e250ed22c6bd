import { formatFrontmatter } from "../../formats/frontmatter.ts";
import { trimLines } from "../../render/prose.ts";
import type { Found, NativeSite } from "../shared/found.ts";
import {
  bytesOf,
  itemFileFor,
  type NativeCopy,
  NotAdoptable,
  notWrittenBack,
  parseNative,
} from "../shared/native-copy.ts";
import { commandFrom } from "./item.ts";
import { portableBody } from "./placeholders.ts";

export function adoptCommand(found: Found, site: NativeSite): NativeCopy {
  const { format, keeps, body_key: bodyKey = "prompt", arguments: given } = found.surface.harness.commands ?? {};
  const bytes = bytesOf(site, found);
  const {
    fields: { [bodyKey]: prompt, ...fields },
    body: native,
  } = parseNative(bytes, found.place, format);
  let body = format === "toml" ? `${trimLines(String(prompt ?? ""))}\n` : native;
  if (given && keeps !== "all") {
    body = portableBody(body, given);
    if (given.special && new RegExp(given.special).test(body))
      throw new NotAdoptable(`${found.place} uses a placeholder that no other harness has.`);
  }
  const lost = Object.keys(fields).filter((key) => keeps !== "all" && key !== "description" && !keeps?.includes(key));
  if (lost.length > 0) throw notWrittenBack(found, lost);
  const text = keeps === "all" ? bytes : Buffer.from(formatFrontmatter(fields, body));
  const command = commandFrom(found.name, text, found.place);
  const remarks = found.name.includes("/")
    ? [`is now invoked as /${found.name.replace("/", "__")}, since not every harness has folders of commands.`]
    : [];
  return {
    found,
    essence: { text: trimLines(command.body) },
    files: itemFileFor(found, text),
    rank: Object.keys(fields).length,
    remarks,
  };
}
