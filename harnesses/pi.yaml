name: Pi
detect: pi
launch: pi
evidence: { observed: 1.10.0, docs: https://pi.dev }
roots:
  config: { env: PI_CODING_AGENT_DIR, default: ~/.pi/agent }
markers: [.pi]
trust:
  project: trust the project when Pi asks; until then it loads only AGENTS.md
tools: { Bash: bash, Read: read, Write: write, Edit: edit, Grep: grep, Glob: find, LS: ls, Agent: run_agent }
mcp_tool: mcp__{server}__{tool}

context:
  mode: native
  nested: at-start
  hidden_by: [AGENTS.override.md]
  reads: [AGENTS.override.md]
  global: [{ path: $config/AGENTS.md, instead: [$config/AGENTS.override.md], hides: [$config/CLAUDE.md] }]
skills:
  project: [.agents/skills, .pi/skills]
  global: [~/.agents/skills, $config/skills]
  drops: [no-description, loose-yaml]
  dedupes: true
agents:
  # Pi has no agents of its own: the carrier offers these files through a tool.
  project: [.pi/agents]
  global: [$config/agents]
  carried: true
  fields: { name: $name, description: $description, model: $model, effort: $effort, tools: $tools }
  model:
    pattern: '^[^/\s]+/[^\s:]+(:(off|minimal|low|medium|high|xhigh|max))?$'
    classes: { top: top, standard: standard, light: light, fast: fast }
  efforts: [minimal, low, medium, high, xhigh, max]
  tools: { style: comma, without: [Agent] }
commands:
  project: [.pi/prompts]
  global: [$config/prompts]
  keeps: [description, argument-hint]
  arguments: { all: $ARGUMENTS, first: 1 }
  dedupes: true
mcp:
  project: [.pi/mcp.json]
  global: [$config/mcp.json]
  key: [mcpServers]
  names: { rule: word }
  entries:
    # Without direct exposure the model is not told of the server's tools.
    stdio: { command: $command, args: $args, env: $env, exposure: direct }
    http: { type: http, url: $url, headers: $headers, exposure: direct }
  references: { syntax: "${NAME}", fields: [env, headers], expands: '^!|\$[\w{$!]', inherits: true }
holds:
  - { kind: skill, in: [.pi/settings.json, $config/settings.json], own_scope: true, at: [skills], contains: "!{name}" }
  - { kind: mcp, in: [.pi/mcp.json, $config/mcp.json], at: [mcpServers, $name, enabled], equals: false }
config_files:
  - { path: .pi/settings.json, syntax: json, drop: [defaultProvider, defaultModel, packages] }
  - { path: $config/settings.json, syntax: json }
trust_records:
  - {
      topic: project,
      gates: [skill, agent, command, mcp, hook],
      in: [$config/trust.json],
      at: [$project],
      equals: true,
      ancestors: true,
    }
  - { topic: project, in: [$config/settings.json], at: [defaultProjectTrust], equals: always }
root_only: [agent, command, mcp, hook, permission]
package_files:
  - { path: .pi/mcp.json }
  - { path: .pi/prompts }
  - { path: .pi/extensions, list: { path: .pi/settings.json, key: [extensions] } }

pack:
  parts: { skills: skills, agents: agents, commands: prompts, mcp: servers.json, hooks: extensions/tackroom.js }
  loader: { bundle: pi-plugin, path: extensions/servers.js }
  files:
    package.json: { name: $name, version: $version, description: $description, author: $author, keywords: [pi-package] }
  install: ["pi install {dir}"]

hooks:
  project: [.pi/extensions/tackroom.js]
  local: [.pi/extensions/tackroom.local.js]
  global: [$config/extensions/tackroom.js]
  shape: file-dir
  carrier: { bundle: pi }
  dialect:
    arguments: { path: file_path }
    events:
      SessionStart: { context: true }
      UserPromptSubmit: { context: true, deny: true }
      PreToolUse: { context: true, deny: true, ask: true, rewrite: true, stop: true }
      PostToolUse: { context: true, output: true, stop: true }
      PostToolUseFailure: { context: true }
      Notification: {}
      Stop: { deny: true }
      SubagentStart: { context: true }
      SubagentStop: { deny: true }
      PreCompact: { deny: true }
      PostCompact: {}
      SessionEnd: {}

permissions: { no_allow: it never asks before a call }

run:
  model_flag: --model
  effort_flag: --thinking
  effort_values: { minimal: minimal, low: low, medium: medium, high: high, xhigh: xhigh, max: max }
  prompt: positional
  commands: [auth, config, install, list, mcp, remove, uninstall, update]
  resume: { id: [--session-id, "{id}"], last: [--continue] }
heuristics:
  waiting: [enter select]
  idle: ["(auto)"]
account:
  config_dir_env: PI_CODING_AGENT_DIR
  default_dir: ~/.pi/agent
  share: [AGENTS.md, agents, skills, prompts, extensions]
  share_state: [sessions]
  credentials: [auth.json, mcp-auth.json, models.json]

headless:
  api: openai-chat
  args: [--extension, "{run}/standin.js", --model, standin/standin, --approve, --print]
  env: { PI_OFFLINE: "1", NODE_COMPILE_CACHE: "{cache}/node" }
  files:
    "{run}/standin.js": >-
      export default (pi) => pi.registerProvider("standin", { baseUrl: "{url}/v1", apiKey: "dummy", api: "openai-completions",
      models: [{ id: "standin", name: "standin", reasoning: true, input: ["text"], contextWindow: 200000, maxTokens: 8192,
      cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 } }] });
  prompt: stdin
  command: { prompt: "/{name} {args}" }
  tools:
    shell: { name: bash, input: { command: "{command}" } }
    read: { name: read, input: { path: "{path}" } }
    write: { name: write, input: { path: "{path}", content: "{text}\n" } }
    edit: { name: edit, input: { path: "{path}", edits: [{ oldText: "{old}", newText: "{text}" }] } }
    list_mcp: { name: codemode, input: { code: 'for (const name of {servers}) text(await api("mcp__" + name))' } }
    agent: { name: run_agent, input: { agent: "{agent}", task: "{task}" } }
    mcp: { name: "mcp__{server:snake}__{tool:snake}" } # needs "exposure": "direct"
  user_agent: pi
  runs: [{ path: .pi/extensions }, { path: .pi/settings.json, key: [extensions] }]
  timeout_seconds: 90
