// All that wild takes from src/: how to start a harness. Node 20 cannot import this, so workspace.mjs bundles it.
export { launchArguments } from "../../src/harness/load.ts";
export { runHeadless } from "../../src/prove/index.ts";
