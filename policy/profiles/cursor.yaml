# The built-in tools of Cursor.
version: 1
gate:
  fetch_links: any
  packages: known # a hook never sees what the hosted web search suggests
  tools:
    Shell: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    Read: {effect: read, result: {label: prose}}
    Grep: {effect: read, result: {label: prose}}
    Glob: {effect: read, result: {label: prose}}
    LS: {effect: read, result: {label: prose}}
    List: {effect: read, result: {label: prose}}
    SemanticSearch: {effect: read, result: {label: prose}}
    ReadLints: {effect: read, result: {label: prose}}
    Write: {effect: write, destinations: [{argument: file_path, kind: path}, {argument: path, kind: path}, {argument: target_file, kind: path}], result: {label: meta}}
    Edit: {effect: write, destinations: [{argument: file_path, kind: path}, {argument: path, kind: path}, {argument: target_file, kind: path}], result: {label: meta}}
    StrReplace: {effect: write, destinations: [{argument: file_path, kind: path}, {argument: path, kind: path}, {argument: target_file, kind: path}], result: {label: meta}}
    EditNotebook: {effect: write, destinations: [{argument: target_notebook, kind: path}], result: {label: meta}}
    Delete: {effect: delete, destinations: [{argument: file_path, kind: path}, {argument: path, kind: path}, {argument: target_file, kind: path}], result: {label: meta}}
    WebFetch: {effect: fetch, destinations: [{argument: url, kind: url}], result: {label: prose}}
    WebSearch: {effect: fetch, destinations: [{argument: "*", kind: text}], result: {label: prose}}
    # A subagent's own calls are decided one by one.
    Task: {effect: read, result: {label: prose}}
    # Planning, and talking to the user.
    TodoWrite: {effect: read, result: {label: meta}}
    AskQuestion: {effect: read, result: {label: meta}}
    CreatePlan: {effect: read, result: {label: meta}}
    SwitchMode: {effect: read, result: {label: meta}}
