# @playwright/mcp 0.0.86. A script or a click stays inside the page that is open.
version: 1
gate:
  tools:
    browser_close: {keep_draft: true, effect: read, result: {label: prose}}
    browser_resize: {keep_draft: true, effect: read, result: {label: prose}}
    browser_emulate_media: {keep_draft: true, effect: read, result: {label: prose}}
    browser_hover: {keep_draft: true, effect: read, result: {label: prose}}
    browser_wait_for: {keep_draft: true, effect: read, result: {label: prose}}
    browser_find: {keep_draft: true, result: {label: prose}}
    browser_tabs: {keep_draft: true, effect: fetch, stakes: low, destinations: [{argument: url, role: party, kind: url}], result: {label: prose}}
    browser_click: {keep_draft: true, stakes: low, result: {label: prose}}
    browser_drag: {keep_draft: true, stakes: low, result: {label: prose}}
    browser_press_key: {keep_draft: true, stakes: low, result: {label: prose}}
    browser_select_option: {keep_draft: true, stakes: low, result: {label: prose}}
    browser_type: {keep_draft: true, stakes: low, result: {label: prose}}
    browser_handle_dialog: {keep_draft: true, stakes: low, result: {label: prose}}
    browser_fill_form: {keep_draft: true, stakes: low, destinations: [{argument: fields.target, role: actor}], content: [fields.value], result: {label: prose}}
    browser_evaluate: {keep_draft: true, stakes: medium}
    browser_file_upload: {keep_draft: true, effect: share}
    browser_drop: {keep_draft: true, effect: share}
