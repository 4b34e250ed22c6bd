/** Like `Promise.all` over `run`, with at most `lanes` at a time. It throws only once all that it began has ended. */
export async function inLanes<T, R>(inputs: readonly T[], lanes: number, run: (input: T) => Promise<R>): Promise<R[]> {
  const [results, queue] = [[] as R[], inputs.entries()];
  const lane = async (): Promise<void> => {
    for (const [index, input] of queue) results[index] = await run(input);
  };
  const failure = (await Promise.allSettled(inputs.slice(0, lanes).map(lane))).find(
    (each) => each.status === "rejected",
  );
  if (failure) throw failure.reason;
  return results;
}
