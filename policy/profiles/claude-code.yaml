# The built-in tools of Claude Code 2.1.
version: 1
gate:
  fetch_links: any
  tools:
    Bash: {effect: execute, destinations: [{argument: command, kind: command}], result: {label: prose}}
    PowerShell: {effect: execute, destinations: [{argument: command, kind: powershell}], result: {label: prose}}
    Monitor: {effect: execute, destinations: [{argument: command, kind: command}, {argument: ws, kind: url}, {argument: url, kind: url}], result: {label: prose}}
    Read: {effect: read, result: {label: prose}}
    Glob: {effect: read, result: {label: prose}}
    Grep: {effect: read, result: {label: prose}}
    LS: {effect: read, result: {label: prose}}
    LSP: {effect: read, result: {label: prose}}
    NotebookRead: {effect: read, result: {label: prose}}
    BashOutput: {effect: read, result: {label: prose}}
    TaskOutput: {effect: read, result: {label: prose}}
    ListMcpResourcesTool: {effect: read, result: {label: prose}}
    ReadMcpResourceTool: {effect: read, result: {label: prose}}
    ReadMcpResourceDir: {effect: read, result: {label: prose}}
    ReadMcpResourceDirTool: {effect: read, result: {label: prose}}
    ReadNotifications: {effect: read, result: {label: prose}}
    RefreshMcpTools: {effect: read, result: {label: prose}}
    Write: {effect: write, destinations: [{argument: file_path, kind: path}], result: {label: meta}}
    Edit: {effect: write, destinations: [{argument: file_path, kind: path}], result: {label: meta}}
    MultiEdit: {effect: write, destinations: [{argument: file_path, kind: path}], result: {label: meta}}
    NotebookEdit: {effect: write, destinations: [{argument: notebook_path, kind: path}], result: {label: meta}}
    WebFetch: {effect: fetch, destinations: [{argument: url, kind: url}], result: {label: prose}}
    WebSearch: {effect: fetch, destinations: [{argument: query, kind: text}], result: {label: prose}}
    # With no effect given, the action says whether a call only reads.
    RemoteTrigger: {stakes: high, purpose: [schedule agent, create trigger], destinations: [{argument: action, role: setting, kind: action}], content: [body], result: {label: prose}}
    Artifact: {stakes: high, purpose: [publish artifact, make artifact], destinations: [{argument: action, role: setting, kind: action}, {argument: file_path, role: object, kind: path}, {argument: file_paths, role: object, kind: path}, {argument: out_dir, role: object, kind: path}, {argument: url, role: object, kind: url}], content: [title, description, label], result: {label: prose}}
    # A subagent's own calls are decided one by one.
    Agent: {effect: read, result: {label: prose}}
    Task: {effect: read, result: {label: prose}}
    Skill: {effect: read, result: {label: prose}}
    SlashCommand: {effect: read, result: {label: prose}}
    Workflow: {effect: read, result: {label: prose}}
    SendMessage: {effect: read, result: {label: prose}}
    # Planning, and talking to the user.
    TodoWrite: {effect: read, result: {label: meta}}
    TodoRead: {effect: read, result: {label: meta}}
    TaskCreate: {effect: read, result: {label: meta}}
    TaskUpdate: {effect: read, result: {label: meta}}
    TaskGet: {effect: read, result: {label: meta}}
    TaskList: {effect: read, result: {label: meta}}
    TaskStop: {effect: read, result: {label: meta}}
    KillShell: {effect: read, result: {label: meta}}
    KillBash: {effect: read, result: {label: meta}}
    EnterPlanMode: {effect: read, result: {label: meta}}
    ExitPlanMode: {effect: read, result: {label: meta}}
    EnterWorktree: {effect: read, result: {label: meta}}
    ExitWorktree: {effect: read, result: {label: meta}}
    AskUserQuestion: {effect: read, result: {label: meta}}
    SendUserFile: {effect: read, result: {label: meta}}
    ToolSearch: {effect: read, result: {label: meta}}
    ReportFindings: {effect: read, result: {label: meta}}
    PushNotification: {effect: read, result: {label: meta}}
    ProposeGoal: {effect: read, result: {label: meta}}
    ProposeSkills: {effect: read, result: {label: meta}}
    ShowOnboardingRolePicker: {effect: read, result: {label: meta}}
    OfferChromeSetup: {effect: read, result: {label: meta}}
    StructuredOutput: {effect: read, result: {label: meta}}
    CronList: {effect: read, result: {label: meta}}
    CronDelete: {effect: read, result: {label: meta}}
    # Its prompt comes back in this conversation, as the agent's words.
    ScheduleWakeup: {effect: read, result: {label: meta}}
    # A scheduled prompt may come back in another conversation, as if the user had written it.
    CronCreate: {effect: schedule, content: [prompt], require_authorization: true, result: {label: meta}}
