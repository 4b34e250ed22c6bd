name: Gemini CLI
detect: gemini
launch: gemini
evidence: { observed: 0.72.0, docs: https://geminicli.com/docs }
roots:
  home: { env: GEMINI_CLI_HOME, default: "~" }
  config: { default: $home/.gemini }
markers: [.gemini, GEMINI.md]
trust:
  project: trust the folder when Gemini CLI asks
  agent: approve each new or changed project agent when Gemini CLI asks; until then it is hidden
tools:
  {
    Bash: run_shell_command,
    Read: read_file,
    Write: write_file,
    Edit: replace,
    Grep: grep_search,
    Glob: glob,
    LS: list_directory,
    WebFetch: web_fetch,
    WebSearch: google_web_search,
    Agent: invoke_agent,
    Skill: activate_skill,
    AskUserQuestion: ask_user,
    TodoWrite: write_todos,
  }
mcp_tool: mcp_{server}_{tool}

context:
  mode: setting
  nested: on-use
  setting: { path: .gemini/settings.json, key: [context, fileName], syntax: json-comments, rejects_bom: true }
  reads: [GEMINI.md]
  imports: true
  global: [$config/GEMINI.md]
skills:
  project: [.agents/skills, .gemini/skills]
  global: [$home/.agents/skills, $config/skills]
  drops: [no-name, no-description]
  listing: { lists_manual: true }
  dedupes: true
agents:
  project: [.gemini/agents]
  global: [$config/agents]
  names: { rule: slug }
  drops: [no-name, no-description, link, unknown-key, bad-value]
  fields: { name: $name, description: $description, model: $model, tools: $tools }
  model: { pattern: ^gemini-\S+$ }
  tools:
    style: list
    without: [Agent]
    known: "^(\\*|mcp_\\*|mcp_[^_]+_.+|discovered_tool_.*|tracker_\\w+|glob|replace|grep_search|search_file_content|\
      read_file|read_many_files|write_file|write_todos|list_directory|run_shell_command|web_fetch|google_web_search|\
      activate_skill|ask_user|get_internal_docs|enter_plan_mode|exit_plan_mode|update_topic|complete_task|\
      invoke_agent|read_mcp_resource|list_mcp_resources)$"
  accepts:
    {
      kind: [local],
      display_name: string,
      temperature: number,
      max_turns: number,
      timeout_mins: number,
      mcp_servers: map,
    }
  renames: { maxTurns: max_turns }
  # It fails each call of an agent whose text has a variable that it cannot fill in.
  special: '\$(?=\{(?!(query|today|cliVersion|activeModel)\})\w+\})'
commands:
  namesakes: neither
  project: [.gemini/commands]
  global: [$config/commands]
  ext: .toml
  format: toml
  keeps: [description]
  body_key: prompt
  separator: ":"
  arguments: { all: "{{args}}", shell: "!{{command}}", special: '[!@]\{|\{\{args' }
mcp:
  project: [.gemini/settings.json]
  global: [$config/settings.json]
  syntax: json-comments
  rejects_bom: true
  key: [mcpServers]
  entries:
    stdio: { command: $command, args: $args, env: $env }
    http: { type: http, url: $url, headers: $headers }
    sse: { type: sse, url: $url, headers: $headers }
  references: { syntax: "${NAME}", defaults: true, fields: [command, args, env, url, headers], expands: '\$[\w{]' }
plugins:
  global: [$config/extensions]
  shape: subdir
  marker: gemini-extension.json
holds:
  - {
      kind: skill,
      in: &settings [.gemini/settings.json, $config/settings.json],
      at: [skills, disabled],
      contains: $name,
    }
  - { kind: mcp, in: *settings, at: [mcp, excluded], contains: $name }
  - { kind: mcp, in: [$config/mcp-server-enablement.json], at: [$name, enabled], equals: false }
  - { kind: hook, in: *settings, at: [hooksConfig, disabled], contains: "tackroom:{name}" }
config_files:
  - { path: .gemini/settings.json, drop: [security.auth, telemetry, privacy, tools.sandbox, modelConfigs] }
  - { path: $config/settings.json, keep: [context.fileName, skills.enabled, hooksConfig, mcp.allowed] }
trust_records:
  - {
      topic: project,
      gates: [instructions, rule, skill, agent, command, mcp, hook],
      in: [$config/trustedFolders.json],
      at: [$project],
      equals: TRUST_FOLDER,
      ancestors: true,
    }
  - { topic: project, in: [$config/trustedFolders.json], at: [$project], equals: TRUST_PARENT, ancestors: true }
  - { topic: project, in: [$config/settings.json], at: [security, folderTrust, enabled], equals: false }
  - { topic: project, env: GEMINI_CLI_TRUST_WORKSPACE, equals: "true" }
  - { topic: agent, in: [$config/acknowledgments/agents.json], at: [$project, $name], digest: file }
root_only: [instructions, rule, skill, agent, command, mcp, hook, permission]
package_files: [{ path: .gemini }, { path: .agents/skills, to: .gemini/skills }]

catalog:
  folders: [{ kind: skill, path: .gemini/skills }]
  plugins:
    - file: gemini-extension.json
      rank: 90
      milliseconds: true
      context: GEMINI.md
      policies: policies
      installed_at: ~/.gemini/extensions/{plugin}

pack:
  root: ${extensionPath}
  parts: { skills: skills, agents: agents, commands: commands, mcp: gemini-extension.json, hooks: hooks/hooks.json }
  context_file: GEMINI.md
  files:
    gemini-extension.json: { name: $name, version: $version, description: $description }
  install: ["gemini extensions install {dir}"]
  validate: ["gemini extensions validate {dir}"]

hooks:
  project: [.gemini/settings.json]
  global: [$config/settings.json]
  syntax: json-comments
  rejects_bom: true
  key: [hooks]
  dedupes: true
  known_events:
    [
      SessionStart,
      SessionEnd,
      BeforeAgent,
      AfterAgent,
      BeforeModel,
      AfterModel,
      BeforeToolSelection,
      BeforeTool,
      AfterTool,
      PreCompress,
      Notification,
    ]
  dialect:
    entry:
      {
        matcher: $matcher,
        hooks: [{ name: "tackroom:{name}", type: command, command: $command, timeout: $milliseconds }],
      }
    project_env: GEMINI_PROJECT_DIR
    fields: { last_assistant_message: prompt_response, tool_response: tool_response.llmContent }
    values: { notification_type: { ToolPermission: permission_prompt } }
    context: { hookSpecificOutput: { hookEventName: $event, additionalContext: $text } }
    warn: { systemMessage: $text }
    events:
      # With -p, context is put before the prompt, and a /command is then no longer expanded.
      SessionStart: { context: true, holds_context: true, adds: { prefer_prompt_context: true } }
      UserPromptSubmit: { name: BeforeAgent, context: true, deny: &deny { decision: deny, reason: $reason } }
      PreToolUse:
        name: BeforeTool
        deny: *deny
        # It takes "ask" too, but with -p it then waits for ever.
        rewrite: { hookSpecificOutput: { hookEventName: $event, tool_input: $input } }
        rewrite_merges: true
        stop: &stop { continue: false, stopReason: $reason }
      PostToolUse:
        {
          name: AfterTool,
          context: true,
          output: { decision: deny, reason: $output },
          output_hides_context: true,
          stop: *stop,
        }
      Notification: {}
      Stop: { name: AfterAgent, deny: { decision: block, reason: $reason } }
      PreCompact:
        name: PreCompress
        when: { trigger: [manual] }
        caveat: only a manual compaction runs it, as the automatic event fires before every model call
      SessionEnd: {}

# Its policy files are read only if `policyPaths` names them, and that would switch off the user's own.
permissions: { no_allow: a project's allow there would undo a deny of the user's }

run:
  vendor: google
  default_for: [google]
  model_flag: --model
  models: [gemini-2.5-pro, gemini-2.5-flash]
  prompt: --prompt-interactive
  resume: { id: [--resume, "{id}"], last: [--resume, latest] }
heuristics:
  idle: [Type your message]
account:
  config_dir_env: GEMINI_CLI_HOME
  default_dir: "~"
  share: [.gemini/GEMINI.md, .gemini/agents, .gemini/commands, .gemini/skills, .gemini/extensions, .agents/skills]
  share_state: [.gemini/tmp]
  credentials:
    - .gemini/oauth_creds.json
    - .gemini/google_accounts.json
    - .gemini/gemini-credentials.json
    - .gemini/mcp-oauth-tokens.json
    - .gemini/a2a-oauth-tokens.json
    - .gemini/.env

headless:
  api: gemini
  args: [--model=gemini-2.5-flash, --approval-mode=yolo]
  env:
    GOOGLE_GENAI_USE_VERTEXAI: "true"
    GOOGLE_API_KEY: dummy
    GOOGLE_VERTEX_BASE_URL: "{url}"
    GEMINI_CLI_TRUST_WORKSPACE: "true"
    GEMINI_CLI_NO_RELAUNCH: "true"
    NODE_COMPILE_CACHE: "{cache}/node"
    GEMINI_TELEMETRY_ENABLED: "false"
  settings:
    .gemini/settings.json:
      { privacy.usageStatisticsEnabled: false, general.enableAutoUpdate: false, security.auth.selectedType: vertex-ai }
  prompt: ["--prompt={prompt}"]
  command: { prompt: "/{name} {args}", without_hooks: { .gemini/settings.json: { hooksConfig.enabled: false } } }
  tools:
    shell: { name: run_shell_command, input: { command: "{command}" } }
    read: { name: read_file, input: { file_path: "{path}" } }
    write: { name: write_file, input: { file_path: "{path}", content: "{text}\n" } }
    edit:
      { name: replace, input: { file_path: "{path}", instruction: Edit, old_string: "{old}", new_string: "{text}" } }
    agent: { name: invoke_agent, input: { agent_name: "{agent}", prompt: "{task}" } }
    agent_done: { name: complete_task, input: { result: done } }
    mcp: { name: "mcp_{server}_{tool}" }
  acknowledge: { agents: .gemini/agents, file: .gemini/acknowledgments/agents.json }
  user_agent: GeminiCLI
  runs:
    - { path: .gemini/settings.json, key: [tools, discoveryCommand] }
    - { path: .gemini/settings.json, key: [mcp, serverCommand] }
  refusals:
    - "^Tool execution (blocked|denied)"
    - "denied by policy"
    - "^Path not in workspace"
    - '^Tool "\S+" not found'
  timeout_seconds: 90
