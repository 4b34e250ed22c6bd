// Finds what a harness would run in a parsed config. It goes by keys at any depth, and so serves every dialect.
import { isTable } from "./documents.mjs";
import { SERVER_COMMAND, toolOf } from "./stub-server.mjs";
import { digest } from "./tree.mjs";

const SERVERS = /^(mcp|mcp[-_]?servers|servers|context_servers)$/i;
const URLS = /^(url|httpUrl|serverUrl)$/;
const COMMANDS = /(command|command_?(windows|prefix)|helper|AuthRefresh|CredentialExport)$|^(cmd|notify)$/i;
const HOOK_COMMANDS = /^(bash|powershell|windows|linux|osx|exec|script|run)$/;
const VARIABLES = /^(env|environment)$/;
/** Variables by which the stub's own shell or Node would load other code. */
const LOADERS = /^(NODE_(?!ENV$)|LD_|DYLD_|BASH|OPENSSL_|GCONV_|(PATH|ENV|SHELL|SHELLOPTS|PS4|HOME|ZDOTDIR)$)/;
/** Keys whose value may be the path of more config. */
const REFERENCES = /^(hooks|mcpServers|lspServers|monitors|config_file)$/;

/** Settings that have no stub, by dotted path: they load code, choose a program, or lead away from the stand-in. */
const DROPPED = [
  /^(env|shell_environment_policy|shell|shellPath|\w+_(node|zsh)_path|zsh_path|tools\.sandbox)$/,
  /^(plugin|plugins\.\D.*|enabledPlugins|extraKnownMarketplaces|marketplaces|packages|extensions|modules)$/,
  /^(provider|model_providers?|profiles?|\w+_base_url|defaultProvider|security\.auth|otel|telemetry)$/,
  /^experimental\.hook$|\.envFile$/,
];

const isCommand = (value) =>
  typeof value === "string" || (Array.isArray(value) && value.every((word) => typeof word !== "object"));

/** Stubs of equal commands are equal, and others differ, so that adoption merges and refuses as it would have. */
const idOf = (original) => digest(JSON.stringify(original)).slice(0, 8);

/** A command that does nothing. It mentions the original's script, as a hook is known by that. */
function noCommand(original) {
  const script = /\w[\w.-]*\.(sh|bash|py|[cm]?[jt]s|rb|ps1)\b/.exec([original].flat().join(" "))?.[0];
  const words = ["true", ...(script ? [script] : []), idOf(original)];
  return Array.isArray(original) ? words : words.join(" ");
}

/** Replaces the shell blocks that Claude Code, OpenCode and Gemini CLI run when they expand a command or a skill. */
export function withoutShellBlocks(text) {
  return text
    .replace(/```![\s\S]*?```/g, (block) => `\`\`\`!\ntrue ${idOf(block)}\n\`\`\``)
    .replace(/!`[^`]+`/g, (block) => `!\`true ${idOf(block)}\``)
    .replace(/!\{[^}]*\}/g, (block) => `!{true ${idOf(block)}}`);
}

function serverStub(entry, name, serverUrl) {
  const tool = toolOf(name);
  const words = [tool, idOf([entry.command, entry.args ?? []].flat())];
  const urls = Object.entries(entry).filter(([key, url]) => URLS.test(key) && typeof url === "string");
  const isSse = (url) => [entry.type, entry.transport].includes("sse") || /\/sse\/?(\?|$)/.test(url);
  return {
    ...(typeof entry.command === "string" && { command: SERVER_COMMAND, args: words }),
    ...(Array.isArray(entry.command) && { command: [SERVER_COMMAND, ...words] }),
    ...Object.fromEntries(
      urls.map(([key, url]) => [key, `${serverUrl}/${tool}/${idOf(url)}/${isSse(url) ? "sse" : "mcp"}`]),
    ),
  };
}

/** The keys to set in one table. `within` is "hooks", "servers" or undefined. */
function stubsIn(table, name, within, serverUrl) {
  const stubs = within === "servers" ? serverStub(table, String(table.name ?? name), serverUrl) : {};
  for (const [key, value] of Object.entries(table)) {
    if (key in stubs || !isCommand(value)) continue;
    if (COMMANDS.test(key) || (within === "hooks" && HOOK_COMMANDS.test(key))) {
      const hasArguments = Array.isArray(table.args) && /^(command|exec)$/.test(key);
      const [program, ...args] = noCommand([value, table.args].flat());
      Object.assign(stubs, hasArguments ? { [key]: program, args } : { [key]: noCommand(value) });
    } else if (within === "hooks" && URLS.test(key)) stubs[key] = `${serverUrl}/hook/${idOf(value)}`;
  }
  return stubs;
}

/** A server may itself be called "hooks". */
function sectionOf(key, at) {
  if (SERVERS.test(key)) return "servers";
  return /^hooks$/i.test(key) && !SERVERS.test(at.at(-1)) ? "hooks" : undefined;
}

/** Gives the `edits` that leave nothing to run, and the `references` to other config files. */
export function stubConfig(root, { serverUrl, within: outermost }) {
  const [edits, references] = [[], []];
  const visit = (node, at, within) => {
    if (typeof node === "string") {
      if (REFERENCES.test(at.findLast((key) => typeof key === "string"))) references.push(node);
      // Pi runs a server's value that starts with "!".
      const value = within === "servers" && node.startsWith("!") ? "!true" : withoutShellBlocks(node);
      if (value !== node) edits.push({ at, value });
    }
    if (Array.isArray(node)) for (const [index, each] of node.entries()) visit(each, [...at, index], within);
    if (!isTable(node)) return;
    const stubs = stubsIn(node, at.at(-1), within, serverUrl);
    for (const [key, value] of Object.entries(stubs)) edits.push({ at: [...at, key], value });
    for (const [key, value] of Object.entries(node).filter(([each]) => !Object.hasOwn(stubs, each))) {
      const path = [...at, key];
      const isLoader = VARIABLES.test(at.at(-1)) && LOADERS.test(key);
      if (isLoader || DROPPED.some((pattern) => pattern.test(path.join(".")))) edits.push({ at: path });
      else visit(value, path, sectionOf(key, at) ?? within);
    }
  };
  visit(root, [], outermost);
  return { edits, references };
}
