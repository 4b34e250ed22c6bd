// Writes what `--out` keeps of one repository.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function keeperFor(folder) {
  const write = (path, text) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  };
  return {
    write,
    recordings(phase, recordings) {
      for (const [key, { requests, proof }] of Object.entries(recordings)) {
        write(`${phase}/${key}/prove.json`, JSON.stringify(proof ?? null, null, 2));
        for (const [index, raw] of requests.entries())
          write(`${phase}/${key}/request-${String(index + 1).padStart(2, "0")}.json`, raw);
      }
    },
    async repository(origin, { git }) {
      write("adoption.diff", await git(origin, "show", "--format=", "HEAD"));
    },
  };
}
