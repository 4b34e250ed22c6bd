name: Antigravity
detect: agy
launch: agy
# Some versions load nothing from the project without this.
launch_files: [{ flag: --add-dir, path: . }]
evidence: { docs: https://antigravity.google/docs }
roots:
  config: { default: ~/.gemini/config }
markers: [.agents/rules, .agents/hooks.json, .agents/mcp_config.json]
tools:
  {
    Bash: run_command,
    Read: view_file,
    Write: write_to_file,
    Edit: replace_file_content,
    Grep: grep_search,
    Glob: find_by_name,
    LS: list_dir,
    WebFetch: read_url_content,
    WebSearch: search_web,
    Agent: invoke_subagent,
    AskUserQuestion: ask_question,
  }

context:
  mode: native
  nested: on-use
  reads: [GEMINI.md]
  max_bytes: 24576
  max_is_per_file: true
  global: [$config/AGENTS.md, { path: ~/.gemini/GEMINI.md, cross: serves }]
rules:
  project: [.agents/rules]
  global: [$config/rules]
  always: { trigger: always_on, description: $description }
  scoped: { trigger: glob, globs: $globs, description: $description }
  on_request: { trigger: model_decision, description: $description }
  manual: { trigger: manual }
skills:
  project: [.agents/skills]
  global: [$config/skills]
agents:
  project: [.agents/agents]
  global: [$config/agents]
  fields: { name: $name, description: $description, subagent: true, model: $model, tools: $tools }
  model: { pattern: ^(flash|pro)$ }
  tools: { style: list }
  accepts: { subagent: boolean }
commands:
  as_skill: only
mcp:
  project: [.agents/mcp_config.json]
  global: [$config/mcp_config.json]
  syntax: jsonc
  key: [mcpServers]
  entries:
    stdio: { command: $command, args: $args, env: $env }
    http: { serverUrl: $url, headers: $headers }
  references: { inherits: true }
plugins:
  project: [.agents/plugins]
  global: [$config/plugins]
  shape: subdir
  marker: plugin.json
holds:
  - {
      kind: mcp,
      in: [.agents/mcp_config.json, $config/mcp_config.json],
      at: [mcpServers, $name, disabled],
      equals: true,
    }
  - { kind: hook, in: [.agents/hooks.json, $config/hooks.json], at: [tackroom, enabled], equals: false }

catalog:
  plugins: [{ file: .antigravity-plugin/plugin.json, rank: 80 }]

pack:
  # A hook starts in the folder of its hooks.json.
  root: .
  parts:
    rules: rules
    skills: skills
    agents: agents
    mcp: mcp_config.json
    hooks: { path: hooks.json, key: ["tackroom-{scope}"] }
  # No variable is documented for a plugin's server, so the launcher is sought where `agy` installs it.
  launcher: { args: [-e, "require(os.homedir()+'/.gemini/config/plugins/{plugin}/runtime/launch.cjs').main()"] }
  files:
    plugin.json: { name: $name, description: $description }
  install: ["agy plugin install {dir}"]
  validate: ["agy plugin validate --strict {dir}"]

hooks:
  project: [.agents/hooks.json]
  global: [$config/hooks.json]
  key: [tackroom]
  # Every top-level key names a set of hooks.
  any_key: true
  dialect:
    entry: { command: $command, timeout: $seconds }
    fields:
      {
        session_id: conversationId,
        cwd: workspacePaths.0,
        prompt: lastUserInput,
        tool_name: toolCall.name,
        tool_input: toolCall.args,
      }
    arguments: { CommandLine: command, TargetFile: file_path, AbsolutePath: file_path, CodeContent: content }
    aliases: { multi_replace_file_content: Edit }
    mcp_call: { tool: call_mcp_tool, server: ServerName, name: ToolName, input: Arguments }
    context: { injectSteps: [{ systemMessage: { systemMessage: $text } }] }
    events:
      SessionStart: { context: true }
      UserPromptSubmit:
        name: PreInvocation
        # It fires before every model call.
        once_per_prompt: invocationNum
        context: { injectSteps: [{ ephemeralMessage: $text }] }
        deny: { injectSteps: [{ ephemeralMessage: $reason }], terminationBehavior: terminate }
      PreToolUse:
        entry: &group { matcher: $matcher, hooks: [{ command: $command, timeout: $seconds }] }
        deny: { decision: deny, reason: $reason }
        ask: { decision: ask, reason: $reason }
      PostToolUse: { entry: *group, pass: {} }
      Stop: { deny: { decision: continue, reason: $reason } }

run:
  vendor: google
  model_flag: --model
  effort_flag: --effort
  effort_values: { low: low, medium: medium, high: high, xhigh: xhigh, max: max }
  prompt: --prompt-interactive
  resume: { id: [--conversation, "{id}"], last: [--continue] }
