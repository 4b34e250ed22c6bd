import { join } from "node:path";

/** The options of a run that meets one of the failures in trouble.cjs. */
export const trouble = (name) => ({ preload: join(import.meta.dirname, "trouble.cjs"), env: { TROUBLE: name } });
