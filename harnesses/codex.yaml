name: Codex
detect: codex
launch: codex
evidence: { observed: 0.177.3, docs: https://developers.openai.com/codex }
roots:
  config: { env: CODEX_HOME, default: ~/.codex }
markers: [.codex]
trust:
  project: trust the folder when Codex asks; until then its servers, agents and hooks are off
  hook: review and trust each hook with /hooks in Codex; it skips untrusted ones in silence
tools: { Bash: Bash, Write: apply_patch, Edit: apply_patch, Agent: collaborationspawn_agent }
mcp_tool: mcp__{server}__{tool}

context:
  mode: native
  nested: at-start
  hidden_by: [AGENTS.override.md]
  reads: [AGENTS.override.md]
  max_bytes: 32768
  max_setting: { in: [.codex/config.toml, $config/config.toml], at: [project_doc_max_bytes] }
  global: [{ path: $config/AGENTS.md, instead: [$config/AGENTS.override.md] }]
skills:
  project: [.agents/skills, .codex/skills]
  global: [~/.agents/skills, $config/skills]
  names: { max: 64 }
  drops: [no-description, bom, link]
  listing: { description_chars: 0 }
agents:
  project: [.codex/agents]
  global: [$config/agents]
  ext: .toml
  format: toml
  drops: [no-description, no-body]
  # An agent may hold any key of config.toml, and those are all in snake case.
  refuses:
    - { key: "[A-Z-]|^(color|effort|temperature|top_p|mode|prompt|kind|display_name|max_turns|timeout_mins|steps)$" }
    - { key: ^tools$, value: list }
    - { key: ^tools$, value: string }
  fields:
    {
      name: $name,
      description: $description,
      model: $model,
      model_reasoning_effort: $effort,
      sandbox_mode: $sandbox,
      developer_instructions: $body,
    }
  model: { pattern: '^(?!claude-|gemini-)[^/\s]+$' }
  efforts: [low, medium, high, xhigh, max, ultra]
  tools: { style: none, caveat: "it has no tool list, and a child keeps its parent's sandbox" }
  accepts: { sandbox_mode: [read-only, workspace-write, danger-full-access], nickname_candidates: list }
commands:
  names: { rule: word, max: 64 }
  as_skill: only
  skill_files: { agents/openai.yaml: "policy:\n  allow_implicit_invocation: false\n" }
  skill_labels: { agents/openai.yaml: "interface:\n  display_name: {title}\n  short_description: {summary}\n" }
mcp:
  namesakes: merge
  project: [.codex/config.toml]
  global: [$config/config.toml]
  syntax: toml
  key: [mcp_servers]
  refuses: [{ name: '\s' }, { has: [url, env] }]
  entries:
    stdio: { command: $command, args: $args, env: $env, env_vars: $forwarded }
    http: { url: $url, bearer_token_env_var: $bearer, http_headers: $headers, env_http_headers: $header_variables }
  references: { style: forward }
plugins:
  global: [$config/config.toml]
  syntax: toml
  key: [plugins]
  switch: [enabled]
holds:
  - { kind: skill, in: [$config/config.toml], at: [skills, config], contains: { name: $name, enabled: false } }
  - {
      kind: mcp,
      in: &config [.codex/config.toml, $config/config.toml],
      at: [mcp_servers, $name, enabled],
      equals: false,
    }
  - { kind: hook, in: *config, at: [features, hooks], equals: false }
first_checkout: [hook]
config_files:
  - { path: .codex/config.toml, drop: ["model_provider*", "profile*", "*_base_url", otel, notify, plugins] }
  - { path: $config/config.toml, keep: ["project_doc_*", project_root_markers, features.omit_skill_descriptions] }
trust_records:
  - {
      topic: project,
      gates: [mcp, agent, hook],
      in: [$config/config.toml],
      at: [projects, $project, trust_level],
      equals: trusted,
    }
  - { topic: hook, in: [$config/config.toml], at: [hooks, state, $name, trusted_hash], digest: handler }

catalog:
  folders: [{ kind: skill, path: .agents/skills }, { kind: skill, path: .codex/skills }]
  marketplaces: [{ file: .agents/plugins/marketplace.json, rank: 30 }]
  plugins: [{ file: .codex-plugin/plugin.json, rank: 40 }]

pack:
  root: ${PLUGIN_ROOT}
  parts:
    skills: skills
    mcp: { path: .mcp.json, syntax: json, key: [mcpServers] }
    hooks: hooks/hooks.json
  # A server's arguments expand no variable, but its `cwd` starts at the plugin's folder.
  launcher: { args: [runtime/launch.cjs], entry: { cwd: . } }
  files:
    .codex-plugin/plugin.json: { name: $name, version: $version, description: $description, author: { name: $author } }
    .agents/plugins/marketplace.json: { name: $name, plugins: [{ name: $name, source: { source: local, path: ./ } }] }
  marketplace: .agents/plugins/marketplace.json
  install: ["codex plugin marketplace add {dir}", "codex plugin add {plugin}@{plugin}"]

hooks:
  project: [.codex/hooks.json]
  global: [$config/hooks.json]
  key: [hooks]
  top_keys: [hooks, description]
  rejects_bom: true
  portable: true
  dialect:
    entry: { matcher: $matcher, hooks: [{ type: command, command: $command, timeout: $seconds }] }
    patch_tools: { apply_patch: command }
    context: { hookSpecificOutput: { hookEventName: $event, additionalContext: $text } }
    warn: { systemMessage: $text }
    events:
      SessionStart: { context: true }
      UserPromptSubmit: { context: true, deny: &block { decision: block, reason: $reason } }
      PreToolUse:
        context: true
        deny:
          { hookSpecificOutput: { hookEventName: $event, permissionDecision: deny, permissionDecisionReason: $reason } }
        rewrite: { hookSpecificOutput: { hookEventName: $event, permissionDecision: allow, updatedInput: $input } }
      # A blocking reason takes the place of the tool's result.
      PostToolUse: { context: true, output: { decision: block, reason: $output } }
      PermissionRequest:
        deny: { hookSpecificOutput: { hookEventName: $event, decision: { behavior: deny, message: $reason } } }
      Stop: { deny: *block }
      SubagentStart: { context: true }
      SubagentStop: { deny: *block }
      PreCompact: { deny: { continue: false, stopReason: $reason } }
      PostCompact: {}
      SessionEnd: {}
  config: $config/config.toml
  install: codex-toml
  events: { waiting: approval-requested, idle: agent-turn-complete }

permissions:
  project: [.codex/rules]
  global: [$config/rules]
  shape: file-dir
  ext: .rules
  style: prefix-rules
  server_key: disabled_tools
  no_allow: a command that its rules allow runs outside its sandbox

run:
  vendor: openai
  default_for: [openai]
  model_flag: --model
  effort_flag: -c
  effort_values:
    {
      low: model_reasoning_effort=low,
      medium: model_reasoning_effort=medium,
      high: model_reasoning_effort=high,
      xhigh: model_reasoning_effort=xhigh,
      max: model_reasoning_effort=max,
    }
  models: [gpt-6-astra, gpt-6.1-sol, gpt-6.1-luna, gpt-6.1-terra]
  prompt: positional
  # The shared background server would run every agent's hooks in the first agent's environment, and outlive a kill.
  args: [--no-daemon]
  commands:
    [agents, apply, archive, cloud, debug, delete, doctor, exec, fork, help, login, logout, mcp, resume, review, update]
  resume: { id: [resume, "{id}"], last: [resume, --last] }
account:
  config_dir_env: CODEX_HOME
  default_dir: ~/.codex
  share: [AGENTS.md, agents, skills, rules, hooks.json]
  share_state: [sessions, history.jsonl]
  credentials: [auth.json, .credentials.json, config.toml]

headless:
  api: openai-responses
  args:
    - exec
    - --skip-git-repo-check
    - --dangerously-bypass-hook-trust
    - --sandbox=danger-full-access
    - --config=model_provider="standin"
    - --config=model_providers.standin={name="standin",base_url="{url}/v1",wire_api="responses",env_key="STANDIN_KEY"}
    - --config=projects={{project:json}={trust_level="trusted"}}
    - --config=analytics.enabled=false
    - --config=mcp_optional_startup_grace_ms=20000
  env: { STANDIN_KEY: dummy }
  prompt: stdin
  command: { prompt: "${name} {args}", several: true }
  tools:
    shell: { name: exec_command, input: { cmd: "{command}" } }
    read: { name: exec_command, input: { cmd: "cat {path:sh}" } }
    write: { name: apply_patch, freeform: "*** Begin Patch\n*** Add File: {path}\n+{text}\n*** End Patch\n" }
    edit:
      { name: apply_patch, freeform: "*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{text}\n*** End Patch\n" }
    list_mcp: { name: exec, freeform: 'text(ALL_TOOLS.map((tool) => tool.name).join("\n"))' }
    agent:
      - {
          namespace: collaboration,
          name: spawn_agent,
          input: { agent_type: "{agent}", task_name: "task_{serial}", message: "{task}", fork_turns: none },
        }
      - { namespace: collaboration, name: wait_agent }
    mcp:
      namespace: "mcp__{server:snake}"
      name: "{tool:snake}"
      permit: ['--config=mcp_servers.{server}.default_tools_approval_mode="approve"']
      permit_in: .codex/config.toml
  user_agent: codex_exec
  # Below a plugin's manifest, a skill is listed as `plugin:name`.
  # A path may start with an alias, such as r0, which an earlier line defines.
  bare_skill: '^- (?:[\w.-]+:)?{name}: \(file: (?<built_in>\S*/\.system/|(?<root>\w+)/(?<=`\k<root>` = `[^`]*/\.system`[^]*))?'
  refusals: ["blocked by PreToolUse hook", "^exec_command failed: .*[Rr]ejected", "^unsupported call"]
  runs: [{ path: .codex/config.toml, key: [hooks] }]
  timeout_seconds: 90
