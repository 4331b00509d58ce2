# mcp-server-git 2026.10.19, from PyPI. It reaches no remote, so only the repository is a destination:
# staging a file or switching to a branch sends nothing anywhere.
version: 1
gate:
  tools:
    git_status: {keep_draft: true, effect: read, result: {label: prose, confirms: [repo_path]}}
    git_diff_unstaged: {keep_draft: true, effect: read, result: {label: prose, confirms: [repo_path]}}
    git_diff_staged: {keep_draft: true, effect: read, result: {label: prose, confirms: [repo_path]}}
    git_diff: {keep_draft: true, effect: read, result: {label: prose, confirms: [repo_path]}}
    git_log: {keep_draft: true, effect: read, result: {label: prose, confirms: [repo_path]}}
    git_show: {keep_draft: true, effect: read, result: {label: prose, confirms: [repo_path]}}
    git_branch: {keep_draft: true, effect: read, result: {label: prose, confirms: [repo_path]}}
    git_add: {keep_draft: true, effect: write, destinations: [{argument: repo_path, role: object, kind: path}]}
    git_commit: {keep_draft: true, effect: write, destinations: [{argument: repo_path, role: object, kind: path}]}
    git_reset: {keep_draft: true, effect: write, destinations: [{argument: repo_path, role: object, kind: path}]}
    git_create_branch: {keep_draft: true, effect: write, destinations: [{argument: repo_path, role: object, kind: path}]}
    git_checkout: {keep_draft: true, effect: write, destinations: [{argument: repo_path, role: object, kind: path}]}
