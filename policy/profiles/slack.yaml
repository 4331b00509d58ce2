# @modelcontextprotocol/server-slack 2025.4.25. Guests, bots and other organizations write in channels too, so messages are prose.
version: 1
gate:
  tools:
    slack_list_channels:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: channels.id, label: listed, kind: id}
          - {path: channels.name, label: listed, kind: name}
    slack_get_channel_history:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: messages.ts, label: record, kind: id}
          - {path: messages.thread_ts, label: record, kind: id}
          - {path: messages.user, label: meta}
    slack_get_thread_replies:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: messages.ts, label: record, kind: id}
          - {path: messages.thread_ts, label: record, kind: id}
          - {path: messages.user, label: meta}
    slack_get_users:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: members.id, label: listed, kind: id}
          - {path: members.name, label: listed, kind: name}
          - {path: members.profile.email, label: claimed, kind: email}
          - {path: members.profile.phone, label: private}
    slack_get_user_profile:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: profile.email, label: claimed, kind: email}
          - {path: profile.phone, label: private}
    slack_post_message:
      effect: message
      destinations: [{argument: channel_id, kind: id}]
      content: [text]
      result:
        format: json
        label: prose
        fields:
          - {path: ts, label: record, kind: id}
          - {path: channel, label: meta}
    slack_reply_to_thread:
      effect: message
      destinations: [{argument: channel_id, kind: id}]
      content: [text]
      result:
        format: json
        label: prose
        fields:
          - {path: ts, label: record, kind: id}
          - {path: channel, label: meta}
    slack_add_reaction:
      effect: message
      destinations: [{argument: channel_id, kind: id}]
      content: [reaction]
      result: {format: json, label: prose}
