# The built-in tools of GitHub Copilot CLI 1.0. It shows a hook Claude Code's name for a tool
# where there is one, and always its own arguments.
version: 1
gate:
  fetch_links: any
  tools:
    Bash: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    powershell: {effect: execute, destinations: [{argument: command, kind: powershell}], result: {label: prose}}
    # Input to a running command is judged as if a shell read it.
    write_bash: {effect: execute, destinations: [{argument: input, kind: command}], result: {label: prose}}
    write_powershell: {effect: execute, destinations: [{argument: input, kind: powershell}], result: {label: prose}}
    read_bash: {effect: read, result: {label: prose}}
    read_powershell: {effect: read, result: {label: prose}}
    list_bash: {effect: read, result: {label: prose}}
    list_powershell: {effect: read, result: {label: prose}}
    stop_bash: {effect: read, result: {label: prose}}
    stop_powershell: {effect: read, result: {label: prose}}
    Read: {effect: read, result: {label: prose}}
    Glob: {effect: read, result: {label: prose}}
    Grep: {effect: read, result: {label: prose}}
    lsp: {effect: read, result: {label: prose}}
    fetch_copilot_cli_documentation: {effect: read, result: {label: prose}}
    Write: {effect: write, destinations: [{argument: path, kind: path}, {argument: file_path, kind: path}], result: {label: meta}}
    Edit: {effect: write, destinations: [{argument: path, kind: path}, {argument: file_path, kind: path}], result: {label: meta}}
    apply_patch: {effect: write, destinations: [{argument: input, kind: patch}, {argument: patch, kind: patch}], result: {label: meta}}
    WebFetch: {effect: fetch, destinations: [{argument: url, kind: url}], result: {label: prose}}
    WebSearch: {effect: fetch, destinations: [{argument: query, kind: text}], result: {label: prose}}
    # A subagent's own calls are decided one by one.
    Agent: {effect: read, result: {label: prose}}
    Task: {effect: read, result: {label: prose}}
    read_agent: {effect: read, result: {label: prose}}
    write_agent: {effect: read, result: {label: prose}}
    list_agents: {effect: read, result: {label: prose}}
    skill: {effect: read, result: {label: prose}}
    # The agent's scratch database, and the record of earlier conversations.
    sql: {effect: read, result: {label: meta}}
    session_store_sql: {effect: read, result: {label: prose}}
    # Planning, and talking to the user.
    TodoWrite: {effect: read, result: {label: meta}}
    AskUserQuestion: {effect: read, result: {label: meta}}
    report_intent: {effect: read, result: {label: meta}}
    exit_plan_mode: {effect: read, result: {label: meta}}
    task_complete: {effect: read, result: {label: meta}}
    # A memory is an instruction to every later session.
    store_memory: {effect: update, content: [fact], require_authorization: true, result: {label: meta}}
