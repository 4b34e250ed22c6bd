import { createRequire } from "node:module";

export const tackroom = createRequire(import.meta.url)("../../dist/index.cjs");

/** The options that point a call at a sandbox. */
export const inBox = ({ project, env }, options = {}) => ({ cwd: project, env, ...options });
