// The library: each command's operation under the command's name. docs/library.md describes them.

import type { ApplyOptions, ApplyResult } from "./app/apply.ts";
import { operation } from "./app/operation.ts";
import { areApplyOptions, carryOut } from "./app/released.ts";
import type { PlanView } from "./model/plan-view.ts";

export type { Added, AddOptions, AddResult, Offered } from "./app/add.ts";
export type { Adoptable, Adopted, AdoptOptions, AdoptResult } from "./app/adopt.ts";
export type { ApplyOptions, ApplyResult } from "./app/apply.ts";
export type { AuditOptions, AuditResult } from "./app/audit.ts";
export type { CostResult } from "./app/cost.ts";
export type { DoctorResult } from "./app/doctor.ts";
export type { HarnessesOptions, HarnessInfo } from "./app/harnesses.ts";
export { harnesses } from "./app/harnesses.ts";
export type { HookTestOptions, HookTestResult } from "./app/hook-test.ts";
export type { InitOptions, InitResult } from "./app/init.ts";
export type { ListResult } from "./app/list.ts";
export type { PackOptions, PackResult } from "./app/pack.ts";
export type { ProveOptions, ProveResult } from "./app/prove.ts";
export type { ItemInfo, LoadOptions, PlanViewOptions as PlanOptions, SetupView as Setup } from "./app/released.ts";
export { load, plan } from "./app/released.ts";
export type { RemoveOptions, RemoveResult } from "./app/remove.ts";
export type { StatusResult } from "./app/status.ts";
export type { DisableResult, EnableResult, ToggleOptions } from "./app/toggle.ts";
export type { UndoResult } from "./app/undo.ts";
export type { UninstallOptions, UninstallResult } from "./app/uninstall.ts";
export type { UpdateOptions, UpdateResult } from "./app/update.ts";
export type { WatchOptions } from "./app/watch.ts";
export type { ErrorCode } from "./model/error-codes.ts";
export { TackroomError } from "./model/errors.ts";
export type { Kind } from "./model/kinds.ts";
export type { Notice } from "./model/notice.ts";
export type { CallOptions, ChangeOptions, CheckOptions, ConsentRequest, Progress, Question } from "./model/options.ts";
export type { FileDiff, PlanView as Plan, SetupChanged } from "./model/plan-view.ts";
export type { Result } from "./model/result.ts";
export type { Capabilities, Capability, HookEvent, NameRule, ScopeKind, Transport } from "./model/vocabulary.ts";

export const init = operation(async () => (await import("./app/init.ts")).init);
export const status = operation(async () => (await import("./app/status.ts")).status);
export const list = operation(async () => (await import("./app/list.ts")).list);
export const uninstall = operation(async () => (await import("./app/uninstall.ts")).uninstall);
export const watch = operation(async () => (await import("./app/watch.ts")).watch);
export const hook = { test: operation(async () => (await import("./app/hook-test.ts")).hookTest) };

export const add = operation(async () => (await import("./app/add.ts")).add);
export const remove = operation(async () => (await import("./app/remove.ts")).remove);
export const update = operation(async () => (await import("./app/update.ts")).update);
export const enable = operation(async () => (await import("./app/toggle.ts")).enable);
export const disable = operation(async () => (await import("./app/toggle.ts")).disable);
export const adopt = operation(async () => (await import("./app/adopt.ts")).adopt);
export const undo = operation(async () => (await import("./app/undo.ts")).undo);
export const audit = operation(async () => (await import("./app/audit.ts")).audit);
export const pack = operation(async () => (await import("./app/pack.ts")).pack);

export const prove = operation(async () => (await import("./app/prove.ts")).prove);
export const doctor = operation(async () => (await import("./app/doctor.ts")).doctor);
export const cost = operation(async () => (await import("./app/cost.ts")).cost);

const applyNow = operation(async () => (await import("./app/apply.ts")).apply);

/** Makes exactly the changes of a value that `plan()` returned, or none. */
export function apply(plan: PlanView): Promise<PlanView>;
/** Does what `tackroom apply` does. */
export function apply(options: ApplyOptions): Promise<ApplyResult>;
export function apply(given: PlanView | ApplyOptions): Promise<PlanView> {
  return areApplyOptions(given) ? applyNow(given) : carryOut(given);
}
