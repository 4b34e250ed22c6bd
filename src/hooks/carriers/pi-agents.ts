import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parse } from "smol-toml";
import { EJECTED_NAME, FORMER_CONFIG } from "../../model/ejected.ts";
import { classFallbacks, modelClassOf } from "../../model/vocabulary.ts";
import type { AgentSpec } from "../carrier-setup.ts";
import { contained, fromHere, identity, setup } from "./carrier.ts";
import { AGENT_VARIABLE, type Pi, type PiContext } from "./pi-host.ts";

type Offered = AgentSpec & {
  readonly base: string;
  /** Holds the runtime folder, and after `eject` the former tackroom.toml. */
  readonly folder?: string;
};

/** Pi refuses to start when two extensions register one tool, so the layers' carriers pool their agents here. */
const POOL = Symbol.for("tackroom.agents");
const LAYERS = ["global", "committed", "local"];

/** A carrier that `eject` has renamed may be loaded beside a later set-up's. */
const file = basename(import.meta.url);
const poolKey = file.startsWith(EJECTED_NAME) ? `${identity} ${file}` : identity;

export function offerAgents(pi: Pi): void {
  if (setup.agents.length === 0 || process.env[AGENT_VARIABLE]) return;
  const shared = globalThis as { [POOL]?: Map<string, Offered[]> };
  const pool = shared[POOL] ?? new Map<string, Offered[]>();
  shared[POOL] = pool;
  const [base, folder] = [
    fromHere(setup.base),
    join(fromHere(setup.runtime), setup.layer === "local" ? "../.." : ".."),
  ];
  pool.set(
    poolKey,
    setup.agents.map((agent) => ({ ...agent, file: fromHere(agent.file), base, folder })),
  );
  pi.on("session_shutdown", async () => pool.delete(poolKey));
  pi.on(
    "session_start",
    contained(async () => {
      // Plugins are no layer, so they come first, and the user's own agents win.
      const carriers = [...pool.keys()].sort((a, b) => LAYERS.indexOf(a) - LAYERS.indexOf(b));
      if (carriers.at(-1) !== poolKey) return;
      const rank = (key: string): number => LAYERS.indexOf(key.split(" ")[0] ?? "");
      carriers.sort((a, b) => rank(a) - rank(b));
      const agents = new Map(carriers.flatMap((each) => pool.get(each) ?? []).map((agent) => [agent.name, agent]));
      pi.registerTool(toolFor(pi, agents));
    }),
  );
}

function toolFor(pi: Pi, agents: ReadonlyMap<string, Offered>): object {
  const listing = [...agents.values()].map(({ name, description }) => `- ${name}: ${description}`).join("\n");
  return {
    name: "run_agent",
    label: "Agent",
    description: `Hands a task to an agent, which works in a context of its own and returns its answer. The agents:\n${listing}`,
    parameters: {
      type: "object",
      properties: {
        agent: { type: "string", enum: [...agents.keys()], description: "The agent's name." },
        task: { type: "string", description: "The whole task: the agent sees nothing of this conversation." },
      },
      required: ["agent", "task"],
    },
    async execute(
      _id: string,
      input: { agent: string; task: string },
      signal: AbortSignal | undefined,
      _update: unknown,
      context: PiContext,
    ) {
      const agent = agents.get(input.agent);
      if (!agent) throw new Error(`There is no agent "${input.agent}".`);
      return { content: [{ type: "text", text: await runAgent(pi, agent, input.task, context, signal) }], details: {} };
    },
  };
}

/** A class is looked up in `[model-classes]` now, so that no file pins a model; without an entry, the session's is used. */
function modelFor(agent: Offered, context: PiContext): string | undefined {
  const wanted = agent.model === undefined ? "inherit" : modelClassOf(agent.model);
  const session = context.model && `${context.model.provider}/${context.model.id}`;
  if (wanted === undefined) return agent.model;
  if (wanted === "inherit") return session;
  const global = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "tackroom");
  const files = [
    join(agent.base, "tackroom.toml"),
    join(agent.base, "tackroom.local.toml"),
    ...(agent.folder ? [join(agent.folder, FORMER_CONFIG), join(agent.folder, "local", FORMER_CONFIG)] : []),
    join(global, "tackroom.toml"),
    join(global, "..", EJECTED_NAME, FORMER_CONFIG),
  ];
  type Classes = Record<string, string | Record<string, string> | undefined>;
  const tables = files
    .filter(existsSync)
    .map((file) => (parse(readFileSync(file, "utf8").replace(/^\uFEFF/, ""))["model-classes"] ?? {}) as Classes);
  const choices = classFallbacks(wanted).flatMap((name) => tables.map((table) => table[name]));
  const models = choices.map((choice) => (typeof choice === "object" ? choice[setup.harness] : choice));
  return models.find((model) => model?.includes("/")) ?? session;
}

async function runAgent(
  pi: Pi,
  agent: Offered,
  task: string,
  context: PiContext,
  signal?: AbortSignal,
): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "tackroom-agent-"));
  try {
    const prompt = join(folder, "prompt.md");
    writeFileSync(prompt, readFileSync(agent.file, "utf8").replace(/^---\r?\n[\s\S]*?\n---\r?\n/, ""));
    const { tools } = agent;
    const model = modelFor(agent, context);
    const effort = agent.effort ?? (agent.model?.includes(":") ? undefined : pi.getThinkingLevel?.());
    const own = process.argv.slice(2);
    const args = [
      ...(existsSync(process.argv[1] ?? "") ? [process.argv[1] ?? ""] : []),
      ...["--print", "--no-session", "--append-system-prompt", prompt],
      // The child has what this session has: its extensions, and trust in the project if and only if it was given.
      ...own.flatMap((word, index) => (word === "--extension" || word === "-e" ? [word, own[index + 1] ?? ""] : [])),
      ...((context.isProjectTrusted?.() ?? setup.layer !== "global") ? ["--approve"] : []),
      ...(model ? ["--model", model] : []),
      ...(effort ? ["--thinking", effort] : []),
      ...(tools ? (tools.length > 0 ? ["--tools", tools.join(",")] : ["--no-tools"]) : []),
      ...(tools && !tools.some((tool) => tool.startsWith("mcp__")) ? ["--no-mcp"] : []),
    ];
    const child = spawn(process.execPath, args, {
      cwd: context.cwd,
      env: { ...process.env, [AGENT_VARIABLE]: agent.name },
      signal,
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        output[name] += text;
      });
    }
    child.stdin.on("error", () => {}).end(task);
    const code = await new Promise((settle, fail) => child.on("error", fail).on("close", settle));
    if (code !== 0) throw new Error(`The agent "${agent.name}" failed: ${output.stderr.trim().slice(-2000)}`);
    return output.stdout.trim();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
