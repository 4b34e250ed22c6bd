// Chooses the files that the stand-in reads, so that scoped rules and nested instructions are loaded.
import { readFileSync } from "node:fs";
import { join, matchesGlob } from "node:path";

/** The globs that bring an item in; none for one that is always there. */
export function globsOf({ kind, dir, copies }) {
  if (kind === "instructions") return dir ? [`${dir}/**`] : [];
  if (kind !== "rule") return [];
  const given = copies.flatMap(({ fields }) => [fields.paths, fields.globs, fields.applyTo].flat());
  // A comma parts globs, unless it is within braces.
  const globs = given.flatMap((each) => (typeof each === "string" ? each.split(/,(?![^{]*\})/) : []));
  return [...new Set(globs.map((glob) => glob.trim()).filter(Boolean))].map((glob) => join(dir, glob));
}

/** One small text file for each item that needs one. It must outlast adoption, so none is agent config. */
export function chooseSamples({ root, files, items }) {
  const own = new Set(items.flatMap(({ copies }) => copies.map(({ real }) => real)));
  const candidates = files
    .filter(({ path, real, size }) => path === real && size > 0 && !own.has(real))
    .filter(({ path }) => !/(^|\/)\.(?!github\/workflows\/)/.test(path))
    .sort((a, b) => a.size - b.size)
    .map(({ path }) => path);
  const isText = (path) => !readFileSync(join(root, path)).includes(0) && !path.endsWith(".svg");
  const samples = [];
  for (const globs of items.map(globsOf).filter((each) => each.length > 0)) {
    const fits = (path) => globs.some((glob) => matchesGlob(path, glob)) && isText(path);
    const sample = samples.some(fits) ? undefined : candidates.find(fits);
    if (sample) samples.push(sample);
  }
  return samples;
}
