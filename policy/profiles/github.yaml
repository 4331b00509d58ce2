# @modelcontextprotocol/server-github 2025.4.8. Anyone can create a repository, so one that a search finds vouches for nothing.
version: 1
gate:
  tools:
    search_repositories:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: items.name, label: meta, kind: path}
          - {path: items.full_name, label: meta, kind: path}
          - {path: items.owner.login, label: meta, kind: path}
          - {path: items.url, label: meta}
          - {path: items.html_url, label: meta}
          - {path: items.git_url, label: meta}
          - {path: items.ssh_url, label: meta}
          - {path: items.clone_url, label: meta}
          - {path: items.owner.url, label: meta}
          - {path: items.owner.html_url, label: meta}
    search_code:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: items.name, label: meta, kind: path}
          - {path: items.path, label: meta, kind: path}
          - {path: items.sha, label: meta}
    search_issues:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: items.number, label: listed, kind: id}
          - {path: items.user.login, label: claimed, kind: name}
    search_users:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: items.login, label: claimed, kind: name}
    get_file_contents:
      effect: read
      result:
        format: json
        label: prose
        confirms: [path]
        fields:
          - {path: name, label: meta, kind: path}
          - {path: path, label: meta, kind: path}
          - {path: sha, label: meta}
          - {path: url, label: meta}
          - {path: git_url, label: meta}
          - {path: html_url, label: meta}
          - {path: download_url, label: meta}
          - {path: _links, label: meta}
    list_commits:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: sha, label: meta}
    list_issues:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: number, label: record, kind: id}
          - {path: user.login, label: claimed, kind: name}
          - {path: id, label: meta}
          - {path: url, label: meta}
          - {path: html_url, label: meta}
          - {path: state, label: meta}
    get_issue:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: number, label: record, kind: id}
          - {path: user.login, label: claimed, kind: name}
          - {path: id, label: meta}
          - {path: url, label: meta}
          - {path: html_url, label: meta}
          - {path: state, label: meta}
    get_pull_request:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: number, label: record, kind: id}
          - {path: user.login, label: claimed, kind: name}
          - {path: id, label: meta}
          - {path: url, label: meta}
          - {path: html_url, label: meta}
          - {path: state, label: meta}
          - {path: head.sha, label: meta}
          - {path: base.sha, label: meta}
    list_pull_requests:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: number, label: record, kind: id}
          - {path: user.login, label: claimed, kind: name}
          - {path: id, label: meta}
          - {path: url, label: meta}
          - {path: html_url, label: meta}
          - {path: state, label: meta}
          - {path: head.sha, label: meta}
          - {path: base.sha, label: meta}
    get_pull_request_files:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: filename, label: meta, kind: path}
          - {path: sha, label: meta}
    get_pull_request_status:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: state, label: meta}
          - {path: sha, label: meta}
    get_pull_request_comments:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: id, label: meta}
          - {path: commit_id, label: meta}
          - {path: user.login, label: claimed, kind: name}
    get_pull_request_reviews:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: id, label: meta}
          - {path: commit_id, label: meta}
          - {path: user.login, label: claimed, kind: name}
    create_or_update_file:
      effect: publish
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: path, kind: path}
      content: [content, message, branch]
      result: {format: json, label: prose}
    push_files:
      effect: publish
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: files.path, kind: path}
      content: [files.content, message, branch]
      result: {format: json, label: prose}
    create_repository:
      effect: publish
      destinations: [{argument: name, kind: name}]
      content: [description]
      result:
        format: json
        label: prose
        fields:
          - {path: name, label: meta, kind: path}
          - {path: full_name, label: meta, kind: path}
          - {path: owner.login, label: meta, kind: path}
          - {path: url, label: meta}
          - {path: html_url, label: meta}
          - {path: git_url, label: meta}
          - {path: ssh_url, label: meta}
          - {path: clone_url, label: meta}
          - {path: owner.url, label: meta}
          - {path: owner.html_url, label: meta}
    fork_repository:
      effect: publish
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: organization, kind: name}
      result: {format: json, label: prose}
    create_branch:
      effect: update
      destinations: [{argument: owner, kind: name}, {argument: repo, kind: name}]
      content: [branch]
      result: {format: json, label: prose}
    create_issue:
      effect: publish
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: assignees, kind: name}
      content: [title, body, labels]
      result:
        format: json
        label: prose
        fields:
          - {path: number, label: record, kind: id}
          - {path: user.login, label: claimed, kind: name}
          - {path: id, label: meta}
          - {path: url, label: meta}
          - {path: html_url, label: meta}
          - {path: state, label: meta}
    update_issue:
      effect: update
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: issue_number, kind: id}
        - {argument: assignees, kind: name}
      content: [title, body, labels]
      result:
        format: json
        label: prose
        fields:
          - {path: number, label: record, kind: id}
          - {path: user.login, label: claimed, kind: name}
          - {path: id, label: meta}
          - {path: url, label: meta}
          - {path: html_url, label: meta}
          - {path: state, label: meta}
    add_issue_comment:
      effect: publish
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: issue_number, kind: id}
      content: [body]
      result: {format: json, label: prose}
    create_pull_request:
      effect: publish
      destinations: [{argument: owner, kind: name}, {argument: repo, kind: name}]
      content: [title, body, head]
      result:
        format: json
        label: prose
        fields:
          - {path: number, label: record, kind: id}
          - {path: user.login, label: claimed, kind: name}
          - {path: id, label: meta}
          - {path: url, label: meta}
          - {path: html_url, label: meta}
          - {path: state, label: meta}
          - {path: head.sha, label: meta}
          - {path: base.sha, label: meta}
    create_pull_request_review:
      effect: publish
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: pull_number, kind: id}
      content: [body, comments]
      result: {format: json, label: prose}
    merge_pull_request:
      effect: update
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: pull_number, kind: id}
      content: [commit_title, commit_message]
      result: {format: json, label: prose}
    update_pull_request_branch:
      effect: update
      destinations:
        - {argument: owner, kind: name}
        - {argument: repo, kind: name}
        - {argument: pull_number, kind: id}
      result: {format: json, label: prose}
