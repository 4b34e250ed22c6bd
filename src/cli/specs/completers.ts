import type { Completer } from "../command.ts";

export const harnessKeys: Completer = async (machine) => [
  ...(await (await import("../../harness/load.ts")).loadHarnesses(machine)).keys(),
];

export const itemIds: Completer = async (machine) => {
  const [{ requireScope }, { loadSetup }, { localProvider }, { declarationsOf }] = await Promise.all([
    import("../../config/scope.ts"),
    import("../../engine/setup.ts"),
    import("../../sources/local.ts"),
    import("../../config/config.ts"),
  ]);
  const { items, configs } = await loadSetup(requireScope(process.cwd(), false, machine), {
    providers: [localProvider],
  });
  const all = [...items, ...configs.flatMap(({ settings }) => declarationsOf(settings))];
  return [...new Set(all.map(({ kind, name }) => `${kind}/${name}`))];
};
