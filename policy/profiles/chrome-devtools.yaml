# chrome-devtools-mcp 1.17.0. Tools that look at the page can also save what they see to a file.
version: 1
gate:
  tools:
    take_snapshot: {keep_draft: true, effect: write, stakes: low, result: {label: prose}}
    take_screenshot: {keep_draft: true, effect: write, stakes: low, result: {label: prose}}
    take_heapsnapshot: {keep_draft: true, effect: write, stakes: low, result: {label: prose}}
    get_network_request: {keep_draft: true, effect: write, stakes: low, result: {label: prose}}
    lighthouse_audit: {keep_draft: true, effect: write, stakes: low, result: {label: prose}}
    click: {keep_draft: true, stakes: low, result: {label: prose}}
    drag: {keep_draft: true, stakes: low, result: {label: prose}}
    fill: {keep_draft: true, stakes: low, result: {label: prose}}
    fill_form: {keep_draft: true, stakes: low, result: {label: prose}}
    hover: {keep_draft: true, stakes: low, result: {label: prose}}
    press_key: {keep_draft: true, stakes: low, result: {label: prose}}
    type_text: {keep_draft: true, stakes: low, result: {label: prose}}
    handle_dialog: {keep_draft: true, stakes: low, result: {label: prose}}
    emulate: {keep_draft: true, stakes: low, result: {label: prose}}
    select_page: {keep_draft: true, stakes: low, result: {label: prose}}
    close_page: {keep_draft: true, stakes: low, result: {label: prose}}
    upload_file: {keep_draft: true, effect: share}
