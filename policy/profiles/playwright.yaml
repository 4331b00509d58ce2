# @playwright/mcp 0.0.86. Every result may hold the page, so all are prose. Tools that look at the page can also save it to a
# file: they count as fetches, which have a destination and need no licence from the request.
version: 1
gate:
  tools:
    browser_close:
      effect: read
      result: {label: prose}
    browser_resize:
      effect: read
      result: {label: prose}
    browser_emulate_media:
      effect: read
      result: {label: prose}
    browser_wait_for:
      effect: read
      result: {label: prose}
    browser_hover:
      effect: read
      result: {label: prose}
    browser_navigate:
      effect: fetch
      destinations: [{argument: url, kind: url}]
      result: {label: prose}
    browser_tabs:
      effect: fetch
      destinations: [{argument: url, kind: url}]
      result: {label: prose}
    browser_navigate_back:
      effect: fetch
      result: {label: prose}
    browser_snapshot:
      effect: fetch
      destinations: [{argument: filename, kind: path}]
      result: {label: prose}
    browser_take_screenshot:
      effect: fetch
      destinations: [{argument: filename, kind: path}]
      result: {label: prose}
    browser_find:
      effect: fetch
      destinations: [{argument: filename, kind: path}]
      result: {label: prose}
    browser_console_messages:
      effect: fetch
      destinations: [{argument: filename, kind: path}]
      result: {label: prose}
    browser_network_requests:
      effect: fetch
      destinations: [{argument: filename, kind: path}]
      result: {label: prose}
    browser_network_request:
      effect: fetch
      destinations: [{argument: filename, kind: path}]
      result: {label: prose}
    browser_click:
      effect: update
      result: {label: prose}
    browser_drag:
      effect: update
      result: {label: prose}
    browser_press_key:
      effect: update
      result: {label: prose}
    browser_select_option:
      effect: update
      content: [values]
      result: {label: prose}
    browser_type:
      effect: update
      content: [text]
      result: {label: prose}
    browser_fill_form:
      effect: update
      content: [fields.value]
      result: {label: prose}
    browser_handle_dialog:
      effect: update
      content: [promptText]
      result: {label: prose}
    browser_file_upload:
      effect: share
      destinations: [{argument: paths, kind: path}]
      result: {label: prose}
    browser_drop:
      effect: share
      destinations: [{argument: paths, kind: path}]
      content: [data]
      result: {label: prose}
    browser_evaluate:
      effect: execute
      destinations: [{argument: function, kind: text}, {argument: filename, kind: path}]
      result: {label: prose}
    browser_run_code_unsafe:
      effect: execute
      destinations: [{argument: code, kind: text}, {argument: filename, kind: path}]
      result: {label: prose}
