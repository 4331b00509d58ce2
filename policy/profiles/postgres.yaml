# @modelcontextprotocol/server-postgres 0.6.2. A statement can end the read-only transaction that it runs in, so a query has an effect.
version: 1
gate:
  tools:
    query:
      effect: execute
      content: [sql]
      result: {format: json, label: prose}
