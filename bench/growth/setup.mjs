import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFiles } from "../measure.mjs";
import { config, OWN_FILES, projectOf } from "./project.mjs";

const hook = (name) => `[hooks.${name}]\nevent = "SessionStart"\ncommand = "echo ${name}"\n`;

/** In this order, as each starts from what the last has left. */
const BEFORE_AN_EDIT = [
  ...["apply", "undo", "apply", "status", "list", "cost", "doctor", "audit", "pack --out plugins --dry-run"],
  ...["prove --harness claude", "test --harness claude", "hook test probe", "run claude --foreground -- --version"],
  ...["mcp add extra -- node", "disable mcp/extra", "enable mcp/extra", "remove mcp/extra"],
  ...["status-hooks install", "status-hooks list", "status-hooks remove", "capsule init capsules"],
  ...["capsule new one --registry capsules", "capsule agent helper one --registry capsules"],
  ...["capsule remove-agent helper", "memory enable", "memory disable", "harnesses", "completion bash"],
];
const AFTER_AN_EDIT = [
  ...["apply", "uninstall", "undo", "eject"],
  ...["init --harness claude,codex,gemini", "adopt --all", "undo"],
];

/** The same files with every item changed. */
const edited = (files) =>
  files.map(([path, text]) => [
    path,
    path.endsWith(".md") ? `${text}\nOne more line.\n` : text.replace(/command = "|Bash\(/g, "$&new-"),
  ]);

/** Starts the server, and makes the calls of the page's overview. */
async function overview(shown) {
  const { origin, hash } = new URL((await shown(/^http\S+\n/))[0]);
  const request = { method: "POST", headers: { Authorization: hash.replace("#token=", "Bearer ") } };
  for (const name of ["setup", "list", "status"]) {
    const answer = await (await fetch(`${origin}/api/${name}`, { ...request, body: '{"options":{}}' })).text();
    if (!/^\{"result"/m.test(answer)) throw new Error(`The page's call of ${name} failed: ${answer}`);
  }
}

export async function onSetup(files) {
  const { cwd, measure, measureUse } = projectOf([...OWN_FILES, ...files]);
  const addHook = (name) => appendFileSync(join(cwd, "tackroom.toml"), hook(name));
  addHook("probe");
  const times = BEFORE_AN_EDIT.map(measure);
  const oneSave = async (shown) => {
    await shown(/Watching/);
    addHook("saved");
    await shown(/Changed \d+ file/);
  };
  times.push(await measureUse("ui --no-open", overview), await measureUse("apply --watch", oneSave));
  writeFiles(cwd, edited(files.map(([path]) => [path, readFileSync(join(cwd, path), "utf8")])));
  return [...times, ...AFTER_AN_EDIT.map(measure)];
}

/** Another project follows this one through git. */
export function asSource(files) {
  const upstream = projectOf(files);
  upstream.commit();
  const { measure } = projectOf([...OWN_FILES, config("")]);
  const added = measure(`add ${pathToFileURL(upstream.cwd)} --follow --name team`);
  writeFiles(upstream.cwd, edited(files));
  upstream.commit();
  return [added, ...["update", "remove source/team"].map(measure)];
}
