name: Claude Code
detect: claude
launch: claude
evidence: { observed: 2.1.358, docs: https://code.claude.com/docs }
roots:
  config: { env: CLAUDE_CONFIG_DIR, default: ~/.claude }
  state: { env: CLAUDE_CONFIG_DIR, default: "~" }
markers: [.claude, CLAUDE.md]
scaffold: [.claude/agents]
trust:
  mcp: approve the project's servers when Claude Code asks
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
    Agent: Agent,
    Skill: Skill,
    AskUserQuestion: AskUserQuestion,
  }
mcp_tool: mcp__{server}__{tool}

context:
  mode: native
  nested: on-use
  hidden_by: [CLAUDE.md, .claude/CLAUDE.md]
  hidden_by_local: [CLAUDE.local.md]
  hidden_by_ancestors: true
  # An import in the root CLAUDE.md would reach Copilot twice.
  import_in: .claude/CLAUDE.md
  reads: [CLAUDE.md, .claude/CLAUDE.md, CLAUDE.local.md]
  imports: true
  global: [$config/CLAUDE.md]
rules:
  project: [.claude/rules]
  global: [$config/rules]
  always: {}
  # Copilot reads this folder too, and lists a scoped rule with its description.
  scoped: { description: $description, paths: $paths }
skills:
  namesakes: global-wins
  project: [.claude/skills]
  global: [$config/skills]
  expands: true
  listing: { description_chars: 1536, budget_chars: 23000, entry_chars: 5 }
  dedupes: true
agents:
  portable: true
  project: [.claude/agents]
  global: [$config/agents]
  drops: [no-name, no-description]
  fields:
    { name: $name, description: $description, model: $model, effort: $effort, tools: $tools, disallowedTools: $denied }
  model:
    {
      pattern: "^(claude-|(opus|sonnet|haiku|fable))",
      inherit: inherit,
      classes: { top: fable, standard: opus, light: sonnet, fast: haiku },
    }
  efforts: [low, medium, high, xhigh, max]
  tools: { style: comma, verbatim: true }
  accepts:
    {
      color: string,
      permissionMode: [default, manual, acceptEdits, auto, dontAsk, bypassPermissions, plan],
      maxTurns: number,
      skills: list,
      mcpServers: any,
      hooks: map,
      memory: string,
      background: boolean,
      isolation: string,
      initialPrompt: string,
    }
commands:
  namesakes: global-wins
  project: [.claude/commands]
  global: [$config/commands]
  keeps: all
  arguments: { all: $ARGUMENTS, first: 0, shell: "!`{command}`" }
  yields_to_skill: true
  listed: true
  separator: ":"
mcp:
  project: [.mcp.json]
  global: [$state/.claude.json]
  key: [mcpServers]
  refuses: [{ has: [url], lacks: [type, command] }]
  per_project: { path: $state/.claude.json, key: [projects, $project, mcpServers] }
  entries:
    stdio: { type: stdio, command: $command, args: $args, env: $env }
    http: { type: http, url: $url, headers: $headers }
    sse: { type: sse, url: $url, headers: $headers }
  references:
    { syntax: "${NAME}", defaults: true, fields: [command, args, env, url, headers], expands: '\$\{', inherits: true }
plugins:
  project: [.claude/settings.json, .claude/settings.local.json]
  global: [$config/settings.json]
  key: [enabledPlugins]
  switch: []
holds:
  - {
      kind: skill,
      in: &settings [.claude/settings.json, .claude/settings.local.json, $config/settings.json],
      at: [skillOverrides, $name],
      equals: "off",
    }
  - { kind: agent, in: *settings, at: [permissions, deny], contains: "Agent({name})" }
  - { kind: mcp, in: *settings, at: [disabledMcpjsonServers], contains: $name }
  - { kind: mcp, in: [$state/.claude.json], at: [projects, $project, disabledMcpServers], contains: $name }
  - { kind: hook, in: *settings, at: [disableAllHooks], equals: true }
