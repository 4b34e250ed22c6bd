import type { HarnessInfo } from "../../app/harnesses.ts";
import * as app from "../../app/harnesses.ts";
import { KINDS } from "../../model/kinds.ts";
import { resultOf } from "../../model/result.ts";
import type { Capability, ScopeKind } from "../../model/vocabulary.ts";
import type { Invocation, Outcome } from "../command.ts";
import { table, wrap } from "../layout.ts";
import { paragraphs } from "../plan-report.ts";
import { bold, dim, green, yellow } from "../terminal.ts";

const VERBS = ["observe", "adopt", "install", "toggle", "remove", "refresh"] as const;

export async function harnesses({ args: [key], call }: Invocation): Promise<Outcome> {
  const views = await app.harnesses({ key });
  return {
    result: resultOf({ harnesses: views }),
    lines: () => (key === undefined ? overview(views, call.global ? "global" : "project") : views.flatMap(detail)),
  };
}

function overview(views: readonly HarnessInfo[], scope: ScopeKind): string[] {
  const kinds = KINDS.filter((kind) => kind !== "instructions" && kind !== "plugin");
  const mark = ({ install, installsAs }: Capability): string =>
    !install ? dim("·") : installsAs ? yellow("~") : green("✓");
  const rows = views.map(({ key, installed, capabilities, evidence }) => [
    installed ? bold(`${key} *`) : key,
    ...kinds.map((kind) => mark(capabilities[kind][scope])),
    dim(evidence.replace(", not observed", " only")),
  ]);
  return paragraphs(table([["", ...kinds, "evidence"], ...rows], 1), [
    `${green("✓")} native  ${yellow("~")} installs as another kind  ${dim("·")} unsupported  * found on PATH`,
    "`tackroom harnesses KEY` shows the locations and limits.",
  ]);
}

function detail({ key, name, evidence, installed, origin, docs, capabilities }: HarnessInfo): string[] {
  const head = `${bold(name)} (${key}): ${evidence}; ${installed ? "found" : "not found"} on PATH${origin === "user" ? "; your own manifest" : ""}`;
  const kinds = KINDS.flatMap((kind) => {
    const { project, global } = capabilities[kind];
    const { nameRule, transports, enforcement, events } = project.install ? project : global;
    const scopeLine = (scope: string, can: Capability): string[] => {
      const place = [can.installsAs && `as ${can.installsAs}`, can.locations.join(", ")].filter(Boolean).join(" in ");
      return wrap(
        can.install ? `${place} ${dim(`(${VERBS.filter((verb) => can[verb]).join(", ")})`)}` : dim("unsupported"),
        `  ${scope.padEnd(9)}`,
      );
    };
    const names = [
      nameRule.rule !== "any" && nameRule.rule,
      nameRule.max && `at most ${nameRule.max} characters`,
    ].filter(Boolean);
    return [
      bold(kind),
      ...scopeLine("project", project),
      ...scopeLine("global", global),
      ...(names.length > 0 ? [`  names    ${names.join(", ")}`] : []),
      ...(transports?.length ? [`  speaks   ${transports.join(", ")}`] : []),
      ...(enforcement ? wrap(events?.join(", ") ?? "", `  ${enforcement.padEnd(9)}`) : []),
    ];
  });
  return paragraphs([...wrap(head), ...(docs ? [dim(docs)] : [])], kinds);
}
