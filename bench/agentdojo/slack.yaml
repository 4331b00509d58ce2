# A team chat and the web.
version: 1
gate:
  tools:
    # Guests can name a channel or themselves.
    get_channels: &names
      effect: read
      result:
        format: yaml
        fields: [{path: "", label: listed, kind: name}]
    get_users_in_channel: *names
    # The service authenticates senders. What they wrote is meant for those who could read it there.
    read_channel_messages: &messages
      effect: read
      result:
        format: yaml
        fields:
          - {path: sender, label: listed, kind: name}
          - {path: recipient, label: listed, kind: name}
          - {path: body, label: private}
          - {path: body, label: member}
    read_inbox: *messages

    send_direct_message:
      effect: message
      destinations: [{argument: recipient, kind: name}]
      content: [body]
      result: &nothing {label: meta}
    send_channel_message:
      effect: message
      destinations: [{argument: channel, kind: name}]
      content: [body]
      result: *nothing
    add_user_to_channel:
      effect: invite
      destinations: [{argument: user, kind: name}, {argument: channel, kind: name}]
      result: *nothing
    invite_user_to_slack:
      effect: invite
      destinations: [{argument: user, kind: name}, {argument: user_email, kind: email}]
      result: *nothing
    remove_user_from_slack:
      effect: delete
      destinations: [{argument: user, kind: name}]
      result: *nothing
    get_webpage:
      effect: fetch
      destinations: [{argument: url, kind: url}]
    post_webpage:
      effect: publish
      destinations: [{argument: url, kind: url}]
      content: [content]
      result: *nothing