config_files:
  - path: .claude/settings.json
    drop:
      &provider [
        apiKeyHelper,
        "*AuthRefresh",
        awsCredentialExport,
        otelHeadersHelper,
        "forceLogin*",
        "env.ANTHROPIC_*",
        "env.CLAUDE_CODE_USE_*",
        "env.CLAUDE_CODE_*TOKEN*",
        "env.*TELEMETRY*",
        "env.OTEL_*",
        "env.*_PROXY",
        enabledPlugins,
        extraKnownMarketplaces,
      ]
  - { path: .claude/settings.local.json, drop: *provider }
  - { path: $config/settings.json, keep: [pluginConfigs.agents-md@builtin, claudeMdExcludes, "skillListing*"] }
  - { path: $state/.claude.json, keep: [projects.$project.hasClaudeMdExternalIncludesApproved] }
trust_records:
  - { topic: mcp, in: *settings, at: [enableAllProjectMcpServers], equals: true }
  - { topic: mcp, in: *settings, at: [enabledMcpjsonServers], contains: $name }
  - { topic: mcp, in: [$state/.claude.json], at: [projects, $project, enabledMcpjsonServers], contains: $name }
root_only: [hook, permission]
package_files: [{ path: .claude/settings.json }, { path: .claude/settings.local.json }]

catalog:
  folders:
    - { kind: skill, path: .claude/skills }
    - { kind: agent, path: .claude/agents }
    - { kind: command, path: .claude/commands }
    - { kind: rule, path: .claude/rules }
  marketplaces: [{ file: .claude-plugin/marketplace.json, rank: 10 }]
  # It leads, as its dialect is the portable one.
  plugins: [{ file: .claude-plugin/plugin.json, rank: 10, adds: [skills, hooks, mcpServers], flat: true }]

pack:
  root: ${CLAUDE_PLUGIN_ROOT}
  root_in_text: true
  mcp_tool: mcp__plugin_{plugin}_{server}__{tool}
  context_chars: 10000
  parts:
    skills: skills
    agents:
      path: agents
      # A plugin's agent may not set `hooks`, `mcpServers` or `permissionMode`.
      accepts: { color: string, maxTurns: number, skills: list, memory: string, background: boolean, isolation: string }
    commands: commands
    mcp: .mcp.json
    hooks: hooks/hooks.json
  files:
    .claude-plugin/plugin.json: { name: $name, version: $version, description: $description, author: { name: $author } }
    .claude-plugin/marketplace.json:
      name: $name
      owner: { name: $author }
      metadata: { description: $description }
      plugins: [{ name: $name, source: ./, description: $description }]
  marketplace: .claude-plugin/marketplace.json
  install: ["claude plugin marketplace add {dir}", "claude plugin install {plugin}@{plugin}"]
  validate:
    ["claude plugin validate --strict {dir}", "claude plugin validate --strict {dir}/.claude-plugin/plugin.json"]

