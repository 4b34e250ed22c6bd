name: CodeBuddy
detect: codebuddy
launch: codebuddy
evidence: { docs: https://www.codebuddy.ai/docs/cli }
roots:
  config: { env: CODEBUDDY_CONFIG_DIR, default: ~/.codebuddy }
markers: [.codebuddy, CODEBUDDY.md]
trust:
  mcp: approve the project's servers when CodeBuddy asks
  hook: restart CodeBuddy, or review the change in /hooks
tools:
  {
    Bash: Bash,
    Read: Read,
    Write: Write,
    Edit: Edit,
    Grep: Grep,
    Glob: Glob,
    WebFetch: WebFetch,
    WebSearch: WebSearch,
    Agent: Task,
  }
mcp_tool: mcp__{server}__{tool}

context:
  mode: native
  nested: on-use
  hidden_by: [CODEBUDDY.md, .codebuddy/CODEBUDDY.md]
  reads: [CODEBUDDY.md, .codebuddy/CODEBUDDY.md, CODEBUDDY.local.md]
  imports: true
  global: [$config/CODEBUDDY.md]
rules:
  project: [.codebuddy/rules]
  global: [$config/rules]
  always: { alwaysApply: true }
  scoped: { alwaysApply: false, paths: $paths }
skills:
  project: [.codebuddy/skills]
  global: [$config/skills]
agents:
  project: [.codebuddy/agents]
  global: [$config/agents]
  fields:
    { name: $name, description: $description, model: $model, effort: $effort, tools: $tools, disallowedTools: $denied }
  model: { pattern: '^[^/\s]+$', inherit: inherit, explicit_only: true }
  efforts: [minimal, low, medium, high, xhigh, max]
  tools: { style: comma, verbatim: true }
  accepts: { permissionMode: [default, acceptEdits, bypassPermissions, plan], skills: list, maxTurns: number }
commands:
  project: [.codebuddy/commands]
  global: [$config/commands]
  keeps: [description, argument-hint, allowed-tools, disable-model-invocation]
  arguments: { all: $ARGUMENTS, first: 1, shell: "!`{command}`" }
mcp:
  project: [{ path: .mcp.json, hides: [mcp.json] }]
  global: [{ path: $config/.mcp.json, hides: [$config/mcp.json, ~/.codebuddy.json] }]
  syntax: jsonc
  key: [mcpServers]
  entries:
    stdio: { type: stdio, command: $command, args: $args, env: $env }
    http: { type: http, url: $url, headers: $headers }
    sse: { type: sse, url: $url, headers: $headers }
  references:
    {
      syntax: "${NAME}",
      defaults: true,
      fields: [command, args, env, url, headers],
      expands: '\$\{',
      variables: "^[A-Z_][A-Z0-9_]*$",
      inherits: true,
    }
plugins:
  project: [.codebuddy/settings.json, .codebuddy/settings.local.json]
  global: [$config/settings.json]
  key: [enabledPlugins]
  switch: []
holds:
  - { kind: mcp, in: [.mcp.json, $config/.mcp.json], at: [disabledMcpServers], contains: $name }

catalog:
  marketplaces: [{ file: .codebuddy-plugin/marketplace.json, rank: 50 }]
  plugins: [{ file: .codebuddy-plugin/plugin.json, rank: 20 }, { file: .workbuddy-plugin/plugin.json, rank: 30 }]

pack:
  root: ${CODEBUDDY_PLUGIN_ROOT}
  root_in_text: true
  parts:
    skills: skills
    agents: { path: agents, accepts: { skills: list, maxTurns: number } }
    commands: commands
    mcp: .mcp.json
    hooks: hooks/hooks.json
  files:
    .codebuddy-plugin/plugin.json:
      { name: $name, version: $version, description: $description, author: { name: $author } }
    .codebuddy-plugin/marketplace.json:
      name: $name
      owner: { name: $author }
      metadata: { description: $description }
      plugins: [{ name: $name, source: ./, description: $description }]
  marketplace: .codebuddy-plugin/marketplace.json
  install: ["codebuddy plugin marketplace add {dir}", "codebuddy plugin install {plugin}@{plugin}"]
  validate: ["codebuddy plugin validate {dir}"]

hooks:
  project: [.codebuddy/settings.json]
  local: [.codebuddy/settings.local.json]
  global: [$config/settings.json]
  key: [hooks]
  portable: true
  dialect:
    entry: { matcher: $matcher, hooks: [{ type: command, command: $command, timeout: $seconds }] }
    project_env: CODEBUDDY_PROJECT_DIR
    aliases: { Agent: Agent, execute_command: Bash, write_to_file: Write, read_file: Read }
    context: { hookSpecificOutput: { hookEventName: $event, additionalContext: $text } }
    warn: { systemMessage: $text }
    events:
      SessionStart: { context: true }
      UserPromptSubmit: { context: true, pass: { continue: true }, deny: &stop { continue: false, reason: $reason } }
      PreToolUse:
        deny:
          { hookSpecificOutput: { hookEventName: $event, permissionDecision: deny, permissionDecisionReason: $reason } }
        ask:
          { hookSpecificOutput: { hookEventName: $event, permissionDecision: ask, permissionDecisionReason: $reason } }
        rewrite: { hookSpecificOutput: { hookEventName: $event, modifiedInput: $input } }
      PostToolUse:
        { context: true, output: { hookSpecificOutput: { hookEventName: $event, updatedToolOutput: $output } } }
      PostToolUseFailure: {}
      SubagentStart: {}
      PostCompact: {}
      PermissionRequest:
        deny: { hookSpecificOutput: { hookEventName: $event, decision: { behavior: deny, message: $reason } } }
      Notification: {}
      Stop: { deny: *stop }
      SubagentStop: { deny: *stop }
      PreCompact: {}
      SessionEnd: {}

run:
  vendor: tencent
  model_flag: --model
  effort_flag: --effort
  effort_values: { minimal: minimal, low: low, medium: medium, high: high, xhigh: xhigh, max: max }
  prompt: positional
  resume: { id: [-r, "{id}"], last: [-c] }
account:
  config_dir_env: CODEBUDDY_CONFIG_DIR
  default_dir: ~/.codebuddy
  share: [CODEBUDDY.md, rules, skills, agents, commands, plugins]
