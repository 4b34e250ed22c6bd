// What each check says in CI.

import type * as app from "../../index.ts";
import { idOf } from "../../model/item-id.ts";
import type { HarnessProof, ItemProof } from "../../model/proof.ts";
import { hasFailed, isFault, isOpenFault } from "../../model/proof.ts";
import { count, someOf } from "../../model/wording.ts";
import { changeRows, signed, tokensChanged } from "../change-report.ts";
import { alikeRuns, tallyOf } from "../test-report.ts";
import type { Annotation, CiReport } from "./report.ts";
import { noticeAnnotations, placeIn } from "./report.ts";

export function proveReport({ ok, error, harnesses: proofs, changes, against, notices }: app.ProveResult): CiReport {
  const ran = proofs.filter(({ tokens }) => tokens !== null);
  const isNew = (key: string, item: ItemProof): boolean =>
    changes?.some(
      (change) => change.worse && change.harness === key && idOf(change) === idOf(item) && change.scope === item.scope,
    ) ?? isOpenFault(item);
  const byCause = new Map<string, Annotation & { keys: string[] }>();
  for (const { key, items } of ran) {
    for (const item of items.filter((each) => isFault(each) || isNew(key, each) || each.warning)) {
      const level = isNew(key, item) ? "error" : isFault(item) ? "notice" : "warning";
      const why =
        level !== "notice" ? "" : item.accepted === undefined ? " It was so before." : ` Accepted: ${item.accepted}`;
      const annotation = {
        level,
        title: `${idOf(item)} ${item.result}`,
        message: (item.warning ?? item.reason) + why,
        fix: item.fix,
        file: item.file,
        line: item.line,
      } as const;
      const same = JSON.stringify(annotation);
      byCause.set(same, { ...annotation, keys: [...(byCause.get(same)?.keys ?? []), key] });
    }
  }
  const unfinished = proofs
    .filter(({ status }) => status !== "finished")
    .map((proof): Annotation => {
      const level =
        error?.code === "harness_failed" && error.message.includes(`${proof.key}: `)
          ? "error"
          : hasFailed(proof)
            ? "warning"
            : "notice";
      return {
        level,
        title: `${proof.key} ${proof.status}`,
        message: proof.reason ?? "",
        fix: proof.fix,
        ...placeIn(proof.reason?.replace(/^.*?\. /, "") ?? ""),
      };
    });
  const tally = ({ key, version, items, tokens }: HarnessProof): string[] => [
    `${key} ${version ?? ""}`,
    ...[
      items.filter(({ result }) => result === "loaded"),
      items.filter(isFault),
      items.filter(({ result }) => result === "unchecked"),
    ].map(({ length }) => String(length)),
    (tokens ?? 0).toLocaleString("en"),
    ...(changes ? [signed(tokensChanged(changes, key))] : []),
  ];
  const all = count(ran.length, "harness", "harnesses");
  const sound = against
    ? `Nothing is worse than on ${against.slice(0, 7)}, on ${all}.`
    : `Nothing is missing or doubled on ${all}${ran.some(({ items }) => items.some(isFault)) ? ", but for what is accepted" : ""}.`;
  return {
    command: "prove",
    ok,
    verdict: error?.message ?? sound,
    annotations: [
      ...[...byCause.values()].map(({ keys, title, ...rest }) => ({
        ...rest,
        title: `${title} on ${keys.join(", ")}`,
      })),
      ...unfinished,
      ...noticeAnnotations(notices),
    ],
    tables: [
      {
        heads: ["Item", "Change", "Harnesses", "Tokens"],
        rows: changeRows(changes ?? []).map(({ id, what, harnesses, tokens }) => [
          id,
          what,
          harnesses.join(", "),
          tokens,
        ]),
      },
      {
        heads: ["Harness", "Loaded", "Faults", "Unchecked", "Tokens per request", ...(changes ? ["Change"] : [])],
        rows: ran.map(tally),
      },
    ],
  };
}

export function testReport({ ok, error, tests }: app.TestResult): CiReport {
  const keys = [...new Set(tests.map(({ harness }) => harness))];
  const names = [...new Set(tests.map(({ name }) => name))];
  const resultIn = (name: string, key: string): string =>
    tests.find((run) => run.name === name && run.harness === key)?.result ?? "";
  return {
    command: "test",
    ok,
    verdict: error?.code === "tests_failed" || !error ? tallyOf(tests) : error.message,
    annotations: alikeRuns(tests).map(({ name, harnesses, result, reason, file, line }) => ({
      level: result === "failed" ? "error" : "notice",
      title: `${name} ${result} on ${harnesses.join(", ")}`,
      message: reason,
      file,
      line,
    })),
    tables: [
      { heads: ["Test", ...keys], rows: names.map((name) => [name, ...keys.map((key) => resultIn(name, key))]) },
    ],
  };
}

export function doctorReport({ ok, error, checks }: app.DoctorResult): CiReport {
  const annotations = checks
    .filter(({ status }) => status !== "ok")
    .map(({ status, topic, of, items, harnesses, message, fix, file, line }): Annotation => {
      const subject = [someOf(items), harnesses.join(", ")].filter(Boolean).join(" on ") || topic;
      return {
        level: status === "gap" ? "error" : "notice",
        title: of === "machine" ? `${subject} (this machine)` : subject,
        message,
        fix,
        file,
        line,
      };
    });
  return { command: "doctor", ok, verdict: error?.message ?? "No gaps.", annotations };
}

export function statusReport({ ok, error, drift, changes, conflicts, notices }: app.StatusResult): CiReport {
  const fix = "run `tackroom apply`, and commit the result.";
  const places = drift.length > 0 ? drift : changes.map(({ path }) => ({ path, state: "stale", items: [] }));
  const annotations = [
    ...places.map(
      ({ path, state, items }): Annotation => ({
        level: "error",
        title: someOf(items) || path,
        message: `${path} is ${state}.`,
        fix,
        file: path,
      }),
    ),
    ...conflicts.map(
      ({ path, line, message }): Annotation => ({ level: "error", title: "conflict", message, file: path, line }),
    ),
    ...noticeAnnotations(notices),
  ];
  return { command: "status", ok, verdict: error?.message ?? "Up to date.", annotations };
}
