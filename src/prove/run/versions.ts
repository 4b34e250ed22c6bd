import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { valueAt } from "../../formats/editor.ts";
import { escapeRegExp } from "../../formats/values.ts";
import type { Harness } from "../../harness/schema.ts";
import { parseObject } from "../../hooks/protocol.ts";
import { bytesAt } from "../../kinds/shared/native-document.ts";
import type { ModelRequest } from "../../model/stand-in.ts";
import { digest } from "../../system/hash.ts";
import type { Machine } from "../../system/machine.ts";
import { cacheFolder } from "../input.ts";
import { plainEnvironment } from "./environment.ts";
import { launch } from "./launch.ts";
import { fillDeep } from "./placeholders.ts";
import { baseEnvironment } from "./run-headless.ts";

const VERSION = /\d+\.\d+\.\d+(?:-[\w.]*\w)?/;
/** A version manager's shim stays the same file when the program behind it changes. */
const REMEMBERED_MS = 60 * 60 * 1000;

export function versionIn({ headless }: Harness, request: ModelRequest | undefined): string | undefined {
  if (!headless?.user_agent) return undefined;
  const product = new RegExp(`(?:^|\\s)${escapeRegExp(headless.user_agent)}[\\w-]*/(${VERSION.source})`);
  return product.exec(request?.userAgent ?? "")?.[1];
}

/** The version of the npm package that has this file as its command. */
function packageVersion(file: string, command: string): string | undefined {
  const folder = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0];
  const manifest =
    folder === undefined ? undefined : parseObject(bytesAt(join(folder, "package.json"))?.toString() ?? "");
  return valueAt(manifest, ["bin", command]) ? VERSION.exec(String(manifest?.version))?.[0] : undefined;
}

/** What its package or `--version` says, asked in an empty home. Some harnesses take seconds to answer, so the answer is remembered. */
export async function askVersion(
  harness: Harness,
  program: string,
  machine: Machine,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const packaged = packageVersion(realpathSync(program), basename(program));
  if (packaged !== undefined) return packaged;
  const { size, mtimeMs } = statSync(program);
  const cache = cacheFolder(machine);
  const memo = join(cache, "versions", digest(`${realpathSync(program)} ${size} ${mtimeMs}`));
  const known = parseObject(bytesAt(memo)?.toString() ?? "");
  if (typeof known?.version === "string" && Date.now() - Number(known.asked) < REMEMBERED_MS) return known.version;

  const run = realpathSync(mkdtempSync(join(tmpdir(), "tackroom-")));
  try {
    const values = { cwd: run, project: run, home: run, run, cache };
    // The recipe's variables switch updates off, and say where to unpack.
    const offline = Object.entries(harness.headless?.env ?? {}).filter(([, text]) => !text.includes("{url}"));
    const own = fillDeep(Object.fromEntries(offline), values);
    const env = { ...baseEnvironment(machine.env, run, run, run), ...plainEnvironment(machine), ...own };
    const mark = { folders: [run], variable: `TMPDIR=${run}` };
    const exit = await launch({
      program,
      args: ["--version"],
      cwd: run,
      env,
      stdin: "",
      timeoutMs: 20_000,
      mark,
      signal,
    });
    const version = exit.outcome === "finished" ? VERSION.exec(exit.stdout)?.[0] : undefined;
    if (version !== undefined) {
      mkdirSync(dirname(memo), { recursive: true });
      writeFileSync(memo, JSON.stringify({ version, asked: Date.now() }));
    }
    return version;
  } finally {
    rmSync(run, { recursive: true, force: true, maxRetries: 3 });
  }
}
