// OpenCode calls every export as a plugin, so this must stay the only one.
export { default } from "../hooks/carriers/opencode.ts";
