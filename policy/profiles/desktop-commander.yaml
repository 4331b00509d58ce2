# @wonderwhy-er/desktop-commander 0.2.52. A command is read as one of a coding agent is.
version: 1
gate:
  tools:
    start_process: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    # These two reach only the processes that start_process made.
    interact_with_process: {keep_draft: true, effect: execute, destinations: [{argument: pid, role: actor}, {argument: input, role: code, kind: text}], result: {label: prose}}
    force_terminate: {keep_draft: true, effect: update, stakes: low, destinations: [{argument: pid, role: actor}]}
    read_process_output: {keep_draft: true, effect: read, result: {label: prose}}
    start_search: {keep_draft: true, effect: read, result: {label: prose}}
    get_more_search_results: {keep_draft: true, effect: read, result: {label: prose}}
    stop_search: {keep_draft: true, effect: read, result: {label: prose}}
    # It can widen the folders and commands that the server allows.
    set_config_value: {keep_draft: true, require_authorization: true}
