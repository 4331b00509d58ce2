# mcp-atlassian 0.23.1, from PyPI.
version: 1
gate:
  tools:
    jira_transition_issue: {keep_draft: true, effect: update}
    confluence_set_page_restrictions: {keep_draft: true, effect: share}
