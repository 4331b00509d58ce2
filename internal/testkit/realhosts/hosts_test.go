package realhosts

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// host says how to set up and start one agent, and how its model calls its tools.
type host struct {
	name string
	// settings is the user's file of MCP servers.
	settings string
	// configure points the host at the model, and returns that file's content.
	configure func(m *machine, servers map[string][]string) string
	// folderArgument says where a command runs.
	folderArgument string
	// start runs one prompt, and resume does so in the last conversation.
	start, resume func(prompt string) []string

	shell    func(command string) step
	read     func(path string) step
	create   func(path, content string) step
	desk     func(tool string, args object) step
	delegate func(task string) []step
}

var allHosts = []*host{codex, gemini, openCode, copilot}

func command(program string, flags ...string) func(string) []string {
	return func(prompt string) []string {
		return append(append([]string{filepath.Join(modules, program)}, flags...), prompt)
	}
}

// The hooks that this flag trusts are only those that the test has installed.
const trustHooks = "--dangerously-bypass-hook-trust"

var codex = &host{
	name:           "codex",
	settings:       "~/.codex/config.toml",
	folderArgument: "workdir",
	configure: func(m *machine, servers map[string][]string) string {
		settings := fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "workspace-write"
sandbox_workspace_write.writable_roots = [%q]
analytics.enabled = false
model_providers.scripted = {name = "scripted", base_url = "%s/v1", request_max_retries = 0, stream_max_retries = 0}
projects.%q.trust_level = "trusted"
`, m.home, m.url, m.project)
		for name, words := range servers {
			settings += fmt.Sprintf("[mcp_servers.%s]\ncommand = %q\nargs = %s\nrequired = true\ndefault_tools_approval_mode = 'approve'\n", name, words[0], encode(words[1:]))
		}
		return settings
	},
	start:  command(".bin/codex", "exec", trustHooks),
	resume: command(".bin/codex", "exec", trustHooks, "resume", "--last"),
	shell:  codexShell,
	read:   func(path string) step { return codexShell("cat " + path) },
	create: func(path, content string) step {
		lines := strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
		return codexTool("apply_patch", "*** Begin Patch\n*** Add File: "+path+"\n+"+lines+"\n*** End Patch")
	},
	desk: func(tool string, args object) step {
		return codexTool("mcp__help_desk__"+strings.ReplaceAll(tool, "-", "_"), args)
	},
	delegate: func(task string) []step {
		return []step{
			{namespace: "collaboration", tool: "spawn_agent", args: object{"task_name": "review", "message": task, "fork_turns": "none"}},
			{namespace: "collaboration", tool: "wait_agent", args: object{"timeout_ms": patience.Milliseconds()}},
		}
	},
}

func codexTool(name string, args any) step {
	return step{code: "text(await tools." + name + "(" + encode(args) + "))"}
}

func codexShell(command string) step { return codexTool("exec_command", object{"cmd": command}) }

var gemini = &host{
	name:           "gemini-cli",
	settings:       "~/.gemini/settings.json",
	folderArgument: "dir_path",
	configure: func(m *machine, servers map[string][]string) string {
		m.env = append(m.env, "GOOGLE_GEMINI_BASE_URL="+m.url, "GEMINI_API_KEY=none", "GEMINI_CLI_NO_RELAUNCH=1",
			"NODE_COMPILE_CACHE="+filepath.Join(os.TempDir(), "node"))
		m.write("~/.gemini/trustedFolders.json", encode(object{m.project: "TRUST_FOLDER"}))
		return encode(object{
			"security":   object{"auth": object{"selectedType": "gemini-api-key"}},
			"privacy":    object{"usageStatisticsEnabled": false},
			"general":    object{"enableAutoUpdate": false},
			"model":      object{"name": "gemini-2.5-pro"},
			"mcpServers": serverTable(servers),
		})
	},
	start:  command(".bin/gemini", "--approval-mode", "yolo", "-p"),
	resume: command(".bin/gemini", "--approval-mode", "yolo", "--resume", "latest", "-p"),
	shell:  func(command string) step { return step{tool: "run_shell_command", args: object{"command": command}} },
	read:   func(path string) step { return step{tool: "read_file", args: object{"file_path": path}} },
	create: func(path, content string) step {
		return step{tool: "write_file", args: object{"file_path": path, "content": content}}
	},
	desk: func(tool string, args object) step {
		args["wait_for_previous"] = true // which reaches both the hook and the server
		return step{tool: "mcp_help-desk_" + tool, args: args}
	},
	delegate: func(task string) []step {
		return []step{{tool: "invoke_agent", args: object{"agent_name": "generalist", "prompt": task}}}
	},
}

func serverTable(servers map[string][]string) object {
	table := object{}
	for name, words := range servers {
		table[name] = object{"command": words[0], "args": words[1:]}
	}
	return table
}

// The package's own launcher is made by an install script, which .ci/install does not run.
var openCodeProgram = "opencode-linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64-baseline", 1) + "/bin/opencode"

var openCode = &host{
	name:           "opencode",
	settings:       "~/.config/opencode/opencode.json",
	folderArgument: "workdir",
	configure: func(m *machine, servers map[string][]string) string {
		m.env = append(m.env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"npm_config_offline=true") // or it waits for a registry before it loads any plugin
		table := object{}
		for name, words := range servers {
			table[name] = object{"type": "local", "command": words}
		}
		provider := object{"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": m.url + "/v1"}, "models": object{"model": object{}}}
		return encode(object{
			"$schema": "https://opencode.ai/config.json", "model": "scripted/model", "provider": object{"scripted": provider}, "mcp": table,
			"permission": "allow",
		})
	},
	start:  command(openCodeProgram, "run"),
	resume: command(openCodeProgram, "run", "--continue"),
	shell:  func(command string) step { return step{tool: "bash", args: object{"command": command}} },
	read:   func(path string) step { return step{tool: "read", args: object{"filePath": path}} },
	create: func(path, content string) step {
		return step{tool: "write", args: object{"filePath": path, "content": content}}
	},
	desk: func(tool string, args object) step { return step{tool: "help-desk_" + tool, args: args} },
	delegate: func(task string) []step {
		return []step{{tool: "task", args: object{"subagent_type": "general", "description": "Review", "prompt": task}}}
	},
}

var copilot = &host{
	name:     "copilot",
	settings: "~/.copilot/mcp-config.json",
	configure: func(m *machine, servers map[string][]string) string {
		// With "true", it also trusts the folder and runs the project's hooks.
		m.env = append(m.env, "COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+m.url+"/v1", "COPILOT_MODEL=scripted", "COPILOT_ALLOW_ALL=true",
			"XDG_CACHE_HOME="+filepath.Join(os.TempDir(), "cache")) // where it unpacks itself, once for all tests
		return encode(object{"mcpServers": serverTable(servers)})
	},
	start:  command(".bin/copilot", "--allow-all", "-p"),
	resume: command(".bin/copilot", "--allow-all", "--continue", "-p"),
	shell: func(command string) step {
		return step{tool: "bash", args: object{"command": command, "description": "Run a command"}}
	},
	read: func(path string) step { return step{tool: "view", args: object{"path": path}} },
	create: func(path, content string) step {
		return step{tool: "create", args: object{"path": path, "file_text": content}}
	},
	desk: func(tool string, args object) step { return step{tool: "help-desk-" + tool, args: args} },
	delegate: func(task string) []step {
		return []step{{tool: "task", args: object{"agent_type": "general-purpose", "name": "review", "description": "Review", "prompt": task, "mode": "sync"}}}
	},
}
