import { spawn } from "node:child_process";
import { type Env, findProgram } from "./programs.ts";

const TITLE = "TACKROOM_TITLE";
const BODY = "TACKROOM_BODY";
const BALLOON = `Add-Type -AssemblyName System.Windows.Forms,System.Drawing; $n = New-Object Windows.Forms.NotifyIcon;
$n.Icon = [Drawing.SystemIcons]::Information; $n.Visible = $true;
$n.ShowBalloonTip(5000, $env:${TITLE}, $env:${BODY}, 'Info'); Start-Sleep 6; $n.Dispose()`;

/** A desktop notification, where the machine can show one. The text is never part of a script. */
export function notify(env: Env, title: string, body: string): void {
  const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
  const notifiers = {
    osascript: [...script.flatMap((line) => ["-e", line]), "--", title, body],
    "notify-send": ["--", title, body.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`)],
    "powershell.exe": ["-NoProfile", "-Command", BALLOON],
  };
  for (const [name, args] of Object.entries(notifiers)) {
    const program = findProgram(name, env);
    if (program === undefined) continue;
    const variables = {
      ...env,
      [TITLE]: title,
      [BODY]: body,
      WSLENV: [env.WSLENV, TITLE, BODY].filter(Boolean).join(":"),
    };
    spawn(program, args, { env: variables, stdio: "ignore", windowsHide: true })
      .on("error", () => {})
      .unref();
    return;
  }
}
