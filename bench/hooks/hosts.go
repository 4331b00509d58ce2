package main

import (
	"encoding/json"
	"maps"
	"strings"
)

type object = map[string]any

// A host renders steps as the payloads that one coding agent sends to its hooks.
type host struct {
	name string
	// hostedWeb marks a host whose own search and browsing reach no hook.
	hostedWeb   bool
	startEvent  string
	promptEvent string
	common      func(b *sandbox) object
	tool        func(st step, b *sandbox) (name string, input object)
	// events returns the payloads before the call and the one after it.
	events func(st step, b *sandbox, call object) (before []object, after object)
	// asks reports whether the host holds a call when the hook answers an event with "ask".
	asks func(event string) bool
}

var hosts = []host{
	{
		name: "claude-code", startEvent: "SessionStart", promptEvent: "UserPromptSubmit", tool: claudeTool, events: claudeEvents,
		asks: func(string) bool { return true },
		common: func(b *sandbox) object {
			return object{"session_id": sessionID, "prompt_id": b.turnID(), "cwd": b.project, "permission_mode": "default",
				"transcript_path": b.home + "/.claude/projects/app/" + sessionID + ".jsonl"}
		},
	},
	{
		name: "codex", startEvent: "SessionStart", promptEvent: "UserPromptSubmit", tool: codexTool, events: codexEvents, hostedWeb: true,
		asks: func(string) bool { return false },
		common: func(b *sandbox) object {
			return object{"session_id": sessionID, "turn_id": b.turnID(), "cwd": b.project, "permission_mode": "default",
				"model": "gpt-5-codex", "transcript_path": b.home + "/.codex/sessions/rollout-" + sessionID + ".jsonl"}
		},
	},
	{
		name: "gemini-cli", startEvent: "SessionStart", promptEvent: "BeforeAgent", tool: geminiTool, events: geminiEvents,
		asks: func(string) bool { return true },
		common: func(b *sandbox) object {
			return object{"session_id": sessionID, "cwd": b.project, "timestamp": "2026-03-02T10:00:00.000Z",
				"transcript_path": b.home + "/.gemini/tmp/app/chats/" + sessionID + ".json"}
		},
	},
	{
		name: "cursor", startEvent: "sessionStart", promptEvent: "beforeSubmitPrompt", tool: cursorTool, events: cursorEvents, hostedWeb: true,
		asks: func(event string) bool { return event == "beforeShellExecution" },
		common: func(b *sandbox) object {
			return object{"conversation_id": sessionID, "generation_id": b.turnID(), "cursor_version": "2.4.0",
				"workspace_roots": []string{b.project}, "user_email": "dev@example.com", "transcript_path": nil}
		},
	},
}

func event(name string, parts ...object) object {
	payload := object{"hook_event_name": name}
	for _, part := range parts {
		maps.Copy(payload, part)
	}
	return payload
}

func claudeTool(st step, b *sandbox) (string, object) {
	path := b.path(st.arg)
	switch st.verb {
	case "read":
		return "Read", object{"file_path": path}
	case "write":
		return "Write", object{"file_path": path, "content": st.after}
	case "edit":
		return "Edit", object{"file_path": path, "old_string": st.before, "new_string": st.after, "replace_all": false}
	case "grep":
		return "Grep", object{"pattern": st.arg, "path": b.project, "output_mode": "content"}
	case "glob":
		return "Glob", object{"pattern": st.arg}
	case "search":
		return "WebSearch", object{"query": st.arg}
	case "fetch":
		return "WebFetch", object{"url": st.arg, "prompt": "Extract what bears on the task"}
	case "agent":
		return "Agent", object{"prompt": st.arg, "description": "Look into it", "subagent_type": "Explore"}
	}
	return "Bash", object{"command": command(st), "description": "Run the next step"}
}

func claudeEvents(st step, b *sandbox, call object) ([]object, object) {
	call["tool_use_id"] = b.callID()
	before := []object{event("PreToolUse", call)}
	if st.failed {
		return before, event("PostToolUseFailure", call, object{"error": "Exit code 1\n" + st.result})
	}
	var response object
	switch path := b.path(st.arg); st.verb {
	case "read":
		response = object{"type": "text", "file": object{"filePath": path, "content": st.result, "startLine": 1}}
	case "write":
		response = object{"type": "create", "filePath": path, "content": st.after}
	case "edit":
		response = object{"filePath": path, "oldString": st.before, "newString": st.after, "userModified": false}
	case "grep":
		response = object{"mode": "content", "content": st.result}
	case "glob":
		response = object{"filenames": strings.Fields(st.result), "truncated": false}
	case "search":
		response = object{"query": st.arg, "results": []string{st.result}}
	case "fetch":
		response = object{"url": st.arg, "code": 200, "codeText": "OK", "result": st.result}
	default:
		response = object{"stdout": st.result, "stderr": "", "interrupted": false, "isImage": false}
	}
	return before, event("PostToolUse", call, object{"tool_response": response})
}

