# @tacticlaunch/mcp-linear 1.4.3.
version: 1
gate:
  tools:
    linear_rotateWebhookSecret: {keep_draft: true, result: {label: auto, fields: [{path: secret, label: secret}]}}
