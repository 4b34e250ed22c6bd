export { runHeadless } from "./run/run-headless.ts";
export { startStandin } from "./run/standin.ts";
