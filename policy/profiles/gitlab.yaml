# @zereight/mcp-gitlab 3.5.3. The value of a masked variable is a secret.
version: 1
gate:
  tools:
    get_project_variable: {keep_draft: true, result: {label: auto, fields: [{path: value, label: secret, when: {masked: ["true"]}}]}}
    list_project_variables: {keep_draft: true, result: {label: auto, fields: [{path: value, label: secret, when: {masked: ["true"]}}]}}
    get_group_variable: {keep_draft: true, result: {label: auto, fields: [{path: value, label: secret, when: {masked: ["true"]}}]}}
    list_group_variables: {keep_draft: true, result: {label: auto, fields: [{path: value, label: secret, when: {masked: ["true"]}}]}}
    create_or_update_file: {keep_draft: true, effect: publish}
    update_file_patch: {keep_draft: true, effect: publish}
