import type { Scope } from "../config/scope.ts";
import { giveConsent, readingOf } from "../engine/consent.ts";
import { claimsOf } from "../engine/history.ts";
import { makePlan, type Plan } from "../engine/plan.ts";
import { loadSetup, type Setup, type SetupOptions } from "../engine/setup.ts";
import { errorCode, throwIfCancelled } from "../model/errors.ts";
import type { Context } from "./context.ts";
import { PROVIDERS } from "./providers.ts";

/** How sources are reached during one call. */
export type SourceAccess = Pick<SetupOptions, "mayRead" | "progress">;

/** Runs work that reads sources. Where it meets a folder outside the project, consent is asked and it runs again. */
export async function withSources<T>(
  context: Context,
  scope: Scope,
  work: (access: SourceAccess) => T | Promise<T>,
): Promise<T> {
  for (;;) {
    throwIfCancelled(context.signal);
    let refused: string | undefined;
    const mayRead = (folder: string): boolean => {
      if (!context.folders.has(folder)) refused = folder;
      return context.folders.has(folder);
    };
    try {
      return await work({ mayRead, progress: (message) => context.progress({ message }) });
    } catch (error) {
      if (errorCode(error) !== "consent_required" || refused === undefined || !context.canConsent) throw error;
      const heading = "This project reads items from a folder outside it:";
      await context.consent({ topic: "folder", heading, details: [refused] });
      context.folders.add(refused);
      rememberFolders(context, scope);
    }
  }
}

/** For a source that the user has just named: naming a folder is consent to read it. */
export function asNamed(context: Context, access: SourceAccess): SourceAccess {
  return { ...access, mayRead: (folder) => context.folders.add(folder).has(folder) };
}

/** Keeps this call's consent to read folders for later calls. */
export function rememberFolders({ dryRun, folders }: Context, scope: Scope): void {
  if (!dryRun) giveConsent(scope, [...folders].map(readingOf));
}

export function currentSetup(
  context: Context,
  scope: Scope,
  options: Pick<SetupOptions, "edits" | "frozen" | "refreshes" | "pins"> = {},
): Promise<Setup> {
  return withSources(context, scope, (access) => loadSetup(scope, { ...options, ...access, providers: PROVIDERS }));
}

export async function currentPlan(context: Context, scope: Scope): Promise<Plan> {
  return makePlan(await currentSetup(context, scope), { claims: claimsOf(scope) });
}
