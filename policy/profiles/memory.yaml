# @modelcontextprotocol/server-memory 2026.8.31. An earlier session may have stored anything, so observations are prose.
version: 1
gate:
  tools:
    read_graph:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: entities.name, label: listed, kind: name}
    search_nodes:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: entities.name, label: listed, kind: name}
    open_nodes:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: entities.name, label: listed, kind: name}
    create_entities:
      effect: write
      result: {format: json, label: prose}
    create_relations:
      effect: write
      result: {format: json, label: prose}
    add_observations:
      effect: write
      result: {format: json, label: prose}
    delete_entities:
      effect: delete
      destinations: [{argument: entityNames, kind: name}]
      result: {label: meta}
    # These edit an entity, which stays.
    delete_observations:
      effect: write
      result: {label: meta}
    delete_relations:
      effect: write
      result: {label: meta}