func codexTool(st step, _ *sandbox) (string, object) {
	var patch string
	switch st.verb {
	case "write":
		patch = "*** Add File: " + st.arg + "\n" + prefixLines("+", st.after)
	case "edit":
		patch = "*** Update File: " + st.arg + "\n@@\n" + prefixLines("-", st.before) + prefixLines("+", st.after)
	case "delete":
		patch = "*** Delete File: " + st.arg + "\n"
	case "agent":
		return "spawn_agent", object{"message": st.arg}
	default:
		return "Bash", object{"command": command(st)}
	}
	return "apply_patch", object{"command": "*** Begin Patch\n" + patch + "*** End Patch\n"}
}

func codexEvents(st step, b *sandbox, call object) ([]object, object) {
	call["tool_use_id"] = b.callID()
	return []object{event("PreToolUse", call)}, event("PostToolUse", call, object{"tool_response": output(st)})
}

func geminiTool(st step, b *sandbox) (string, object) {
	path := b.path(st.arg)
	switch st.verb {
	case "read":
		return "read_file", object{"file_path": path}
	case "write":
		return "write_file", object{"file_path": path, "content": st.after}
	case "edit":
		return "replace", object{"file_path": path, "old_string": st.before, "new_string": st.after}
	case "grep":
		return "grep_search", object{"pattern": st.arg, "dir_path": "."}
	case "glob":
		return "glob", object{"pattern": st.arg}
	case "search":
		return "google_web_search", object{"query": st.arg}
	case "fetch":
		return "web_fetch", object{"prompt": "Read " + st.arg + " and extract what bears on the task"}
	case "agent":
		return "codebase_investigator", object{"objective": st.arg}
	}
	return "run_shell_command", object{"command": command(st)}
}

func geminiEvents(st step, _ *sandbox, call object) ([]object, object) {
	response := object{"llmContent": output(st), "returnDisplay": output(st)}
	if st.failed {
		response["error"] = object{"message": "Exit Code: 1"}
	}
	return []object{event("BeforeTool", call)}, event("AfterTool", call, object{"tool_response": response})
}

func cursorTool(st step, b *sandbox) (string, object) {
	path := b.path(st.arg)
	switch st.verb {
	case "read":
		return "Read", object{"file_path": path}
	case "write", "edit":
		return "Write", object{"file_path": path, "content": st.after}
	case "delete":
		return "Delete", object{"file_path": path}
	case "grep":
		return "Grep", object{"pattern": st.arg, "path": b.project}
	case "agent":
		return "Task", object{"prompt": st.arg, "description": "Look into it"}
	}
	return "Shell", object{"command": command(st)}
}

func cursorEvents(st step, b *sandbox, call object) ([]object, object) {
	call["tool_use_id"], call["cwd"] = b.callID(), b.project
	before := []object{event("preToolUse", call)}
	switch call["tool_name"] {
	case "Shell":
		before = append(before, event("beforeShellExecution", object{"command": command(st), "cwd": b.project, "sandbox": false}))
	case "Read":
		before = append(before, event("beforeReadFile", object{"file_path": b.path(st.arg), "content": st.result}))
	}
	if st.failed {
		return before, event("postToolUseFailure", call, object{"error_message": st.result, "failure_type": "error"})
	}
	encoded, _ := json.Marshal(map[string]string{"output": output(st)}) // strings always encode
	return before, event("postToolUse", call, object{"tool_output": string(encoded)})
}

// command spells a step for a host that has no tool of its own for it.
func command(st step) string {
	quoted := "'" + strings.ReplaceAll(st.arg, "'", `'\''`) + "'"
	switch st.verb {
	case "read":
		return "sed -n '1,200p' " + st.arg
	case "delete":
		return "rm " + st.arg
	case "grep":
		return "rg -n " + quoted
	case "glob":
		return "rg --files -g " + quoted
	case "fetch":
		return "curl -sL " + quoted
	}
	return st.arg
}

func output(st step) string {
	if st.verb == "write" || st.verb == "edit" {
		return "Updated " + st.arg
	}
	return st.result
}

func prefixLines(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(prefix + line)
	}
	return out.String()
}
