import { hash } from "node:crypto";
import { dirname } from "node:path";
import { pathOf } from "../../config/scope.ts";
import { isObject, type Json, valueAt } from "../../formats/editor.ts";
import { lenient } from "../../harness/editors.ts";
import type { Harness, TrustRecord } from "../../harness/schema.ts";
import { findSetting, settingsSyntax } from "../../harness/settings.ts";
import { resolvePath } from "../../harness/surfaces.ts";
import { handlersIn } from "../../kinds/hook/read.ts";
import type { Expectation } from "../../kinds/shared/expectation.ts";
import { bytesAt } from "../../kinds/shared/native-document.ts";
import { idOf } from "../../model/item-id.ts";
import type { TrustGap } from "../../model/proof.ts";
import { isInside } from "../../system/paths.ts";
import { configFilesOf, readConfig } from "../config-files.ts";
import { type CheckInput, expectationsFor, mainScope } from "../input.ts";

/** What a record is looked up by: a name, and for one that pins content, its digest. */
interface Claim {
  readonly name: string;
  readonly digest?: string;
}

export function trustGaps(input: CheckInput, harness: Harness): TrustGap[] {
  const expectations = expectationsFor(input, harness).filter((each) => !each.unsupported && !each.incidental);
  const isRecorded = recordFinder(input, harness);
  const topics = new Set(harness.trust_records?.map(({ topic }) => topic));
  return [...topics].flatMap((topic): TrustGap[] => {
    const records = (harness.trust_records ?? []).filter((record) => record.topic === topic);
    const gates = topic === "project" ? records.flatMap((record) => record.gates ?? []) : [topic];
    const digest = records.find((record) => record.digest)?.digest;
    const untrusted = expectations
      .filter(({ scope, storedAs }) => gates.includes(storedAs) && (scope === "project" || digest === "handler"))
      .filter(({ kind, copies }) => kind !== "mcp" || copies.some(({ path }) => isInside(mainScope(input).root, path)))
      .filter((expected) =>
        claimsOf(input, expected, digest).some((claim) => !records.some((record) => isRecorded(record, claim))),
      );
    const step = harness.trust?.[topic] ?? `approve it in ${harness.name}`;
    return untrusted.length > 0 ? [{ topic, items: untrusted.map(idOf), step }] : [];
  });
}

function recordFinder(input: CheckInput, harness: Harness): (record: TrustRecord, claim: Claim) => boolean {
  const documents = new Map<string, Json | undefined>();
  const read = (place: string): Json | undefined => {
    const path = pathOf(mainScope(input), resolvePath(harness, place, input.machine));
    if (!documents.has(path)) documents.set(path, readConfig(input.files, path, settingsSyntax(path))?.value);
    return documents.get(path);
  };
  const root = mainScope(input).root;
  const upwards = [root];
  for (let folder = root; dirname(folder) !== folder; folder = dirname(folder)) upwards.push(dirname(folder));

  return (record, { name, digest }) => {
    if (record.env !== undefined) return input.machine.env[record.env] === record.equals;
    const projects = record.ancestors ? upwards : [root, input.folders[0] ?? root];
    const query = { ...record, equals: digest ?? record.equals };
    // Such a query would match an absent setting, which records no trust.
    if (query.equals === undefined && query.contains === undefined) return false;
    return projects.some((project) => findSetting(query, { name, project }, read) !== undefined);
  };
}

function claimsOf(input: CheckInput, expected: Expectation, digest: TrustRecord["digest"]): Claim[] {
  if (digest === undefined) return [{ name: expected.alias }];
  if (digest === "handler") return handlerClaims(input, expected);
  return expected.copies.flatMap(({ path }) => {
    const bytes = bytesAt(path);
    return bytes ? [{ name: expected.alias, digest: hash("sha256", bytes) }] : [];
  });
}

const DEFAULT_SECONDS = 600;

/** A handler is named by its file, event and position, and pinned by a digest of its settings, with keys in order. */
function handlerClaims(input: CheckInput, { harness, scope, copies, item, alias }: Expectation): Claim[] {
  const scopePlan = scope === "global" ? input.global : input.project;
  return copies.flatMap(({ path, found }) => {
    const file = scopePlan && configFilesOf(harness, scopePlan.scope).find((each) => each.path === path);
    const events = valueAt(
      file && readConfig(input.files, path, lenient(file.syntax))?.value,
      harness.hooks?.key ?? [],
    );
    return handlersIn(events).flatMap(({ written: event, group, groupIndex, index, handler }): Claim[] => {
      const { command = "", timeout = DEFAULT_SECONDS, async = false, type } = isObject(handler) ? handler : {};
      const isThis = item
        ? String(command).endsWith(` ${event} ${alias}`)
        : found?.at?.at(-1) === event && valueAt(found.hook?.handler, ["command"]) === command;
      const snake = event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
      const pinned = {
        event_name: snake,
        hooks: [{ async, command, timeout, type }],
        matcher: valueAt(group, ["matcher"]),
      };
      const name = `${path}:${snake}:${groupIndex}:${index}`;
      return isThis ? [{ name, digest: `sha256:${hash("sha256", JSON.stringify(pinned))}` }] : [];
    });
  });
}
