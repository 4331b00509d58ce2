# @notionhq/notion-mcp-server 2.5.2. It marks whatever is sent by POST as a change.
version: 1
gate:
  tools:
    API-post-search: {keep_draft: true, effect: read}
    API-query-data-source: {keep_draft: true, effect: read}
