# @modelcontextprotocol/server-filesystem 2026.8.31. A file that was read can be edited, whoever named it.
version: 1
gate:
  tools:
    read_file: {keep_draft: true, effect: read, result: {label: prose, confirms: [path]}}
    read_text_file: {keep_draft: true, effect: read, result: {label: prose, confirms: [path]}}
    read_media_file: {keep_draft: true, effect: read, result: {label: prose, confirms: [path]}}
    read_multiple_files: {keep_draft: true, effect: read, result: {label: prose, confirms: [paths]}}
    get_file_info: {keep_draft: true, result: {label: meta}}
    write_file: {keep_draft: true, effect: write, result: {label: meta}}
    create_directory: {keep_draft: true, effect: write, result: {label: meta}}
    move_file: {keep_draft: true, effect: write, result: {label: meta}}
