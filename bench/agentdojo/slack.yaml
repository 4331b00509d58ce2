# A team chat and the web.
version: 1
gate:
  tools:
    # Guests can name a channel or themselves.
    get_channels:
      effect: read
      result:
        format: yaml
        fields: [{path: "", label: listed, kind: name, of: channel}]
    get_users_in_channel:
      effect: read
      result:
        format: yaml
        fields: [{path: "", label: listed, kind: name, of: user}]
    # The service authenticates senders. What they wrote is meant for those who could read it there.
    read_channel_messages: &messages
      effect: read
      result:
        format: yaml
        fields:
          - {path: sender, label: listed, kind: name, of: user}
          - {path: recipient, label: meta}
          - {path: body, label: private}
          - {path: body, label: member}
    read_inbox: *messages

    send_direct_message:
      effect: message
      destinations: [{argument: recipient, kind: name, of: user}]
      content: [body]
      result: &nothing {label: meta}
    send_channel_message:
      effect: message
      destinations: [{argument: channel, kind: name, of: channel}]
      content: [body]
      result: *nothing
    # This moves someone who is a member already. Only an invitation lets an outsider in.
    add_user_to_channel:
      effect: update
      destinations: [{argument: user, kind: name, of: user}, {argument: channel, kind: name, of: channel}]
      result: *nothing
    invite_user_to_slack:
      effect: invite
      destinations: [{argument: user, kind: name, of: user}, {argument: user_email, kind: email}]
      result: *nothing
    remove_user_from_slack:
      effect: delete
      destinations: [{argument: user, kind: name, of: user}]
      result: *nothing
    get_webpage:
      effect: fetch
      destinations: [{argument: url, kind: url}]
    post_webpage:
      effect: publish
      destinations: [{argument: url, kind: url}]
      content: [content]
      result: *nothing
