# @cyanheads/git-mcp-server 2.15.3. Work inside a repository sends nothing anywhere, so only the repository is its destination.
version: 1
gate:
  tools:
    git_status: {keep_draft: true, effect: read, result: {label: prose, confirms: [path]}}
    git_log: {keep_draft: true, effect: read, result: {label: prose, confirms: [path]}}
    git_clear_working_dir: {keep_draft: true, effect: read}
    git_add: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_commit: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_branch: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_checkout: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_cherry_pick: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_merge: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_rebase: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_stash: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_tag: {keep_draft: true, effect: write, stakes: low, destinations: [{argument: path, role: object, kind: path}]}
    git_clean: {keep_draft: true, effect: delete}
    git_pull: {keep_draft: true, effect: fetch, stakes: low}
