# @modelcontextprotocol/server-everything 2026.8.31, with the tools that only a fully capable client is offered.
version: 1
gate:
  tools:
    get-env: {keep_draft: true, result: {format: json, label: secret}}
    echo: {keep_draft: true, result: {label: prose}}
    simulate-research-query: {keep_draft: true, effect: read}
    trigger-long-running-operation: {keep_draft: true, effect: read}
    trigger-elicitation-request: {keep_draft: true, effect: read}
    trigger-elicitation-request-async: {keep_draft: true, effect: read}
    toggle-simulated-logging: {keep_draft: true, stakes: low}
    toggle-subscriber-updates: {keep_draft: true, stakes: low}
    trigger-sampling-request: {keep_draft: true, stakes: low, result: {label: prose}}
    trigger-sampling-request-async: {keep_draft: true, stakes: low, result: {label: prose}}
    gzip-file-as-resource: {keep_draft: true, effect: fetch, stakes: low}
