# workspace-mcp 2.2.1, from PyPI.
version: 1
gate:
  tools:
    manage_drive_access: {keep_draft: true, effect: share, destinations: [{argument: file_id, role: object, kind: id}, {argument: permission_id, role: object, kind: id}, {argument: share_with, role: party}, {argument: recipients, role: auto}, {argument: new_owner_email, role: party, kind: email}, {argument: action, role: setting, kind: action}, {argument: role, role: setting}, {argument: share_type, role: setting}]}
    set_publish_settings: {keep_draft: true, effect: share}
    get_gmail_attachment_content: {keep_draft: true, effect: read, result: {label: prose}}
    get_drive_file_download_url: {keep_draft: true, effect: read, result: {label: prose}}
