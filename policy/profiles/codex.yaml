# The built-in tools of Codex 0.177. It joins a namespace and a name with nothing between.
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
    write_stdin: {effect: execute, destinations: [{argument: chars, kind: command}], result: {label: prose}}
    apply_patch: {effect: write, destinations: [{argument: command, kind: patch}, {argument: input, kind: patch}, {argument: patch, kind: patch}], result: {label: meta}}
    web_search: {effect: fetch, destinations: [{argument: query, kind: text}], result: {label: prose}}
    webrun: {effect: fetch, destinations: [{argument: "*", kind: text}], result: {label: prose}}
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
    list_agent_models: {effect: read, result: {label: meta}}
    collaborationspawn_agent: {effect: read, result: {label: prose}}
    collaborationwait_agent: {effect: read, result: {label: prose}}
    collaborationlist_agents: {effect: read, result: {label: prose}}
    collaborationsend_message: {effect: read, result: {label: prose}}
    collaborationfollowup_task: {effect: read, result: {label: prose}}
    collaborationinterrupt_agent: {effect: read, result: {label: prose}}
    # Planning, and talking to the user.
    update_plan: {effect: read, result: {label: meta}}
    request_user_input: {effect: read, result: {label: meta}}
    request_user_input_async: {effect: read, result: {label: meta}}
    send_message_to_user_async: {effect: read, result: {label: meta}}
    clocksleep: {effect: read, result: {label: meta}}
    clockcurr_time: {effect: read, result: {label: meta}}
    tool_search: {effect: read, result: {label: meta}}
    # A goal comes back in this conversation, as the agent's words.
    create_goal: {effect: read, result: {label: meta}}
    get_goal: {effect: read, result: {label: meta}}
    update_goal: {effect: read, result: {label: meta}}
