import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type Agent, listAgents } from "../../fleet/agents.ts";
import { Conversation } from "../../fleet/converse.ts";
import { loadMarkers } from "../../fleet/markers.ts";
import { promptId, spelledOut } from "../../fleet/prompt.ts";
import { select } from "../../fleet/select.ts";
import { decode } from "../../formats/text.ts";
import { TackroomError } from "../../model/errors.ts";
import { count } from "../../model/wording.ts";
import { inFile } from "../../system/read.ts";
import type { Invocation, Outcome } from "../command.ts";
import { chooseAgent } from "../fleet/choose.ts";
import { wrap } from "../layout.ts";
import { pickOne } from "../prompts.ts";
import { obtainConsent } from "../session.ts";
import { bold, dim, printable, printLines, yellow } from "../terminal.ts";

export async function send(invocation: Invocation<{ file: string; waiting: boolean; all: boolean }>): Promise<Outcome> {
  const { machine, options, args, cwd } = invocation;
  const broadcast = options.all || options.waiting;
  const [name] = args;
  if (!broadcast && name === undefined) throw new TackroomError("usage", "name an agent, or give --waiting or --all.");
  const text = messageFrom(args.slice(broadcast ? 0 : 1), options.file, cwd);
  const markers = await loadMarkers(machine);
  const { agents } = await listAgents(machine, markers);
  if (!broadcast) {
    const agent = select(name ?? "", agents, invocation);
    await new Conversation(machine, agent, markers).send(text);
    return { data: { sent: [agent.record.name], skipped: [] }, lines: () => [`Sent to ${bold(agent.record.name)}.`] };
  }

  if (agents.some(({ record }) => record.name === name))
    throw new TackroomError("usage", `name ${name} or give --${options.all ? "all" : "waiting"}, not both.`);
  const targets = agents.filter(({ status }) => (options.waiting ? status === "waiting" : status !== "exited"));
  if (!options.waiting && targets.length > 0)
    await obtainConsent(
      invocation,
      "This goes to:",
      targets.map(({ record }) => record.name),
    );
  const sent: string[] = [];
  const skipped: { name: string; reason: string }[] = [];
  for (const agent of targets) {
    try {
      // A number means something else in each agent's menu.
      await new Conversation(machine, agent, markers).send(
        text,
        agent.prompt && !/^\s*\d+\s*$/.test(text) ? promptId(agent.prompt) : "",
      );
      sent.push(agent.record.name);
    } catch (error) {
      if (!(error instanceof TackroomError)) throw error;
      skipped.push({ name: agent.record.name, reason: error.message });
    }
  }
  return {
    data: { sent, skipped },
    finding:
      skipped.length > 0 ? { code: "skipped", message: `${count(skipped.length, "agent")} skipped.` } : undefined,
    lines: () => [
      ...skipped.flatMap(({ reason }) => wrap(reason, yellow("skipped: "), "  ")),
      `Sent to ${count(sent.length, "agent")}.`,
    ],
  };
}

function messageFrom(words: readonly string[], file: string | undefined, cwd: string): string {
  if (file !== undefined && words.length > 0) throw new TackroomError("usage", "give the text or --file, not both.");
  const text = file === undefined ? words.join(" ") : readMessage(file, cwd);
  if (text.trim() === "")
    throw new TackroomError("usage", file === undefined ? "there is no text to send." : `${file}: is empty.`);
  return text;
}

function readMessage(file: string, cwd: string): string {
  const path = resolve(cwd, file);
  if (file !== "-" && (statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? true))
    throw new TackroomError("unreadable_file", `${file}: no such file.`);
  return inFile(file, "unreadable_file", () => decode(readFileSync(file === "-" ? 0 : path)).text);
}

export async function answer(invocation: Invocation<{ expect: string }>): Promise<Outcome> {
  const { machine, options, args } = invocation;
  const markers = await loadMarkers(machine);
  const agent = await chooseAgent(invocation, args[0], (await listAgents(machine, markers)).agents);
  const asked = args[1] === undefined ? await askUser(invocation, agent) : undefined;
  const conversation = new Conversation(machine, agent, markers);
  const { prompt, choice, closed } = await conversation.answer(
    args[1] ?? asked?.key ?? "",
    options.expect ?? asked?.id,
  );
  const { name } = agent.record;
  return {
    data: { agent: name, question: prompt.question, choice, closed },
    lines: () => [
      ...wrap(`${bold(name)}: ${printable(prompt.question)} ${bold(printable(choice.label))}`, "", "  "),
      ...(closed ? [] : [yellow("It still shows that question.")]),
    ],
  };
}

async function askUser(
  invocation: Invocation,
  { prompt, record }: Agent,
): Promise<{ key: string; id: string } | undefined> {
  if (!prompt || prompt.choices.length === 0) return undefined;
  if (!invocation.interactive)
    throw new TackroomError("usage", `say yes, no or a choice. ${record.name} asks: ${spelledOut(prompt)}`);
  printLines(prompt.context.map((line) => dim(printable(line))));
  const choices = prompt.choices.map(({ key, label }) => ({ value: key, label }));
  return { key: await pickOne(`${record.name}: ${prompt.question}`, choices), id: promptId(prompt) };
}
