/** The files that a patch in the `apply_patch` format changes. */
export function patchedFiles(patch: string): { file: string; isNew: boolean }[] {
  const headers = patch.matchAll(/^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm);
  return [...headers].map(([, action, file = ""]) => ({ file: file.trim(), isNew: action === "Add File" }));
}