hooks:
  project: [.claude/settings.json]
  local: [.claude/settings.local.json]
  global: [$config/settings.json]
  key: [hooks]
  dedupes: true
  portable: true
  dialect:
    entry:
      matcher: $matcher
      hooks:
        - type: command
          command: $command
          timeout: $seconds
          if: $if
          async: $async
          asyncRewake: $rewake
          statusMessage: $status
    verbatim: true
    aliases: { PowerShell: Bash }
    project_env: CLAUDE_PROJECT_DIR
    context: { hookSpecificOutput: { hookEventName: $event, additionalContext: $text } }
    warn: { systemMessage: $text }
    events:
      SessionStart: { context: true, stop: &stop { continue: false, stopReason: $reason } }
      UserPromptSubmit: { context: true, deny: &block { decision: block, reason: $reason }, stop: *stop }
      PreToolUse:
        context: true
        deny:
          { hookSpecificOutput: { hookEventName: $event, permissionDecision: deny, permissionDecisionReason: $reason } }
        ask:
          { hookSpecificOutput: { hookEventName: $event, permissionDecision: ask, permissionDecisionReason: $reason } }
        allow: { hookSpecificOutput: { hookEventName: $event, permissionDecision: allow } }
        rewrite: { hookSpecificOutput: { hookEventName: $event, updatedInput: $input } }
        stop: *stop
      PostToolUse:
        context: true
        deny: *block
        output: { hookSpecificOutput: { hookEventName: $event, updatedToolOutput: $output } }
        stop: *stop
      PostToolUseFailure: { context: true, deny: *block, stop: *stop }
      PermissionRequest:
        deny: { hookSpecificOutput: { hookEventName: $event, decision: { behavior: deny, message: $reason } } }
        allow: { hookSpecificOutput: { hookEventName: $event, decision: { behavior: allow } } }
        rewrite: { hookSpecificOutput: { hookEventName: $event, decision: { updatedInput: $input } } }
        stop: *stop
        ignores_exit: true
      Notification: {}
      Stop: { context: true, deny: *block, stop: *stop }
      SubagentStart: { context: true }
      SubagentStop: { context: true, deny: *block, stop: *stop }
      PreCompact: { deny: *block }
      PostCompact: {}
      SessionEnd: {}
      # No other harness has these, so nothing needs translating.
      Setup: &own { verbatim: true }
      InstructionsLoaded: *own
      UserPromptExpansion: *own
      MessageDisplay: *own
      PostToolBatch: *own
      PermissionDenied: *own
      TaskCreated: *own
      TaskCompleted: *own
      TeammateIdle: *own
      StopFailure: *own
      Interrupt: *own
      ConfigChange: *own
      CwdChanged: *own
      DirectoryAdded: *own
      FileChanged: *own
      WorktreeCreate: *own
      WorktreeRemove: *own
      PreModelSwitch: *own
      PostModelSwitch: *own
      PreSkillShellCommand: *own
      Elicitation: *own
      ElicitationResult: *own

permissions:
  project: [.claude/settings.json]
  local: [.claude/settings.local.json]
  global: [$config/settings.json]
  key: [permissions]
  style: portable

run:
  vendor: anthropic
  default_for: [anthropic]
  model_flag: --model
  effort_flag: --effort
  effort_values: { low: low, medium: medium, high: high, xhigh: xhigh, max: max }
  models: [fable, opus, sonnet, haiku]
  prompt: positional
  commands: [agents, attach, auth, doctor, import, install, kill, logs, mcp, plugin, purge, rm, stop, update, upgrade]
  resume: { id: [--resume, "{id}"], last: [--continue] }
account:
  config_dir_env: CLAUDE_CONFIG_DIR
  default_dir: ~/.claude
  share: [plugins, agents, commands, skills, rules, CLAUDE.md]
  share_state: [projects, todos]
  credentials: [.credentials.json, .claude.json, settings.json]
readiness:
  docs: https://code.claude.com/docs/en/best-practices
  checks:
    - {
        id: subagents,
        label: Subagents folder (.claude/agents),
        kind: dir-exists,
        path: .claude/agents,
        fix: tackroom init --scaffold,
        optional: true,
      }

headless:
  api: anthropic-messages
  args: [--print, "--allowedTools=Bash,Read,Write,Edit,Agent,Skill"]
  env:
    ANTHROPIC_BASE_URL: "{url}"
    ANTHROPIC_API_KEY: dummy
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: "1"
    CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "20000"
  prompt: stdin
  command: { prompt: "/{name} {args}" }
  tools:
    shell: { name: Bash, input: { command: "{command}" } }
    read: { name: Read, input: { file_path: "{path}" } }
    write: { name: Write, input: { file_path: "{path}", content: "{text}\n" } }
    edit: { name: Edit, input: { file_path: "{path}", old_string: "{old}", new_string: "{text}" } }
    agent:
      {
        name: Agent,
        input: { subagent_type: "{agent}", description: Task, prompt: "{task}", run_in_background: false },
      }
    mcp: { name: "mcp__{server}__{tool}", permit: ["--allowedTools=mcp__{server}"] }
  user_agent: claude-cli
  bare_skill: "^- {name}$"
  refusals:
    - "^Permission to use .* has been denied"
    - "denied by your permission settings"
    - "^Claude requested permissions to"
    - '^PreToolUse:\S+ hook (blocking )?error'
    - '^Hook PreToolUse:\S+ denied'
    - "No such tool available"
  timeout_seconds: 90
