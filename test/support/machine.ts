// What differs between the machines that the suite runs on.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { TestRunner } from "vitest";

export const IS_WINDOWS = process.platform === "win32";
const SYSTEM = process.env.SystemRoot ?? "";

/** Git for Windows brings sh and its tools, which are elsewhere in /usr/bin and /bin. */
function systemFolders() {
  if (!IS_WINDOWS) return ["/usr/bin", "/bin"];
  const core = execFileSync("git", ["--exec-path"], { encoding: "utf8" }).trim();
  return [join(core, "../../bin"), join(core, "../../../usr/bin"), join(SYSTEM, "System32")];
}
const PATH = [dirname(process.execPath), ...systemFolders()].join(delimiter);

/** An environment built from nothing, in which git reaches only local folders. */
export const bareEnvironment = (home, temporary) => ({
  PATH,
  HOME: home,
  TMPDIR: temporary,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ALLOW_PROTOCOL: "file",
  ...(IS_WINDOWS && { USERPROFILE: home, TEMP: temporary, SystemRoot: SYSTEM }),
});

/** The mode that a snapshot gives a program. */
export const RUNNABLE = IS_WINDOWS ? "644" : "755";

/** The exit code of a process that was killed. */
export const KILLED = IS_WINDOWS ? 1 : null;

function linksWork() {
  const folder = mkdtempSync(join(tmpdir(), "tackroom-test-"));
  try {
    symlinkSync(".", join(folder, "link"), "dir");
    return existsSync(join(folder, "link"));
  } catch {
    return false;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Windows lets only some users make links, and Wine none. */
export const HAS_LINKS = !IS_WINDOWS || linksWork();

/** Skips the running test where Windows lacks what it needs. Nothing is ever skipped on another system. */
export function needs(what) {
  if (what === "links" ? !HAS_LINKS : IS_WINDOWS) TestRunner.getCurrentTest().context.skip(`needs ${what}`);
}
