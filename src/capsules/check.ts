import { join } from "node:path";
import { FormatError } from "../formats/editor.ts";
import { parseFrontmatter } from "../formats/frontmatter.ts";
import { findSecrets } from "../formats/secrets.ts";
import { decode } from "../formats/text.ts";
import type { Harnesses } from "../harness/load.ts";
import { follow, isLitter, readFile } from "../kinds/shared/item-root.ts";
import type { Problem } from "../model/capsules.ts";
import { located } from "../model/errors.ts";
import { attempt, locate, textAt } from "../sources/catalog/files.ts";
import { inFile } from "../system/read.ts";
import { listedFiles } from "./bundle.ts";
import { capabilitiesOf } from "./capabilities.ts";
import { type Capsule, locateIn, readCapsule } from "./capsule.ts";
import { CAPSULES, COMMONS, capsuleNames, type Registry, wordFault } from "./registry.ts";

export interface Checked {
  /** Those whose capsule.md could be read. */
  readonly capsules: readonly Capsule[];
  readonly problems: readonly Problem[];
}

/** Every fault of every capsule and commons file. */
export function checkRegistry(registry: Registry, harnesses: Harnesses): Checked {
  const capsules: Capsule[] = [];
  const faults: string[] = [];
  const check = (look: () => unknown): unknown => attempt(look, (message) => faults.push(message));
  const checkCapsule = (name: string): void => {
    const capsule = readCapsule(registry, name);
    capsules.push(capsule);
    for (const { given, at } of listedFiles(capsule))
      check(() => textAt(registry.itemRoot, locateIn(capsule, given, at, "file").real));
    faults.push(...capabilitiesOf(capsule, harnesses).faults);
  };
  check(() => {
    for (const name of capsuleNames(registry)) {
      const fault = wordFault(name);
      if (fault) faults.push(`${registry.itemRoot.label(join(registry.folder, CAPSULES, name))}: its name ${fault}.`);
      else check(() => checkCapsule(name));
    }
  });
  const { itemRoot } = registry;
  const walk = (folder: string): void => {
    for (const { name, kind } of itemRoot.disk.list(folder).filter((entry) => !isLitter(entry.name))) {
      const path = join(folder, name);
      if (kind === "folder") walk(path);
      else check(() => follow(itemRoot, path, kind).kind === "folder" || faults.push(...faultsOfFile(registry, path)));
    }
  };
  for (const top of [CAPSULES, COMMONS]) check(() => walk(locate(registry, top)));
  return { capsules, problems: [...new Set(faults)].map(problemOf) };
}

function faultsOfFile({ itemRoot }: Registry, path: string): string[] {
  const file = itemRoot.label(path);
  const { bytes } = readFile(itemRoot, path);
  const isPage = path.endsWith(".md");
  const text = isPage ? inFile(file, "invalid_capsule", () => decode(bytes).text) : textIfAny(bytes);
  if (isPage) inFile(file, "invalid_capsule", () => parseFrontmatter(text));
  return findSecrets(text).map(({ line, what }) =>
    located(file, line, `holds a secret written out (${what}). Revoke it, and name a variable in its place.`),
  );
}

function textIfAny(bytes: Buffer): string {
  try {
    return decode(bytes).text;
  } catch (error) {
    if (error instanceof FormatError) return "";
    throw error;
  }
}

export function problemOf(fault: string): Problem {
  const [, file = ".", line, message = fault] = /^(.+?)(?::(\d+))?: (.*)$/s.exec(fault) ?? [];
  return { file, line: line === undefined ? undefined : Number(line), message };
}
