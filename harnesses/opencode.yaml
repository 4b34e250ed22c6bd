name: OpenCode
detect: opencode
launch: opencode
evidence: { observed: 1.19.5, docs: https://opencode.ai/docs }
roots:
  xdg: { env: XDG_CONFIG_HOME, default: ~/.config }
  config: { env: OPENCODE_CONFIG_DIR, default: $xdg/opencode }
  file: { env: OPENCODE_CONFIG, default: $config/opencode.json }
markers: [.opencode, opencode.json, opencode.jsonc]
tools:
  {
    Bash: bash,
    Read: read,
    Write: write,
    Edit: edit,
    Grep: grep,
    Glob: glob,
    WebFetch: webfetch,
    WebSearch: websearch,
    Agent: task,
    Skill: skill,
    AskUserQuestion: question,
    TodoWrite: todowrite,
  }
mcp_tool: "{server}_{tool}"

context:
  mode: native
  nested: on-use
  global: [{ path: $config/AGENTS.md, masks: [~/.claude/CLAUDE.md] }]
skills:
  project: [.agents/skills, .opencode/skills, { path: .claude/skills, cross: serves }]
  global: [~/.agents/skills, $config/skills, { path: ~/.claude/skills, cross: serves }]
  dedupes: true
  drops: [no-name, no-description]
  any_copy: true
  listing: { lists_manual: true }
agents:
  namesakes: merge
  project: [.opencode/agents, .opencode/agent]
  global: [$config/agents, $config/agent]
  drops: [bad-value]
  fields:
    {
      description: $description,
      mode: subagent,
      model: $model,
      options: { reasoningEffort: $effort },
      permission: $tools,
    }
  model: { pattern: '^[^/\s]+/\S+$' }
  efforts: [minimal, low, medium, high, xhigh]
  tools: { style: permissions, names: { Write: edit, LS: glob } }
  accepts:
    mode: [subagent, primary, all]
    color: { pattern: "^(#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info)$" }
    permission: { leaves: [allow, ask, deny] }
    temperature: number
    top_p: number
    steps: number
    variant: string
    hidden: boolean
  renames: { maxTurns: steps }
commands:
  project: [.opencode/commands, .opencode/command]
  global: [$config/commands, $config/command]
  keeps: [description]
  separator: /
  arguments: { all: $ARGUMENTS, first: 1, shell: "!`{command}`" }
  dedupes: true
mcp:
  namesakes: merge
  project: [{ path: opencode.json, instead: [opencode.jsonc, .opencode/opencode.jsonc, .opencode/opencode.json] }]
  global:
    - { path: $file, if_env: OPENCODE_CONFIG }
    - { path: $config/opencode.json, instead: [$config/opencode.jsonc] }
  syntax: jsonc
  key: [mcp]
  # OpenCode rewrites a config that lacks this key.
  seed: { $schema: "https://opencode.ai/config.json" }
  entries:
    stdio: { type: local, command: $argv, environment: $env }
    http: { type: remote, url: $url, headers: $headers }
    sse: { type: remote, url: $url, headers: $headers }
  references:
    { syntax: "{env:NAME}", fields: [command, args, env, url, headers], expands: '\{(env|file):', inherits: true }
holds:
  - {
      kind: skill,
      in: &config [opencode.json, opencode.jsonc, $config/opencode.json, $config/opencode.jsonc],
      at: [permission, skill, $name],
      equals: deny,
    }
  - { kind: agent, in: *config, at: [agent, $name, disable], equals: true }
  - { kind: mcp, in: *config, at: [mcp, $name, enabled], equals: false }
config_files:
  - { path: opencode.json, drop: &provider [provider, model, small_model, "*_providers", "agent.*.model"] }
  - { path: opencode.jsonc, drop: *provider }
  - { path: .opencode/opencode.json, drop: *provider }
  - { path: .opencode/opencode.jsonc, drop: *provider }
  - { path: $config/opencode.json, keep: &kept [$schema, instructions, skills] }
  - { path: $config/opencode.jsonc, keep: *kept }

catalog:
  folders: [{ kind: skill, path: .opencode/skills }]

pack:
  parts:
    skills: skills
    agents:
      path: config.json
      shape: structured
      key: [agent]
      fields:
        {
          description: $description,
          mode: subagent,
          model: $model,
          options: { reasoningEffort: $effort },
          permission: $tools,
          prompt: $body,
        }
    commands: { path: commands, format: plain }
    # OpenCode fills in no reference in what a plugin adds, so the loader does.
    mcp:
      path: config.json
      seed: {}
      references: { defaults: true, fields: [command, args, env, url, headers], inherits: true }
    hooks: hooks.mjs
  loader: { bundle: opencode-plugin, path: index.mjs }
  files:
    package.json: { name: $name, version: $version, description: $description, author: $author, main: ./index.mjs }
  install: ["opencode plugin --global {dir}"]

hooks:
  project: [.opencode/plugins/tackroom.js]
  local: [.opencode/plugins/tackroom.local.js]
  global: [$config/plugins/tackroom.js]
  shape: file-dir
  carrier: { bundle: opencode }
  dialect:
    arguments: { filePath: file_path, oldString: old_string, newString: new_string }
    patch_tools: { apply_patch: patchText }
    events:
      SessionStart: { context: true }
      UserPromptSubmit: { context: true, deny: true }
      PreToolUse: { context: true, deny: true, rewrite: true, stop: true }
      PostToolUse: { context: true, output: true, stop: true }
      Notification: {}
      Stop: { deny: true, caveat: "`opencode run` exits before a hook can keep it going; the TUI goes on" }
      SubagentStart: { context: true }
      SubagentStop: {}
      PreCompact: {}
      PostCompact: {}
      SessionEnd: {}

# A project's table of patterns replaces a plain `"bash": "ask"` of the user's, so even a deny could loosen.
permissions: { no_allow: a project's allow there would undo a deny of the user's }

run:
  model_flag: --model
  prompt: --prompt
  resume: { id: [--session, "{id}"], last: [--continue] }
heuristics:
  idle: [ctrl+p commands]
account:
  config_dir_env: XDG_DATA_HOME
  default_dir: ~/.local/share
  credentials: [opencode/auth.json, opencode/mcp-auth.json]

headless:
  api: openai-chat
  args: [run, --title=standin, --model=standin/standin, --auto]
  env:
    OPENCODE_CONFIG_CONTENT: '{"model":"standin/standin","enabled_providers":["standin"],"formatter":false,"lsp":false,"share":"disabled","snapshot":false,"provider":{"standin":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":"{url}/v1","apiKey":"dummy"},"models":{"standin":{"reasoning":true}}}}}'
    OPENCODE_DISABLE_MODELS_FETCH: "1"
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
    XDG_STATE_HOME: "{run}" # a lock left there would stall the next run
    npm_config_offline: "true"
  prompt: stdin
  command: { args: ["--command={name}"], prompt: "{args}" }
  tools:
    shell: { name: bash, input: { command: "{command}", description: Run } }
    read: { name: read, input: { filePath: "{path}" } }
    write: { name: write, input: { filePath: "{path}", content: "{text}\n" } }
    edit: { name: edit, input: { filePath: "{path}", oldString: "{old}", newString: "{text}" } }
    agent: { name: task, input: { subagent_type: "{agent}", description: Task, prompt: "{task}" } }
    mcp: { name: "{server}_{tool}" }
  user_agent: opencode
  runs:
    - { path: .opencode/plugins }
    - { path: .opencode/plugin }
    - { path: .opencode/tools }
    - { path: .opencode/tool }
    - { path: opencode.json, key: [plugin] }
    - { path: opencode.jsonc, key: [plugin] }
    - { path: .opencode/opencode.json, key: [plugin] }
    - { path: .opencode/opencode.jsonc, key: [plugin] }
  refusals:
    - "^The user has specified a rule which prevents"
    - "^The user rejected permission"
    - "^Model tried to call unavailable tool"
    - "The arguments provided to the tool are invalid: Model tried to call unavailable"
  timeout_seconds: 120
