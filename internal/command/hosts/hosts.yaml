# The hosts that install, uninstall and doctor know. Host and HookStyle say what each key means.
#
# A file's path starts with one of the folders in Machine.folder, and may hold a "*".

- name: claude-desktop
  title: Claude Desktop
  built_in: web search, connectors and extensions
  tables: [[mcpServers]]
  server_files:
    user:
      - $applications/Claude/claude_desktop_config.json
      # The packaged app sees a private copy of the roaming folder.
      - $windows-local/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json

- name: claude-code
  title: Claude Code
  built_in: shell, file and web tools, plugins and connectors
  tables: [[mcpServers], [projects, "*", mcpServers]]
  server_files:
    user: [$claude-state/.claude.json]
    project: [$project/.mcp.json]
  hook_files:
    user: [$claude/settings.json]
    project: [$project/.claude/settings.json, $project/.claude/settings.local.json]
  hooks:
    start: SessionStart
    prompt: UserPromptSubmit
    tools: [PreToolUse, PreSkillShellCommand, PostToolUse, PostToolUseFailure]
    stop: Stop
    time_unit: 1s
    fail_closed: {key: onFailure, value: '"block"'}
    # It would use Git Bash, where that is installed.
    for_powershell: {key: shell, value: '"powershell"'}
    switches: [{key: disableAllHooks, value: "true"}]

- name: cursor
  title: Cursor
  built_in: shell, file and web tools
  tables: [[mcpServers]]
  server_files:
    user: [$home/.cursor/mcp.json]
    project: [$project/.cursor/mcp.json]
  hook_files:
    user: [$home/.cursor/hooks.json]
    project: [$project/.cursor/hooks.json]
  hooks:
    start: sessionStart
    prompt: beforeSubmitPrompt
    tools: [preToolUse, beforeShellExecution, beforeMCPExecution, postToolUse, postToolUseFailure]
    answer: afterAgentResponse
    stop: stop
    flat: true
    time_unit: 1s
    fail_closed: {key: failClosed, value: "true"}
    # It may build the payload's redirection around the command.
    bare_command: true

- name: vscode
  title: VS Code
  built_in: shell, file and web tools, and extensions
  tables: [[servers], [mcpServers], [mcp, servers]]
  server_files:
    user:
      - $applications/Code/User/mcp.json
      - $applications/Code/User/settings.json
      - $applications/Code/User/profiles/*/mcp.json
      - $applications/Code - Insiders/User/mcp.json
      - $applications/Code - Insiders/User/settings.json
      - $applications/Code - Insiders/User/profiles/*/mcp.json
      - $home/.copilot/mcp-config.json
    project: [$project/.vscode/mcp.json, $project/.mcp.json]

- name: gemini-cli
  title: Gemini CLI
  built_in: shell, file and web tools, and extensions
  tables: [[mcpServers]]
  server_files:
    user: [$gemini/settings.json]
    project: [$project/.gemini/settings.json]
  hook_files:
    user: [$gemini/settings.json]
    project: [$project/.gemini/settings.json]
  hooks:
    start: SessionStart
    prompt: BeforeAgent
    tools: [BeforeTool, AfterTool]
    stop: AfterAgent
    time_unit: 1ms
    named: true
    switches: [{key: hooksConfig.enabled, value: "false"}]
    todo: "Gemini CLI runs no hooks in a folder that you have not trusted: check with /hooks there."

- name: codex
  title: Codex
  built_in: shell, file and web tools
  toml: true
  tables: [[mcp_servers]]
  server_files:
    user: [$codex/config.toml]
    project: [$project/.codex/config.toml]
  hook_files:
    user: [$codex/hooks.json]
    project: [$project/.codex/hooks.json]
  hooks:
    start: SessionStart
    prompt: UserPromptSubmit
    tools: [PreToolUse, PostToolUse]
    stop: Stop
    time_unit: 1s
    switches: [{key: features.codex_hooks, value: "false"}, {key: features.hooks, value: "false"}]
    todo: "Codex skips a new or changed hook until you trust it: run /hooks in Codex."
    trust_known: true

- name: copilot
  title: Copilot CLI
  built_in: shell, file and web tools, plugins and GitHub server
  # Its files of servers may be there for Claude Code or VS Code alone.
  signs: {user: [$copilot/config.json]}
  tables: [[mcpServers]]
  server_files:
    user: [$copilot/mcp-config.json]
    project: [$project/.mcp.json, $project/.github/mcp.json]
  hook_files:
    user: [$copilot/settings.json, $copilot/hooks/vouchgate.json]
    # Not .github/hooks, which is committed, and which the cloud agent runs on a machine without this binary.
    project: [$project/.github/copilot/settings.json, $project/.github/copilot/settings.local.json]
  hooks:
    start: SessionStart
    prompt: UserPromptSubmit
    tools: [PreToolUse, PostToolUse, PostToolUseFailure]
    stop: Stop
    flat: true
    time_unit: 1s
    switches: [{key: disableAllHooks, value: "true"}]
    other_switch_files: {project: [$project/.claude/settings.json, $project/.claude/settings.local.json]}
    todo: "Copilot CLI runs a project's hooks only in a folder that you have trusted."
    todo_for_project: true

- name: opencode
  title: OpenCode
  built_in: shell, file and web tools, and plugins
  tables: [[mcp]]
  command_list: true
  server_files:
    user: [$opencode/opencode.json, $opencode/opencode.jsonc, $opencode/config.json]
    project: [$project/opencode.json, $project/opencode.jsonc, $project/.opencode/opencode.json, $project/.opencode/opencode.jsonc]
  hook_files:
    user: [$opencode/plugins/vouchgate.js]
    project: [$project/.opencode/plugins/vouchgate.js]
  hooks:
    plugin: true
    start: SessionStart
    prompt: UserPromptSubmit
    tools: [PreToolUse, PostToolUse, PostToolUseFailure]
    stop: Stop
    todo: "OpenCode loads no plugin when it is started with --pure or OPENCODE_PURE."
