import { mkdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Harness } from "../harness/schema.ts";
import { TackroomError } from "../model/errors.ts";
import { liveDisk } from "../system/disk.ts";
import { lacksLinks, makeLink } from "../system/links.ts";
import type { Machine } from "../system/machine.ts";
import { expandHome, isInside } from "../system/paths.ts";
import { accountFolder, type Profile } from "./profiles.ts";

/** For manifests that list no credentials of their own. */
const CREDENTIAL = /credential|creds|secret|token|password|(^|[._-])(o?auth|keys?|env)([._-]|$)/i;

export interface Sharing {
  readonly linked: string[];
  /** What the manifest offers to share, and is or holds a credential. */
  readonly withheld: string[];
}

/** The folder of the account that a plain start uses. */
export function mainFolder({ account }: Harness, machine: Machine): string | undefined {
  const folder = account && (machine.env[account.config_dir_env] || account.default_dir);
  return folder ? resolve(machine.home, expandHome(folder, machine.home)) : undefined;
}

function share(link: string, source: string, isFolder: boolean): void {
  try {
    makeLink(link, source, isFolder ? "junction" : "file");
  } catch (error) {
    if (!lacksLinks(error)) throw error;
    const advice = "On Windows, switch Developer Mode on; or make the profile with --no-share.";
    throw new TackroomError("link_failed", `${link}: cannot be made a link to the main account's. ${advice}`);
  }
}

/** Links what the profile shares from the main account. It runs at each launch, and never replaces anything. */
export function shareInto(profile: Profile, machine: Machine): Sharing {
  const sharing: Sharing = { linked: [], withheld: [] };
  const { share: tooling = [], share_state: history = [], credentials = [] } = profile.harness.account ?? {};
  const [from, to] = [mainFolder(profile.harness, machine), accountFolder(profile, machine)];
  if (to === undefined) return sharing;
  mkdirSync(to, { recursive: true, mode: 0o700 });
  if (from === undefined) return sharing;
  const secrets = credentials.map((name) => liveDisk.realPath(join(from, name)));
  const exposes = (path: string): boolean => {
    const real = liveDisk.realPath(path);
    return (
      [path, real].some((each) => CREDENTIAL.test(basename(each))) ||
      isInside(real, liveDisk.realPath(from)) ||
      secrets.some((secret) => isInside(real, secret) || isInside(secret, real))
    );
  };
  for (const name of (profile.share ?? []).flatMap((what) => (what === "tooling" ? tooling : history))) {
    const [source, link] = [join(from, name), join(to, name)];
    const stats = statSync(source, { throwIfNoEntry: false });
    if (!stats) continue;
    if (!isInside(from, source) || exposes(source)) sharing.withheld.push(name);
    else if (!liveDisk.kind(link)) {
      mkdirSync(dirname(link), { recursive: true, mode: 0o700 });
      share(link, source, stats.isDirectory());
      sharing.linked.push(name);
    }
  }
  return sharing;
}
