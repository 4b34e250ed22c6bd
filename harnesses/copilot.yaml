name: GitHub Copilot CLI
detect: copilot
launch: copilot
evidence: { observed: 1.0.102, docs: https://docs.github.com/en/copilot/how-tos/copilot-cli }
roots:
  config: { env: COPILOT_HOME, default: ~/.copilot }
markers:
  [
    .github/copilot-instructions.md,
    .github/copilot,
    .github/agents,
    .github/instructions,
    .github/skills,
    .github/hooks,
    .github/mcp.json,
  ]
trust:
  project: trust the folder when Copilot asks; until then its servers and hooks are off
tools:
  {
    Bash: bash,
    Read: view,
    Write: create,
    Edit: edit,
    Grep: grep,
    Glob: glob,
    WebFetch: web_fetch,
    Agent: task,
    Skill: skill,
    AskUserQuestion: ask_user,
  }
mcp_tool: "{server}-{tool}"

context:
  mode: native
  nested: on-use
  reads: [CLAUDE.md, GEMINI.md, .github/copilot-instructions.md]
  imports: true
  no_imports_in: [GEMINI.md]
  global: [$config/copilot-instructions.md]
rules:
  project: [.github/instructions, { path: .claude/rules, cross: serves, ext: .md }]
  global: [$config/instructions]
  ext: .instructions.md
  always: { applyTo: "**" }
  scoped: { description: $description, applyTo: $globs }
skills:
  project: [.agents/skills, .github/skills, { path: .claude/skills, cross: serves }]
  global: [{ path: ~/.agents/skills, unless_env: COPILOT_HOME }, $config/skills]
  dedupes: true
  names: { rule: word, max: 64 }
  drops: [long-description, loose-yaml]
  text_keys: [argument-hint]
  listing: { budget_chars: 15000, entry_chars: 92 }
agents:
  namesakes: global-wins
  project: [.github/agents, { path: .claude/agents, cross: sees, ext: .md }]
  global: [$config/agents]
  ext: .agent.md
  drops: [no-description]
  dedupes: true
  fields:
    {
      name: $name,
      description: $description,
      model: $model,
      reasoning-effort: $effort,
      tools: $tools,
      include-custom-instructions: true,
    }
  model: { pattern: "^[^/]+$", explicit_only: true }
  efforts: [none, minimal, low, medium, high, xhigh, max]
  tools: { style: list, names: { Read: read, Agent: agent }, implies: { Edit: Write }, mcp: "{server}/{tool}" }
  accepts:
    {
      mcp-servers: map,
      include-custom-instructions: boolean,
      disable-model-invocation: boolean,
      user-invocable: boolean,
    }
commands:
  project: [{ path: .claude/commands, cross: serves }]
  as_skill: only
  arguments: { all: $ARGUMENTS }
  listed: true
  dedupes: true
mcp:
  project: [{ path: .mcp.json, hides: [.github/mcp.json] }]
  global: [{ path: $config/mcp-config.json, syntax: jsonc, rejects_bom: false }]
  rejects_bom: true
  key: [mcpServers]
  entries:
    stdio: { type: stdio, command: $command, args: $args, env: $env }
    http: { type: http, url: $url, headers: $headers }
    sse: { type: sse, url: $url, headers: $headers }
  references: { syntax: "${NAME}", defaults: true, fields: [env, headers], expands: '\$[\w{]', inherits: true }
plugins:
  project: [.github/copilot/settings.json]
  global: [{ path: $config/settings.json, syntax: jsonc }]
  key: [enabledPlugins]
  switch: []
holds:
  - {
      kind: skill,
      in: &settings [.github/copilot/settings.json, $config/settings.json],
      at: [disabledSkills],
      contains: $name,
    }
  - { kind: mcp, in: *settings, at: [disabledMcpServers], contains: $name }
  - {
      kind: hook,
      in: [.claude/settings.json, .github/copilot/settings.json, $config/settings.json],
      at: [disableAllHooks],
      equals: true,
    }
config_files:
  - { path: .github/copilot/settings.json, rejects_bom: true, drop: [enabledPlugins, extraKnownMarketplaces] }
  - { path: .claude/settings.json, drop: [enabledPlugins, extraKnownMarketplaces] }
  - { path: $config/settings.json, syntax: jsonc }
trust_records:
  - {
      topic: project,
      gates: [mcp, hook],
      in: [$config/config.json],
      at: [trustedFolders],
      contains: $project,
      ancestors: true,
    }
  - { topic: project, env: COPILOT_ALLOW_ALL, equals: "true" }

catalog:
  folders:
    - { kind: skill, path: .github/skills }
    - { kind: agent, path: .github/agents }
    - { kind: command, path: .github/prompts }
    - { kind: rule, path: .github/instructions }
  marketplaces: [{ file: .github/plugin/marketplace.json, rank: 20 }, { file: .plugin/marketplace.json, rank: 60 }]
  plugins:
    - { file: .github/plugin/plugin.json, rank: 60 }
    - { file: .plugin/plugin.json, rank: 70 }
    - { file: plugin.json, rank: 100, ambiguous: true }

pack:
  root: ${PLUGIN_ROOT}
  parts: { skills: skills, agents: agents, mcp: .mcp.json, hooks: hooks.json }
  files:
    plugin.json: { name: $name, version: $version, description: $description, author: { name: $author } }
    .github/plugin/marketplace.json:
      name: $name
      owner: { name: $author }
      metadata: { description: $description }
      plugins: [{ name: $name, source: ./, description: $description }]
  marketplace: .github/plugin/marketplace.json
  install: ["copilot plugin marketplace add {dir}", "copilot plugin install {plugin}@{plugin}"]

hooks:
  project: [.github/hooks/tackroom.json, { path: .claude/settings.json, cross: sees, shape: structured }]
  local: [.github/hooks/tackroom.local.json, { path: .claude/settings.local.json, cross: sees, shape: structured }]
  global: [$config/hooks/tackroom.json]
  shape: structured-dir
  key: [hooks]
  seed: { version: 1 }
  rejects_bom: true
  dialect:
    entry: { type: command, bash: $command, powershell: $command, matcher: $matcher, timeoutSec: $seconds }
    project_env: COPILOT_PROJECT_DIR
    caller_env: COPILOT_PROJECT_DIR
    failure_denies: true
    fields:
      {
        session_id: sessionId,
        prompt: prompt|initialPrompt,
        tool_name: toolName,
        tool_input: toolArgs|toolInput,
        tool_response: toolResult.textResultForLlm,
        agent_type: agentType|agentName,
      }
    values: { source: { new: startup } }
    arguments: { path: file_path, file_text: content, old_str: old_string, new_str: new_string }
    aliases: { rg: Grep, powershell: Bash }
    patch_tools: { apply_patch: input }
    context: { additionalContext: $text }
    events:
      SessionStart: { name: sessionStart, context: true }
      # Copilot keeps only the last hook's context here, so one registration runs them all.
      UserPromptSubmit:
        name: userPromptSubmitted
        context: true
        grouped: true
        deny: &block { decision: block, reason: $reason }
        ignores_exit: true
      PreToolUse:
        name: preToolUse
        context: true
        deny: { permissionDecision: deny, permissionDecisionReason: $reason }
        ask: { permissionDecision: ask, permissionDecisionReason: $reason }
        allow: { permissionDecision: allow }
        rewrite: { modifiedArgs: $input }
        # An exit code denies, but loses the reason.
        ignores_exit: true
      PostToolUse:
        {
          name: postToolUse,
          context: true,
          output: { modifiedResult: { resultType: success, textResultForLlm: $output } },
        }
      PostToolUseFailure: { name: postToolUseFailure, context: true }
      PermissionRequest: { name: permissionRequest, deny: { behavior: deny, message: $reason }, ignores_exit: true }
      Notification: { name: notification }
      Stop: { name: agentStop, unless: agentId, deny: *block }
      SubagentStart: { name: subagentStart, context: true }
      SubagentStop: { name: subagentStop, deny: *block }
      PreCompact: { name: preCompact }
      SessionEnd: { name: sessionEnd }

# It has no rules of its own in a file.
permissions: { allows_by_hook: true }

run:
  vendor: github
  model_flag: --model
  effort_flag: --reasoning-effort
  effort_values: { minimal: minimal, low: low, medium: medium, high: high, xhigh: xhigh, max: max }
  prompt: --interactive
  resume: { id: ["--resume={id}"], last: [--continue] }
heuristics:
  working: [esc edit prompt]
account:
  config_dir_env: COPILOT_HOME
  default_dir: ~/.copilot
  share: [copilot-instructions.md, instructions, agents, skills, hooks]
  share_state: [session-state]
  credentials: [config.json, mcp-oauth-config, mcp-secrets]

headless:
  api: openai-chat
  args: [--no-auto-update, --allow-all]
  env:
    COPILOT_OFFLINE: "true"
    COPILOT_PROVIDER_BASE_URL: "{url}/v1"
    COPILOT_PROVIDER_API_KEY: dummy
    COPILOT_MODEL: standin
    COPILOT_ALLOW_ALL: "true"
    COPILOT_PKG_CACHE_HOME: "{cache}/copilot"
  prompt: ["--prompt={prompt}"]
  tools:
    shell: { name: bash, input: { command: "{command}", description: Run } }
    read: { name: view, input: { path: "{path}" } }
    write: { name: create, input: { path: "{path}", file_text: "{text}\n" } }
    edit: { name: edit, input: { path: "{path}", old_str: "{old}", new_str: "{text}" } }
    agent:
      {
        name: task,
        input: { agent_type: "{agent}", name: "task-{serial}", description: Task, prompt: "{task}", mode: sync },
      }
    mcp: { name: "{server}-{tool}" }
  bare_skill: "^Additional skills available.*[:,] {name}(,|$)"
  runs: [{ path: .github/copilot/settings.json, key: [hooks] }, { path: .github/hooks }, { path: .github/extensions }]
  refusals:
    - "^Denied by preToolUse hook"
    - "^Permission (to run this tool was )?denied (due to|and could not)"
    - '^Tool ''\S+'' does not exist'
  timeout_seconds: 90
