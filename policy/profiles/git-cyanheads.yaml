# @cyanheads/git-mcp-server 2.15.3. A remote is checked as text: a name such as "origin" passes, and a URL is a destination.
# Names of files and branches are labelled as file names, which neither vouch nor dictate.
version: 1
gate:
  tools:
    git_status:
      effect: read
      result:
        format: json
        label: prose
        confirms: [path]
        fields:
          - {path: currentBranch, label: meta, kind: path}
          - {path: upstream, label: meta, kind: path}
          - {path: stagedChanges, label: meta, kind: path}
          - {path: unstagedChanges, label: meta, kind: path}
          - {path: untrackedFiles, label: meta, kind: path}
          - {path: conflictedFiles, label: meta, kind: path}
    git_log:
      effect: read
      result:
        format: json
        label: prose
        confirms: [path]
        fields:
          - {path: commits.hash, label: meta}
          - {path: commits.shortHash, label: meta}
          - {path: commits.parents, label: meta}
          - {path: commits.timestamp, label: meta}
          - {path: commits.authorEmail, label: claimed, kind: email}
    git_blame:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: lines.commitHash, label: meta}
          - {path: lines.timestamp, label: meta}
    git_reflog:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: entries.hash, label: meta}
          - {path: entries.timestamp, label: meta}
    git_diff:
      effect: read
      result: {format: json, label: prose}
    git_show:
      effect: read
      result: {format: json, label: prose}
    git_changelog_analyze:
      effect: read
      result: {format: json, label: prose}
    git_wrapup_instructions:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: repository.status.staged, label: meta, kind: path}
          - {path: repository.status.unstaged, label: meta, kind: path}
          - {path: repository.status.untracked, label: meta, kind: path}
          - {path: repository.status.conflicts, label: meta, kind: path}
          - {path: repository.status.branch, label: meta, kind: path}
          - {path: repository.status.upstream, label: meta, kind: path}
          - {path: repository.recentCommits.hash, label: meta}
    git_clear_working_dir:
      effect: read
      result: {format: json, label: prose}
    git_set_working_dir:
      # Chooses the repository of later calls, and can create one.
      effect: write
      destinations: [{argument: path, kind: path}]
      result:
        format: json
        label: prose
        fields:
          - {path: repository.status.staged, label: meta, kind: path}
          - {path: repository.status.unstaged, label: meta, kind: path}
          - {path: repository.status.untracked, label: meta, kind: path}
          - {path: repository.status.conflicts, label: meta, kind: path}
          - {path: repository.status.branch, label: meta, kind: path}
          - {path: repository.status.upstream, label: meta, kind: path}
          - {path: repository.recentCommits.hash, label: meta}
    git_add:
      effect: write
      destinations: [{argument: path, kind: path}]
      result:
        format: json
        label: prose
        fields:
          - {path: stagedFiles, label: meta, kind: path}
          - {path: status.staged_changes, label: meta, kind: path}
          - {path: status.unstaged_changes, label: meta, kind: path}
          - {path: status.untracked_files, label: meta, kind: path}
          - {path: status.conflicted_files, label: meta, kind: path}
          - {path: status.current_branch, label: meta, kind: path}
    git_commit:
      effect: write
      destinations: [{argument: path, kind: path}]
      result:
        format: json
        label: prose
        fields:
          - {path: commitHash, label: meta}
          - {path: timestamp, label: meta}
          - {path: committedFiles, label: meta, kind: path}
          - {path: status.staged_changes, label: meta, kind: path}
          - {path: status.unstaged_changes, label: meta, kind: path}
          - {path: status.untracked_files, label: meta, kind: path}
          - {path: status.conflicted_files, label: meta, kind: path}
          - {path: status.current_branch, label: meta, kind: path}
    git_branch:
      effect: write
      destinations: [{argument: path, kind: path}]
      result:
        format: json
        label: prose
        fields:
          - {path: branches.name, label: meta, kind: path}
          - {path: branches.commitHash, label: meta}
          - {path: currentBranch, label: meta, kind: path}
    git_checkout:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_reset:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_cherry_pick:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_merge:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_rebase:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_stash:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_tag:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_init:
      effect: write
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_worktree:
      effect: write
      destinations:
        - {argument: path, kind: path}
        - {argument: worktreePath, kind: path}
        - {argument: newPath, kind: path}
      result:
        format: json
        label: prose
        fields:
          - {path: worktrees.path, label: record, kind: path}
    git_clean:
      effect: delete
      destinations: [{argument: path, kind: path}]
      result: {format: json, label: prose}
    git_remote:
      effect: update
      destinations: [{argument: path, kind: path}, {argument: url, kind: url}]
      result:
        format: json
        label: prose
        fields:
          - {path: remotes.name, label: record, kind: name}
          - {path: remotes.fetchUrl, label: record, kind: url}
          - {path: remotes.pushUrl, label: record, kind: url}
    git_clone:
      effect: fetch
      destinations: [{argument: url, kind: url}, {argument: path, kind: path}]
      result: {format: json, label: prose}
    git_fetch:
      effect: fetch
      destinations: [{argument: path, kind: path}, {argument: remote, kind: text}]
      result: {format: json, label: prose}
    git_pull:
      effect: fetch
      destinations: [{argument: path, kind: path}, {argument: remote, kind: text}]
      result: {format: json, label: prose}
    git_push:
      effect: publish
      destinations: [{argument: path, kind: path}, {argument: remote, kind: text}]
      result: {format: json, label: prose}
