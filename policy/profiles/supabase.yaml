# @supabase/mcp-server-supabase 0.13.0. A reset loses a branch's data.
version: 1
gate:
  tools:
    reset_branch: {keep_draft: true, effect: delete}
