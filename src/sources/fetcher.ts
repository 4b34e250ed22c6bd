// Sources are read synchronously and on demand, but git must not block the process. So work that reads sources is run,
// what it lacked is fetched, and it is run again. Each round reaches one level further: a marketplace, then its plugins.

import { errorCode, TackroomError, throwIfCancelled } from "../model/errors.ts";

/** One look at a remote. */
export interface Fetch<T> {
  /** Fetches with one key have one result. */
  readonly key: string;
  /** The source that needs it. Its later needs rest on this result, so a round takes only its first. */
  readonly source: string;
  readonly host: string;
  /** Reported as it starts. */
  readonly message?: string;
  /** The error to give where it is not tried. */
  skipped(cause: string): Error;
  run(signal: AbortSignal | undefined): Promise<T>;
}

export interface Fetcher {
  /** What the fetch returned or threw. Until it has run, the source counts as unreadable. */
  result<T>(fetch: Fetch<T>): T;
}

interface FetchOptions {
  readonly signal?: AbortSignal | undefined;
  readonly progress?: ((message: string) => void) | undefined;
}

type Outcome<T> = { readonly value: T } | { readonly error: unknown };

/** A marketplace can name hundreds of repositories on one host, and each would wait out the timeout. */
const MAX_TIMEOUTS_IN_A_ROW = 2;

/** Runs `work` until it lacks no fetch, and gives that last run's outcome. So `work` must change nothing. */
export async function withFetches<T>(
  { signal, progress }: FetchOptions,
  work: (fetcher: Fetcher) => T | Promise<T>,
): Promise<T> {
  const outcomes = new Map<string, Outcome<unknown>>();
  const timeouts = new Map<string, number>();
  const missing = new Map<string, Fetch<unknown>>();
  const fetcher: Fetcher = {
    result<R>(fetch: Fetch<R>): R {
      const known = outcomes.get(fetch.key);
      if (known) return unwrap(known) as R;
      if (!missing.has(fetch.source)) missing.set(fetch.source, fetch);
      throw new TackroomError("source_unreadable", `source "${fetch.source}" has not been fetched.`);
    },
  };
  const perform = async ({ host, message, skipped, run }: Fetch<unknown>): Promise<Outcome<unknown>> => {
    const count = timeouts.get(host) ?? 0;
    if (count >= MAX_TIMEOUTS_IN_A_ROW)
      return { error: skipped("is not tried, as git timed out on its host twice in a row.") };
    if (message !== undefined) progress?.(message);
    const outcome = await outcomeOf(() => run(signal));
    timeouts.set(host, "error" in outcome && errorCode(outcome.error) === "git_timeout" ? count + 1 : 0);
    return outcome;
  };
  for (;;) {
    const outcome = await outcomeOf(() => work(fetcher));
    if (missing.size === 0) return unwrap(outcome);
    for (const fetch of missing.values()) {
      if (!outcomes.has(fetch.key)) outcomes.set(fetch.key, await perform(fetch));
      throwIfCancelled(signal);
    }
    missing.clear();
  }
}

async function outcomeOf<T>(work: () => T | Promise<T>): Promise<Outcome<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { error };
  }
}

function unwrap<T>(outcome: Outcome<T>): T {
  if ("error" in outcome) throw outcome.error;
  return outcome.value;
}
