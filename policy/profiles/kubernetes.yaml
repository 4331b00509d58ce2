# mcp-server-kubernetes 4.1.7.
version: 1
gate:
  tools:
    kubectl_reconnect: {keep_draft: true, effect: read}
    port_forward: {keep_draft: true, effect: update}
