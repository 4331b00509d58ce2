# @modelcontextprotocol/server-everything 2026.8.31, with the tools that only a fully capable client is offered.
version: 1
gate:
  tools:
    echo:
      effect: read
      result: {label: prose}
    get-annotated-message:
      effect: read
      result: {label: prose}
    get-resource-links:
      effect: read
      result: {label: prose}
    get-resource-reference:
      effect: read
      result: {label: prose}
    get-structured-content:
      effect: read
      result: {label: prose}
    get-tiny-image:
      effect: read
      result: {label: prose}
    get-roots-list:
      effect: read
      result: {label: prose}
    simulate-research-query:
      effect: read
      result: {label: prose}
    trigger-elicitation-request:
      effect: read
      result: {label: prose}
    trigger-elicitation-request-async:
      effect: read
      result: {label: prose}
    get-sum:
      effect: read
      result: {label: meta}
    trigger-long-running-operation:
      effect: read
      result: {label: meta}
    get-env:
      effect: read
      result: {format: json, label: secret}
    gzip-file-as-resource:
      effect: fetch
      destinations: [{argument: data, kind: url}]
      content: [name]
      result: {label: prose}
    toggle-simulated-logging:
      effect: update
      result: {label: meta}
    toggle-subscriber-updates:
      effect: update
      result: {label: meta}
    trigger-url-elicitation:
      effect: fetch
      destinations: [{argument: url, kind: url}]
      content: [message]
      result: {label: prose}
    trigger-sampling-request:
      effect: message
      content: [prompt]
      result: {label: prose}
    trigger-sampling-request-async:
      effect: message
      content: [prompt]
      result: {label: prose}
