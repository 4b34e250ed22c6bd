// Runs the tests of hooks and permissions on each Node line in .tools/ that `engines` admits.
import { spawnSync } from "node:child_process";
import { delimiter, dirname } from "node:path";
import { fileURLToPath } from "node:url";

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

function vitest(node, ...words) {
  console.log(`\n${spawnSync(node, ["--version"], { encoding: "utf8" }).stdout.trim()}: ${words.join(" ")}`);
  const env = { ...process.env, PATH: [dirname(node), process.env.PATH].join(delimiter) };
  const { status } = spawnSync(node, [path("node_modules/vitest/vitest.mjs"), "run", ...words], {
    env,
    stdio: "inherit",
  });
  if (status !== 0) process.exit(status ?? 1);
}

vitest(process.execPath, "--project", "tools");
for (const line of ["20", "26"])
  vitest(path(`.tools/node-${line}/bin/node`), "--project", "main", "test/hooks", "test/permissions");
