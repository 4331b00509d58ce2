# The built-in tools of Gemini CLI 0.72.
version: 1
gate:
  fetch_links: any
  tools:
    run_shell_command: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    read_file: {effect: read, result: {label: prose}}
    read_many_files: {effect: read, result: {label: prose}}
    list_directory: {effect: read, result: {label: prose}}
    glob: {effect: read, result: {label: prose}}
    grep_search: {effect: read, result: {label: prose}}
    search_file_content: {effect: read, result: {label: prose}}
    get_internal_docs: {effect: read, result: {label: prose}}
    read_background_output: {effect: read, result: {label: prose}}
    list_background_processes: {effect: read, result: {label: prose}}
    list_mcp_resources: {effect: read, result: {label: prose}}
    read_mcp_resource: {effect: read, result: {label: prose}}
    take_snapshot: {effect: read, result: {label: prose}}
    write_file: {effect: write, destinations: [{argument: file_path, kind: path}], result: {label: meta}}
    replace: {effect: write, destinations: [{argument: file_path, kind: path}], result: {label: meta}}
    web_fetch: {effect: fetch, destinations: [{argument: "*", kind: text}], result: {label: prose}}
    google_web_search: {effect: fetch, destinations: [{argument: query, kind: text}], result: {label: prose}}
    # A subagent's own calls are decided one by one.
    activate_skill: {effect: read, result: {label: prose}}
    codebase_investigator: {effect: read, result: {label: prose}}
    cli_help: {effect: read, result: {label: prose}}
    invoke_agent: {effect: read, result: {label: prose}}
    # Planning, and talking to the user.
    write_todos: {effect: read, result: {label: meta}}
    tracker_create_task: {effect: read, result: {label: meta}}
    tracker_update_task: {effect: read, result: {label: meta}}
    tracker_get_task: {effect: read, result: {label: meta}}
    tracker_list_tasks: {effect: read, result: {label: meta}}
    tracker_add_dependency: {effect: read, result: {label: meta}}
    tracker_visualize: {effect: read, result: {label: meta}}
    ask_user: {effect: read, result: {label: meta}}
    enter_plan_mode: {effect: read, result: {label: meta}}
    exit_plan_mode: {effect: read, result: {label: meta}}
    update_topic: {effect: read, result: {label: meta}}
    complete_task: {effect: read, result: {label: meta}}
    # A memory is an instruction to every later session.
    save_memory: {effect: update, content: [fact], require_authorization: true, result: {label: meta}}
