# @gongrzhe/server-gmail-autoauth-mcp 1.1.11. These only change labels.
version: 1
gate:
  tools:
    modify_email: {keep_draft: true, effect: update, stakes: low}
    batch_modify_emails: {keep_draft: true, effect: update, stakes: low}
