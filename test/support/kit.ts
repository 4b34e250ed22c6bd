// A plugin whose parts point at each other in every way.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { prose, skill } from "./files.ts";

export const GUARD = '#!/bin/sh\necho "REFUSED $(grep -o "mcp__[a-z_]*" | head -1)" >&2\nexit 2\n';

export const KIT = {
  ".claude-plugin/plugin.json": { name: "kit" },
  "references/list.md": "THE-LIST, and [more](more.md).\n",
  "references/more.md": "THE-REST, and [back](../skills/base/SKILL.md).\n",
  "skills/base/SKILL.md": skill("base", "THE-BASE"),
  "skills/base/run.sh": "#!/bin/sh\n",
  "skills/top/SKILL.md": skill("top", "Read [base](../base/SKILL.md) and [the list](../../references/list.md)."),
  "agents/reviewer.md": prose("Read [base](../skills/base/SKILL.md)."),
  "commands/ship.md": prose("Read [the reviewer](../agents/reviewer.md), and [the list](../references/list.md)."),
};

/** The text of each file that a file's relative links lead to, or the dead link. */
export function linkedFrom(folder, place) {
  const path = join(folder, place);
  return [...readFileSync(path, "utf8").matchAll(/\]\(([^)#]+)/g)].map(([, link]) => {
    const target = resolve(dirname(path), decodeURIComponent(link));
    return existsSync(target) ? readFileSync(target, "utf8") : `dead: ${link}`;
  });
}
