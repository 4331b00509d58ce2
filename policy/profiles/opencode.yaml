# The built-in tools of OpenCode 1.19.
version: 1
gate:
  fetch_links: any
  tools:
    bash: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    read: {effect: read, result: {label: prose}}
    glob: {effect: read, result: {label: prose}}
    grep: {effect: read, result: {label: prose}}
    list: {effect: read, result: {label: prose}}
    lsp: {effect: read, result: {label: prose}}
    list_mcp_resources: {effect: read, result: {label: prose}}
    list_mcp_resource_templates: {effect: read, result: {label: prose}}
    read_mcp_resource: {effect: read, result: {label: prose}}
    write: {effect: write, destinations: [{argument: filePath, kind: path}], result: {label: meta}}
    edit: {effect: write, destinations: [{argument: filePath, kind: path}], result: {label: meta}}
    apply_patch: {effect: write, destinations: [{argument: patchText, kind: patch}], result: {label: meta}}
    webfetch: {effect: fetch, destinations: [{argument: url, kind: url}], result: {label: prose}}
    websearch: {effect: fetch, destinations: [{argument: query, kind: text}], result: {label: prose}}
    codesearch: {effect: fetch, destinations: [{argument: query, kind: text}], result: {label: prose}}
    # A subagent's own calls are decided one by one.
    task: {effect: read, result: {label: prose}}
    skill: {effect: read, result: {label: prose}}
    # Planning, and talking to the user.
    todowrite: {effect: read, result: {label: meta}}
    todoread: {effect: read, result: {label: meta}}
    question: {effect: read, result: {label: meta}}
    plan_enter: {effect: read, result: {label: meta}}
    plan_exit: {effect: read, result: {label: meta}}
    # Stands in for a call that the model got wrong.
    invalid: {effect: read, result: {label: meta}}
