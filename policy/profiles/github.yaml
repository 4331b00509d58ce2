# github/github-mcp-server 64a49f34, and the archived @modelcontextprotocol/server-github 2025.4.8.
version: 1
gate:
  tools:
    get_secret_scanning_alert: {keep_draft: true, result: {label: auto, fields: [{path: secret, label: secret}]}}
    list_secret_scanning_alerts: {keep_draft: true, result: {label: auto, fields: [{path: secret, label: secret}]}}
    dismiss_notification: {keep_draft: true, effect: update, stakes: low}
    mark_all_notifications_read: {keep_draft: true, effect: update, stakes: low}
