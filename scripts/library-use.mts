// A user's program. check-install.mjs type-checks and runs it against the installed package alone.
import { add, adopt, type ConsentRequest, list, load, type Plan, plan, prove, undo } from "tackroom";

const asked: ConsentRequest["topic"][] = [];
const consent = ({ topic }: ConsentRequest): boolean => asked.push(topic) > 0;
const managed = async (): Promise<string[]> => (await list()).items.flatMap((row) => (row.managed ? [row.name] : []));

const made: Plan = plan(await load());
const added = await add({ source: "./kit", all: true, consent });
const { adopted } = await adopt({ items: ["skill/found"] });
const before = await managed();
const { undone } = await undo();
const after = await managed();
const proof = await prove({ harnesses: ["small"], consent });

console.log(
  JSON.stringify({
    clean: made.clean,
    added: "added" in added ? added.added : [],
    asked: asked[0],
    adopted,
    undone,
    gone: before.filter((name) => !after.includes(name)),
    instructions: proof.harnesses[0]?.items.find(({ kind }) => kind === "instructions")?.result,
  }),
);
