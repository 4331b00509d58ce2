# @modelcontextprotocol/server-filesystem 2026.8.31.
# A name in a listing vouches for nothing, or text could dictate the overwrite of any listed file.
version: 1
gate:
  tools:
    read_file:
      effect: read
      result: {label: prose, confirms: [path]}
    read_text_file:
      effect: read
      result: {label: prose, confirms: [path]}
    read_media_file:
      effect: read
      result: {label: prose, confirms: [path]}
    read_multiple_files:
      effect: read
      result: {label: prose, confirms: [paths]}
    list_directory:
      effect: read
      result:
        format: lines
        label: prose
        fields:
          - {path: FILE, label: meta, kind: path}
          - {path: DIR, label: meta, kind: path}
    list_directory_with_sizes:
      effect: read
      result:
        format: lines
        label: prose
        fields:
          - {path: FILE, label: meta, kind: path}
          - {path: DIR, label: meta, kind: path}
    directory_tree:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: type, label: meta}
          - {path: name, label: meta, kind: path}
          - {path: children.name, label: meta, kind: path}
          - {path: children.children.name, label: meta, kind: path}
          - {path: children.children.children.name, label: meta, kind: path}
          - {path: children.children.children.children.name, label: meta, kind: path}
          - {path: children.children.children.children.children.name, label: meta, kind: path}
          - {path: children.children.children.children.children.children.name, label: meta, kind: path}
          - {path: children.children.children.children.children.children.children.name, label: meta, kind: path}
          - {path: children.children.children.children.children.children.children.children.name, label: meta, kind: path}
    search_files:
      effect: read
      result:
        format: lines
        label: prose
        fields:
          - {path: line, label: meta, kind: path}
    list_allowed_directories:
      effect: read
      result:
        format: lines
        label: prose
        fields:
          - {path: line, label: meta, kind: path}
    get_file_info:
      effect: read
      result: {label: meta}
    write_file:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {label: meta}
    create_directory:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {label: meta}
    edit_file:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {label: prose}
    move_file:
      effect: write
      destinations: [{argument: source, kind: path}, {argument: destination, kind: path}]
      result: {label: meta}
