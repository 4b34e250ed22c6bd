name: DeepSeek Harness
detect: dsh
launch: dsh
# DSH reads no project patch by itself.
launch_files: [{ flag: --patch, path: .dsh/tackroom.patch.yml }]
evidence: { observed: 0.1.0-rc.8, docs: https://github.com/deepseek-ai/deepseek-harness }
roots:
  config: { env: DSH_HOME, default: ~/.dsh }
markers: [.dsh]
tools:
  {
    Bash: bash,
    Read: read,
    Write: write,
    Edit: edit,
    Grep: grep,
    Glob: glob,
    WebSearch: web_search,
    Agent: subagent,
    Skill: skill,
    TodoWrite: todo_write,
  }
mcp_tool: mcp__{server}__{tool}

context:
  mode: native
  nested: on-use
  reads: [CLAUDE.md, AGENTS.local.md]
  max_bytes: 65536
  max_omits_file: true
  global: [$config/AGENTS.md]
skills:
  project: [.agents/skills, .dsh/skills]
  global: [~/.agents/skills, $config/skills]
  dedupes: true
  names: { rule: kebab }
  drops: [no-name, no-description, loose-yaml]
  listing: { description_chars: 500 }
agents:
  project: &project [{ path: .dsh/tackroom.patch.yml, local: true }]
  global: &global [$config/cordis.patch.yml]
  shape: structured
  syntax: yaml-list
  names: { rule: word, max: 64 }
  fields:
    insert:
      - id: tackroom-{scope}-agent-{name}
        name: "@deepseek-ai/dsh-tool-subagent"
        # Two rows with one tool's or server's name stop DSH from starting, so each yields to any later one.
        disabled:
          $js: >-
            try { ctx.get('loader').resolve('include').options.config.patches.flatMap((patch) => patch.insert ?? [])
            .findLast((row) => row.config?.toolName === '{name}').id !== 'tackroom-{scope}-agent-{name}' } catch { false }
        config:
          {
            provider: spawn,
            toolName: $name,
            persona: $body,
            agentOptions: { model: $model },
            toolFilter: { allow: $tools },
          }
  model: { pattern: ^deepseek-\S+$ }
  # A wildcard or an unknown name makes every call of the agent fail.
  tools: { style: list, exact: true }
commands:
  as_skill: only
mcp:
  project: *project
  global: *global
  syntax: yaml-list
  names: { rule: word, max: 32 }
  entries:
    stdio:
      insert:
        - id: tackroom-{scope}-mcp-{name}
          name: "@deepseek-ai/dsh-mcp-client"
          disabled: &yields
            $js: >-
              try { ctx.get('loader').resolve('include').options.config.patches.flatMap((patch) => patch.insert ?? [])
              .findLast((row) => row.config?.serverName === '{name}').id !== 'tackroom-{scope}-mcp-{name}' } catch { false }
          config: { serverName: $name, transport: stdio, command: $command, args: $args, env: $env }
    http:
      insert:
        - id: tackroom-{scope}-mcp-{name}
          name: "@deepseek-ai/dsh-mcp-client"
          disabled: *yields
          config: { serverName: $name, transport: streamable-http, url: $url, headers: $headers }
  references: { style: js, defaults: true, fields: [command, args, env, url, headers] }
config_files:
  - { path: .dsh/tackroom.patch.yml, drop: &provider ["*llm*", "*-model", "*credential*", "*telemetry*", settings] }
  - { path: $config/cordis.patch.yml, drop: *provider }

pack:
  parts:
    skills: skills
    agents: cordis.patch.yml
    mcp: cordis.patch.yml
    hooks:
      path: cordis.patch.yml
      carrier: { bundle: dsh, row: { insert: [{ id: "tackroom-{scope}-hooks", name: "{plugin}/runtime/dsh.mjs" }] } }
  # `baseUrl` is the profile's folder, where the bundle is a dependency.
  launcher:
    args:
      [{ $js: "process.getBuiltinModule('node:module').createRequire(baseUrl).resolve('{plugin}/runtime/launch.cjs')" }]
  files:
    package.json:
      {
        name: $name,
        version: $version,
        description: $description,
        author: $author,
        dsh: { bundle: { patch: ./cordis.patch.yml } },
      }
    cordis.patch.yml:
      - insert:
          - id: tackroom-{scope}-skills
            name: "@deepseek-ai/dsh-skill-filesystem"
            config:
              providerName: tackroom-{scope}
              includeDefaultRoots: false
              watch: false
              customSkillDirs:
                - $js: "process.getBuiltinModule('node:module').createRequire(baseUrl).resolve('{plugin}/package.json').replace(/package.json$/, 'skills')"
  install: ["dsh plugin --profile web add {dir}"]

hooks:
  project: *project
  global: *global
  syntax: yaml-list
  carrier: { bundle: dsh, row: { insert: [{ id: "tackroom-{scope}-hooks", name: $path }] }, registers_skills: true }
  dialect:
    arguments: { path: file_path }
    aliases: { str_replace_editor: Edit, pwsh: Bash }
    tool_modes: { str_replace_editor: { argument: command, tools: { view: Read, create: Write } } }
    events:
      SessionStart: { context: true }
      UserPromptSubmit: { context: true, deny: true }
      PreToolUse: { context: true, deny: true, ask: true, stop: true }
      PostToolUse: { context: true, output: true, stop: true }
      PostToolUseFailure: { context: true }
      PostCompact: {}
      Stop: { deny: true }
      SubagentStop: { deny: true }
      SessionEnd: {}

run:
  vendor: deepseek
  default_for: [deepseek]
  # DSH ships no terminal interface, so the pane holds the server of its browser interface.
  args: [--profile, web]
account:
  config_dir_env: DSH_HOME
  default_dir: ~/.dsh
  share: [AGENTS.md, skills]

headless:
  api: openai-chat
  args: [--profile, headless]
  env:
    DEEPSEEK_BASE_URL: "{url}"
    DEEPSEEK_API_KEY: dummy
    DSH_PERMISSION_MODE: danger-full-access
    DSH_TELEMETRY_DISABLED: "1"
    NODE_COMPILE_CACHE: "{cache}/node"
  prompt: [--, --, "{prompt}"]
  command: { prompt: "/{name} {args}", several: true }
  tools:
    shell: { name: bash, input: { command: "{command}", description: Run } }
    read: { name: read, input: { file_path: "{path}" } }
    write: { name: write, input: { file_path: "{path}", content: "{text}\n" } }
    edit: { name: edit, input: { file_path: "{path}", old_string: "{old}", new_string: "{text}" } }
    agent: { name: "{agent}", input: { description: Task, prompt: "{task}" } }
    mcp: { name: "mcp__{server}__{tool}" }
  user_agent: deepseek-harness
  runs: [{ path: .dsh/tackroom.patch.yml, key: [] }]
  timeout_seconds: 90
