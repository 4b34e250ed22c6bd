// Installs the other programs that the tests need into .tools/, from conda-forge.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const TOOLS = {
  "node-18": "nodejs=18.20.5",
  // The oldest line that `engines` admits, and the newest.
  "node-20": "nodejs=20.19.3",
  "node-26": "nodejs=26.10.0",
  powershell: "powershell=7.6.6",
  actionlint: "actionlint=1.7.12",
  shellcheck: "shellcheck=0.11.0",
};

for (const [name, spec] of Object.entries(TOOLS)) {
  const folder = fileURLToPath(new URL(`../.tools/${name}`, import.meta.url));
  if (existsSync(`${folder}/bin`)) continue;
  console.log(`Installing ${spec} into .tools/${name}`);
  try {
    execFileSync("micromamba", ["create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", spec], {
      stdio: "inherit",
    });
  } catch (error) {
    console.error(error.code === "ENOENT" ? "This needs micromamba on the PATH." : `Cannot install ${spec}.`);
    process.exit(1);
  }
}
