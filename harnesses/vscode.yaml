# The editor's own agent, which its documents call Local. A session that it hands to Copilot CLI is that harness.
name: GitHub Copilot in VS Code
detect: code
editor: true
evidence: { docs: https://code.visualstudio.com/docs/agent-customization/overview }
markers: [.vscode/mcp.json, .github/prompts, .github/chatmodes, .github/instructions]
trust:
  project: trust the workspace when VS Code asks
  mcp: confirm each server when VS Code first starts it
tools:
  {
    Bash: run_in_terminal,
    Read: read_file,
    Write: create_file,
    Edit: replace_string_in_file,
    Grep: grep_search,
    Glob: file_search,
    WebFetch: fetch_webpage,
    Agent: runSubagent,
  }
mcp_tool: mcp_{server}_{tool}

# It has no `nested`: a subfolder's AGENTS.md is read only with `chat.useNestedAgentsMdFiles`, which is off by default.
context:
  mode: native
  reads: [.github/copilot-instructions.md, CLAUDE.md, .claude/CLAUDE.md, CLAUDE.local.md]
  global: [~/.claude/CLAUDE.md]
rules:
  project: [.github/instructions, { path: .claude/rules, cross: serves, ext: .md }]
  global: [~/.copilot/instructions, { path: ~/.claude/rules, cross: serves, ext: .md }]
  ext: .instructions.md
  always: { applyTo: "**" }
  scoped: { applyTo: $globs }
  on_request: { description: $description }
  manual: {}
skills:
  project: [.agents/skills, .github/skills, { path: .claude/skills, cross: serves }]
  global: [~/.agents/skills, ~/.copilot/skills, { path: ~/.claude/skills, cross: serves }]
  dedupes: true
  names: { rule: kebab, max: 64 }
agents:
  project:
    - .github/agents
    # The older form of an agent, which is read but never written.
    - { path: .github/chatmodes, cross: serves, ext: .chatmode.md }
    - { path: .claude/agents, cross: sees, ext: .md }
  global: [~/.copilot/agents]
  ext: .agent.md
  fields: { name: $name, description: $description, model: $model, tools: $tools }
  model: { pattern: ".", explicit_only: true }
  tools:
    style: list
    # Single tools, since a whole set such as `edit` would grant more.
    names:
      Bash: execute/runInTerminal
      Read: read/readFile
      Write: edit/createFile
      Edit: edit/editFiles
      Grep: search/textSearch
      Glob: search/fileSearch
      WebFetch: web/fetch
      Agent: agent/runSubagent
      AskUserQuestion: vscode/askQuestions
    implies: { Edit: Write }
    mcp: "{server}/{tool}"
  accepts:
    {
      name: string,
      model: list,
      argument-hint: string,
      agents: list,
      handoffs: list,
      hooks: map,
      target: string,
      infer: boolean,
      mcp-servers: any,
      disable-model-invocation: boolean,
      user-invocable: boolean,
    }
# It has no placeholder for arguments: what the user types follows the prompt.
commands:
  project: [.github/prompts]
  ext: .prompt.md
  keeps: [description, argument-hint]
  as_skill: also
  keeps_file: true
  own_text: '\$\{(selection|selectedText|file|workspaceFolder)\w*\}|#(tool|file):'
  limits: { tools: "", agent: "^(?!agent$)", mode: "^(?!agent$)" }
# The user's own servers are in a profile, whose folder differs by system and by profile.
mcp:
  project: [.vscode/mcp.json, { path: .mcp.json, cross: sees, key: [mcpServers] }]
  syntax: jsonc
  key: [servers]
  dedupes: true
  entries:
    stdio: { type: stdio, command: $command, args: $args, env: $env }
    http: { type: http, url: $url, headers: $headers }
    sse: { type: sse, url: $url, headers: $headers }
  references:
    syntax: "${env:NAME}"
    fields: [command, args, env, url, headers]
    expands: '\$\{'
    own: '\$\{((input|config|command|workspaceFolder):[^}]+|workspaceFolderBasename|userHome|pathSeparator|/)\}'
    project_root: ${workspaceFolder}
    inherits: true

hooks:
  # It runs Claude Code's hooks only with `chat.useClaudeHooks`.
  project: [.github/hooks/tackroom-vscode.json, { path: .claude/settings.json, cross: sees, shape: structured }]
  local:
    [.github/hooks/tackroom-vscode.local.json, { path: .claude/settings.local.json, cross: sees, shape: structured }]
  global: [~/.copilot/hooks/tackroom-vscode.json, { path: ~/.claude/settings.json, cross: sees, shape: structured }]
  shape: structured-dir
  key: [hooks]
  # Copilot CLI's spelling, as the two share these folders.
  event_aliases:
    sessionStart: SessionStart
    userPromptSubmitted: UserPromptSubmit
    preToolUse: PreToolUse
    postToolUse: PostToolUse
    postToolUseFailure: PostToolUseFailure
    permissionRequest: PermissionRequest
    notification: Notification
    agentStop: Stop
    subagentStart: SubagentStart
    subagentStop: SubagentStop
    preCompact: PreCompact
    sessionEnd: SessionEnd
  dialect:
    # It ignores matchers. On Windows, `command` may go to cmd or PowerShell.
    entry: { type: command, command: $command, timeout: $seconds }
    # It sets no variable of its own.
    caller_fields: [hook_event_name, timestamp]
    # Copilot CLI runs this file too, and denies a call for a hook that fails.
    failure_denies: true
    fields: { session_id: session_id|sessionId }
    values: { source: { new: startup } }
    arguments: { filePath: file_path, path: file_path, oldString: old_string, newString: new_string }
    aliases: { multi_replace_string_in_file: Edit, insert_edit_into_file: Edit, edit_notebook_file: Edit }
    patch_tools: { apply_patch: input }
    batch_tools: { multi_replace_string_in_file: replacements }
    context: { hookSpecificOutput: { hookEventName: $event, additionalContext: $text } }
    warn: { systemMessage: $text }
    events:
      SessionStart: { context: true }
      UserPromptSubmit:
        context: true
        deny: { continue: false, stopReason: $reason }
        stop: &stop { continue: false, stopReason: $reason }
        caveat: context on a prompt is undocumented
      PreToolUse:
        context: true
        deny:
          { hookSpecificOutput: { hookEventName: $event, permissionDecision: deny, permissionDecisionReason: $reason } }
        ask:
          { hookSpecificOutput: { hookEventName: $event, permissionDecision: ask, permissionDecisionReason: $reason } }
        allow: { hookSpecificOutput: { hookEventName: $event, permissionDecision: allow } }
        rewrite: { hookSpecificOutput: { hookEventName: $event, updatedInput: $input } }
        stop: *stop
      PostToolUse: { context: true, deny: &block { decision: block, reason: $reason }, stop: *stop }
      Stop: { deny: { hookSpecificOutput: { hookEventName: $event, decision: block, reason: $reason } } }
      SubagentStart: { context: true }
      SubagentStop: { deny: *block }
      PreCompact: {}

permissions: { no_allow: its own approvals are settings of the editor }
