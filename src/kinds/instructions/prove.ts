import { basename } from "node:path";
import { withoutBlocks } from "../../formats/blocks.ts";
import { FormatError } from "../../formats/editor.ts";
import { INSTRUCTIONS_FILE } from "../../model/item.ts";
import type { Path } from "../../model/paths.ts";
import {
  type CostSite,
  type CostTexts,
  type Expectation,
  type NativeExpectation,
  ownCopies,
} from "../shared/expectation.ts";
import { BLANK, documentAt, type NativeDocument } from "../shared/native-document.ts";
import type { ParsedFiles } from "../shared/parsed-files.ts";
import { importsOf } from "./imports.ts";

function usersPart(text: string): string {
  try {
    return withoutBlocks(text, "html");
  } catch (error) {
    if (error instanceof FormatError) return text;
    throw error;
  }
}

export function expectInstructions(path: Path, files: ParsedFiles): NativeExpectation {
  const document = documentAt(files, path) ?? BLANK;
  return { document: { ...document, body: usersPart(document.body) } };
}

export function instructionsCost(
  expected: Expectation,
  document: NativeDocument,
  { files, home }: CostSite,
): CostTexts {
  const { harness } = expected;
  const path = ownCopies(expected)[0]?.path;
  const imports = harness.context?.imports && path ? importsOf(files, path, home) : [];
  const imported = imports.filter((each) => basename(each) !== INSTRUCTIONS_FILE);
  const always = [document.body, ...imported.map((each) => documentAt(files, each)?.body)].join("\n").trim();
  return expected.dir === undefined ? { always, onUse: "" } : { always: "", onUse: always };
}
