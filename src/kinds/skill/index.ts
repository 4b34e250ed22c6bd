import { join } from "node:path";
import type { KindModule } from "../kind-module.ts";
import { namedDocument } from "../shared/expectation.ts";
import { locationsOf } from "../shared/found.ts";
import { listingCost } from "../shared/listing.ts";
import { withExtraInstructions } from "../shared/own-items.ts";
import { below, filePassages, loosePassages, stringsIn } from "../shared/passages.ts";
import type { Provenance } from "../shared/provenance.ts";
import { adoptSkill } from "./adopt.ts";
import { readSkill, SHARED_SKILLS, type Skill } from "./item.ts";
import { judgeSkill, skillFlaw } from "./prove.ts";
import { renderSkills } from "./render.ts";

export const skillKind: KindModule<Skill> = {
  readFile: (itemRoot, { path, name }) => readSkill(itemRoot, path, name),
  readOwn({ scope, config, itemRoot, confined, add }) {
    for (const [name, declared] of Object.entries(config.settings.skills ?? {})) {
      if (!declared["in-place"] || declared.enabled === false) continue;
      const folder = join(scope.root, SHARED_SKILLS, name);
      add(`skill/${name}`, (): Skill & Provenance => ({
        ...readSkill(itemRoot, confined(folder), name),
        inPlace: true,
        ignored: false,
        home: { itemRoot, path: folder },
      }));
    }
  },
  configure(skill, declared, { method, "extra-instructions": extra }) {
    const chosen = declared.method ?? method;
    const copied: Skill = chosen === "copy" || chosen === "source" ? { ...skill, method: chosen } : skill;
    return withExtraInstructions(
      declared.native ? { ...copied, native: declared.native } : copied,
      extra?.all,
      extra?.skills,
    );
  },
  checkSettings: null,

  render: renderSkills,
  needsRuntime: false,
  pack: (skill): Skill[] => [{ ...skill, method: "copy", inPlace: false }],

  locations: (harness, scope) => locationsOf(harness, "skill", scope),
  scan: (surface, scanner) => scanner.entries(surface),
  adopt: adoptSkill,

  runs: null,
  nativeRuns: null,
  audit(skill) {
    const { origin, text, body, files } = skill;
    // Escapes in YAML can spell a character that the text does not show, so the fields are always looked at too.
    const fields = loosePassages(skill, ...stringsIn(skill.fields));
    const main =
      text === undefined
        ? [...fields, ...loosePassages(skill, body)]
        : [{ file: origin, text, numbered: true }, ...fields.filter((field) => !text.includes(field.text))];
    const folder = origin.replace(/\/?[^/:]*$/, "");
    return { passages: [...main, ...filePassages(files, (path) => below(folder, path))], settings: [] };
  },

  knownBy: "name",
  expect: (found, _harness, path, files) => namedDocument(found, join(path, found.surface.marker), files),
  probes: null,
  judge: judgeSkill,
  flaw: skillFlaw,
  cost: listingCost,
};
