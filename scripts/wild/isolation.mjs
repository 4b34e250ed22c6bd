// Keeps the whole run in a network namespace of its own.
import { spawnSync } from "node:child_process";
import { existsSync, readlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { fileURLToPath } from "node:url";

const OUTER = "WILD_OUTER_NETWORK";
const LINK = "/proc/self/ns/net";

/** Returns only in a process that has loopback alone. Any other starts one that does, and exits with its code. */
export function isolate() {
  const own = existsSync(LINK) ? readlinkSync(LINK) : "none";
  if (process.env[OUTER] === undefined) {
    const wrapper = fileURLToPath(new URL("../loopback-only.mjs", import.meta.url));
    // Node 20 warns of path.matchesGlob.
    const again = [process.execPath, "--disable-warning=ExperimentalWarning", ...process.argv.slice(1)];
    const env = { ...process.env, [OUTER]: own };
    process.exit(spawnSync(process.execPath, [wrapper, ...again], { stdio: "inherit", env }).status ?? 1);
  }
  const addresses = Object.values(networkInterfaces()).flat();
  // The machine's own loopback is not enough, as a proxy may listen there.
  if (process.env[OUTER] === own || addresses.some(({ internal }) => !internal))
    throw new Error("it runs only with loopback as its network, which needs Linux, unshare and ip.");
}
