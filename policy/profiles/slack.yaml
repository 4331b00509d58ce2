# @modelcontextprotocol/server-slack 2025.4.25. Members fill in their own profiles.
version: 1
gate:
  tools:
    slack_get_users: {keep_draft: true, result: {label: auto, fields: [{path: members.profile.email, label: claimed, kind: email}, {path: members.profile.phone, label: private}]}}
    slack_get_user_profile: {keep_draft: true, result: {label: auto, fields: [{path: profile.email, label: claimed, kind: email}, {path: profile.phone, label: private}]}}
    slack_add_reaction: {keep_draft: true, stakes: low, destinations: [{argument: channel_id, role: object, kind: id}], content: [reaction]}
