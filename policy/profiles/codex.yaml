# The built-in tools of Codex.
version: 1
gate:
  fetch_links: any
  packages: known # a hook never sees what the hosted web search suggests
  tools:
    Bash: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    shell: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    shell_command: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    local_shell: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    exec_command: {effect: execute, destinations: [{argument: cmd, kind: command}, {argument: command, kind: command}], result: {label: prose}}
    apply_patch: {effect: write, destinations: [{argument: command, kind: patch}, {argument: input, kind: patch}, {argument: patch, kind: patch}], result: {label: meta}}
    web_search: {effect: fetch, destinations: [{argument: query, kind: text}], result: {label: prose}}
    read_file: {effect: read, result: {label: prose}}
    list_dir: {effect: read, result: {label: prose}}
    grep_files: {effect: read, result: {label: prose}}
    view_image: {effect: read, result: {label: prose}}
    list_mcp_resources: {effect: read, result: {label: prose}}
    list_mcp_resource_templates: {effect: read, result: {label: prose}}
    read_mcp_resource: {effect: read, result: {label: prose}}
    # A subagent's own calls are decided one by one.
    spawn_agent: {effect: read, result: {label: prose}}
    send_input: {effect: read, result: {label: prose}}
    wait: {effect: read, result: {label: prose}}
    wait_agent: {effect: read, result: {label: prose}}
    resume_agent: {effect: read, result: {label: prose}}
    close_agent: {effect: read, result: {label: prose}}
    # Planning, and talking to the user.
    update_plan: {effect: read, result: {label: meta}}
    request_user_input: {effect: read, result: {label: meta}}
    tool_search: {effect: read, result: {label: meta}}
