# @modelcontextprotocol/server-memory 2026.8.31. It writes to a file on the user's disk. An earlier session may have stored
# anything, so observations are prose.
version: 1
gate:
  tools:
    read_graph: {keep_draft: true, result: {format: json, label: prose, fields: [{path: entities.name, label: listed, kind: name}]}}
    search_nodes: {keep_draft: true, result: {format: json, label: prose, fields: [{path: entities.name, label: listed, kind: name}]}}
    open_nodes: {keep_draft: true, result: {format: json, label: prose, fields: [{path: entities.name, label: listed, kind: name}]}}
    # These make or edit an entity, and remove none.
    create_entities: {effect: write, stakes: low}
    create_relations: {effect: write, stakes: low}
    add_observations: {effect: write, stakes: low}
    delete_observations: {effect: write, stakes: low}
    delete_relations: {effect: write, stakes: low}
