import type { FormatError } from "../../formats/editor.ts";
import { type Evidence, type Flaw, type Observation, unchecked } from "../shared/evidence.ts";
import { type Copy, type Expectation, ownCopies } from "../shared/expectation.ts";
import { fileFlaw, listingEvidence, nameFlaw, unlisted } from "../shared/listing.ts";
import { isManual } from "../shared/native-document.ts";
import type { ParsedFiles } from "../shared/parsed-files.ts";
import { ofText } from "../shared/repairs.ts";
import { isNoText, withTextAt } from "./item.ts";

export function judgeSkill(expected: Expectation, { first }: Observation): Evidence {
  const { harness } = expected;
  const listed = listingEvidence(expected, first, harness.headless?.bare_skill);
  if (listed) return listed;
  return ownCopies(expected).every(({ document }) => isManual(document))
    ? unchecked("it is kept from the model until it is invoked.")
    : unlisted(expected, harness.skills?.drops);
}

export function skillFlaw(expected: Expectation, { path }: Copy, files: ParsedFiles): Flaw | FormatError | undefined {
  return fileFlaw(files, path, expected.harness.skills?.drops, ({ fields }) => {
    const key = expected.harness.skills?.text_keys?.find((each) => isNoText(fields[each]));
    const repair = key && ofText((text) => withTextAt(text, key));
    return repair ? [`has a "${key}" that is not text`, "put quotes around it.", repair] : nameFlaw(expected);
  });
}
