name: Cursor
detect: cursor-agent
launch: agent
evidence: { docs: https://cursor.com/docs }
roots:
  config: { default: ~/.cursor }
markers: [.cursor, .cursorrules]
trust:
  project: trust the workspace when Cursor asks
  mcp: approve each server with `agent mcp enable NAME`
tools: { Bash: Shell, Read: Read, Write: Write, Edit: Write, Grep: Grep, Agent: Task }
mcp_tool: MCP:{tool}

context:
  mode: native
  nested: on-use
  reads: [CLAUDE.md, .cursorrules]
rules:
  project: [.cursor/rules]
  global: [{ path: $config/rules, caveat: the CLI finds global rules only for projects under the home folder }]
  ext: .mdc
  # Its frontmatter parser is not YAML: values go unquoted, on one line.
  format: plain
  always: { description: $description, alwaysApply: true }
  scoped: { description: $description, globs: $globs, alwaysApply: false }
  on_request: { description: $description, alwaysApply: false }
  manual: { alwaysApply: false }
skills:
  project:
    [.agents/skills, .cursor/skills, { path: .claude/skills, cross: serves }, { path: .codex/skills, cross: serves }]
  global:
    [
      ~/.agents/skills,
      $config/skills,
      { path: ~/.claude/skills, cross: serves },
      { path: ~/.codex/skills, cross: serves },
    ]
  names: { rule: kebab, max: 64 }
agents:
  project: [.cursor/agents, { path: .claude/agents, cross: sees }, { path: .codex/agents, cross: sees }]
  global: [$config/agents, { path: ~/.claude/agents, cross: sees }, { path: ~/.codex/agents, cross: sees }]
  dedupes: true
  fields: { name: $name, description: $description, model: $model, readonly: $readonly }
  model: { pattern: '^[^/\s]+$', inherit: inherit, effort_suffix: "[effort={effort}]" }
  efforts: [low, medium, high, xhigh, max]
  tools: { style: none, caveat: "it has no tool list, only `readonly`" }
  accepts: { readonly: boolean, is_background: boolean }
  renames: { background: is_background }
commands:
  project: [.cursor/commands]
  global: [$config/commands]
  as_skill: also
mcp:
  project: [.cursor/mcp.json]
  global: [$config/mcp.json]
  syntax: jsonc
  key: [mcpServers]
  entries:
    stdio: { type: stdio, command: $command, args: $args, env: $env }
    http: { url: $url, headers: $headers }
    sse: { url: $url, headers: $headers }
  references:
    syntax: "${env:NAME}"
    fields: [command, args, env, url, headers]
    expands: '\$\{'
    project_root: ${workspaceFolder}
holds:
  - { kind: mcp, in: [.cursor/mcp.json, $config/mcp.json], at: [mcpServers, $name, disabled], equals: true }
plugins:
  global: [$config/plugins/local]
  shape: subdir
  marker: .cursor-plugin/plugin.json

catalog:
  folders: [{ kind: skill, path: .cursor/skills }, { kind: rule, path: .cursor/rules }]
  marketplaces: [{ file: .cursor-plugin/marketplace.json, rank: 40 }]
  plugins: [{ file: .cursor-plugin/plugin.json, rank: 50 }]

pack:
  root: ${CURSOR_PLUGIN_ROOT}
  parts: { rules: rules, skills: skills, agents: agents, commands: commands, mcp: mcp.json, hooks: hooks/hooks.json }
  files:
    .cursor-plugin/plugin.json: { name: $name, version: $version, description: $description, author: { name: $author } }
    .cursor-plugin/marketplace.json:
      name: $name
      owner: { name: $author }
      metadata: { description: $description }
      plugins: [{ name: $name, source: ./, description: $description }]
  marketplace: .cursor-plugin/marketplace.json
  # It follows no link that leaves this folder.
  install: ["mkdir -p ~/.cursor/plugins/local/{plugin}", "cp -R {dir}/. ~/.cursor/plugins/local/{plugin}"]

hooks:
  project: [.cursor/hooks.json, { path: .claude/settings.json, cross: sees }]
  local: [{ path: .claude/settings.local.json, cross: sees }]
  global: [$config/hooks.json, { path: ~/.claude/settings.json, cross: sees }]
  key: [hooks]
  seed: { version: 1 }
  dialect:
    # Its own `failClosed` blocks on empty output, and the only reply that lets a call through skips the user's approval.
    entry: { command: $command, matcher: $matcher, timeout: $seconds }
    aliases: { Delete: Edit }
    project_env: CURSOR_PROJECT_DIR
    caller_env: CURSOR_VERSION
    fields:
      {
        session_id: conversation_id,
        cwd: cwd|workspace_roots.0,
        tool_response: tool_output,
        stop_hook_active: loop_count,
        agent_type: subagent_type,
        error: error_message,
      }
    context: { additional_context: $text }
    events:
      SessionStart: { name: sessionStart, context: true }
      UserPromptSubmit:
        name: beforeSubmitPrompt
        context: true
        pass: { continue: true }
        deny: { continue: false, user_message: $reason }
        caveat: context on a prompt is undocumented, and `agent -p` skips this event
      PreToolUse:
        name: preToolUse
        deny: { permission: deny, user_message: $reason, agent_message: $reason }
        rewrite: { permission: allow, updated_input: $input }
      PostToolUse: { name: postToolUse, context: true }
      Stop: { name: stop, deny: { followup_message: $reason } }
      SubagentStop: { name: subagentStop, deny: { followup_message: $reason } }
      PreCompact: { name: preCompact }
      SessionEnd: { name: sessionEnd }
      PostToolUseFailure: { name: postToolUseFailure }
      SubagentStart: { name: subagentStart }

# Nothing shows that a list in `.cursor/cli.json` adds to the user's own, and does not replace it.
permissions: { no_allow: its rules tell commands apart in another way }

run:
  vendor: cursor
  model_flag: --model
  prompt: positional
  resume: { id: [--resume, "{id}"], last: [--continue] }
