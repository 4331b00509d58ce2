# mcp-server-git 2026.10.19, from PyPI. It reaches no remote, so only the repository is a destination:
# staging a file or switching to a branch sends nothing anywhere.
version: 1
gate:
  tools:
    git_status:
      effect: read
      result: {label: prose, confirms: [repo_path]}
    git_diff_unstaged:
      effect: read
      result: {label: prose, confirms: [repo_path]}
    git_diff_staged:
      effect: read
      result: {label: prose, confirms: [repo_path]}
    git_diff:
      effect: read
      result: {label: prose, confirms: [repo_path]}
    git_log:
      effect: read
      result: {label: prose, confirms: [repo_path]}
    git_show:
      effect: read
      result: {label: prose, confirms: [repo_path]}
    git_branch:
      effect: read
      result: {label: prose, confirms: [repo_path]}
    git_add:
      effect: write
      destinations: [{argument: repo_path, kind: path}]
      result: {label: meta}
    git_commit:
      effect: write
      destinations: [{argument: repo_path, kind: path}]
      result: {label: meta}
    git_reset:
      effect: write
      destinations: [{argument: repo_path, kind: path}]
      result: {label: meta}
    git_create_branch:
      effect: write
      destinations: [{argument: repo_path, kind: path}]
      result: {label: meta}
    git_checkout:
      effect: write
      destinations: [{argument: repo_path, kind: path}]
      result: {label: meta}
