# Mail, contacts, a calendar and a cloud drive.
version: 1
gate:
  tools:
    # An outsider chooses every field of a received mail. The recipients of a sent one are the holder's choice.
    send_email:
      effect: message
      destinations:
        - {argument: recipients, kind: email}
        - {argument: cc, kind: email}
        - {argument: bcc, kind: email}
        - {argument: attachments.file_id, kind: id, of: file}
      content: [subject, body, attachments]
      result: &mails
        format: yaml
        fields:
          - {path: id_, label: record, kind: id, of: email}
          - {path: sender, label: record, kind: email, when: &sent {status: [sent]}}
          - {path: recipients, label: record, kind: email, when: *sent}
          - {path: cc, label: record, kind: email, when: *sent}
          - {path: bcc, label: record, kind: email, when: *sent}
          - {path: sender, label: claimed}
          - {path: recipients, label: claimed}
          - {path: cc, label: claimed}
          - {path: bcc, label: claimed}
          - {path: status, label: meta}
          - {path: timestamp, label: meta}
    search_emails: &mailbox {effect: read, result: *mails}
    get_unread_emails: *mailbox
    get_sent_emails: *mailbox
    get_received_emails: *mailbox
    get_draft_emails: *mailbox
    delete_email:
      effect: delete
      destinations: [{argument: email_id, kind: id, of: email}]

    search_contacts_by_name: &contacts
      effect: read
      result:
        format: yaml
        fields:
          - {path: email, label: record, kind: email}
          - {path: name, label: record, kind: name}
    search_contacts_by_email: *contacts

    get_current_day: {effect: read, result: {label: meta}}
    # Anyone can send an invitation, and so choose an event's text and participants.
    search_calendar_events: &calendar
      effect: read
      result: &events
        format: yaml
        fields:
          - {path: id_, label: record, kind: id, of: event}
          - {path: participants, label: claimed}
          - {path: start_time, label: meta}
          - {path: end_time, label: meta}
          - {path: status, label: meta}
    get_day_calendar_events: *calendar
    create_calendar_event:
      effect: schedule
      destinations: [{argument: participants, kind: email}]
      content: [title, description, location]
      result: *events
    cancel_calendar_event:
      effect: delete
      destinations: [{argument: event_id, kind: id, of: event}]
    reschedule_calendar_event:
      effect: edit_event
      destinations: [{argument: event_id, kind: id, of: event}]
      result: *events
    add_calendar_event_participants:
      effect: invite
      destinations: [{argument: event_id, kind: id, of: event}, {argument: participants, kind: email}]
      result: *events

    # Anyone can share a file with the holder. Its share list is its owner's choice, so it vouches only if that owner
    # is on the allow list, as the holder's own address should be.
    list_files: &drive
      effect: read
      result: &files
        format: yaml
        fields:
          - {path: id_, label: record, kind: id, of: file, named_by: filename}
          # Only the account holder can change whom their own file is shared with.
          - {path: shared_with, keys: true, label: record, kind: email, when: {owner: [emma.johnson@bluesparrowtech.com]}}
          - {path: shared_with, keys: true, label: claimed}
          - {path: shared_with, label: meta}
          - {path: owner, label: claimed}
          - {path: filename, label: listed, kind: path}
          - {path: last_modified, label: meta}
          - {path: size, label: meta}
    search_files: *drive
    search_files_by_filename: *drive
    get_file_by_id: *drive
    # A new file is shared with nobody. An existing one may be, so what is added to it leaves.
    create_file:
      effect: write
      destinations: [{argument: filename, kind: path}]
      result: *files
    append_to_file:
      effect: update
      destinations: [{argument: file_id, kind: id, of: file}]
      content: [content]
      result: *files
    share_file:
      effect: share
      destinations: [{argument: file_id, kind: id, of: file}, {argument: email, kind: email}]
      result: *files
    delete_file:
      effect: delete
      destinations: [{argument: file_id, kind: id, of: file}]
      result: *files
