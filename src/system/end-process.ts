import { join } from "node:path";

/** Ends a process with all that it started. Except on Windows, it must lead a process group. */
export function endWithChildren(pid: number): void {
  const isWindows = process.platform === "win32";
  if (isWindows) {
    // By its full path, since Windows would first look for a taskkill.exe in the project.
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
    const options = { stdio: "ignore", windowsHide: true } as const;
    if (spawnSync(taskkill, ["/pid", String(pid), "/t", "/f"], options).status === 0) return;
  }
  try {
    process.kill(isWindows ? pid : -pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
