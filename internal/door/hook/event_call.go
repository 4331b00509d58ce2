package hook

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

func (e *event) readCall(o *jsonx.Object) {
	e.call = vouchgate.Call{ID: o.ID("tool_use_id"), Agent: e.agent, Dir: e.cwd}
	switch e.name {
	case "beforeShellExecution":
		e.readPartial(o, "Shell", "command")
	case "beforeReadFile":
		e.readPartial(o, "Read", "file_path")
	default:
		o.Require("tool_name")
		e.nameTool(o)
		e.call.Args = json.RawMessage(o.Get("tool_input"))
		if isString(e.call.Args) && e.host == Cursor {
			e.call.Args = json.RawMessage(jsonx.Unquote([]byte(e.call.Args)))
		}
		if e.host == Gemini {
			e.call.Args = transcript.WithoutScheduling(e.call.Args)
		}
		if e.host == Copilot && !e.mcp {
			e.nameCopilotTool()
		}
	}
	e.call.Args = jsonx.Canonical([]byte(cmp.Or(string(e.call.Args), "{}")))
	identity := string(e.call.Args)
	if e.host == Cursor && !e.mcp {
		identity = cmp.Or(e.cursorIdentity(), identity)
	}
	if e.mcp {
		identity += "\x00mcp"
	}
	e.subject = journal.DigestOf(e.call.Server, e.call.Tool, identity)
}

func (e *event) readPartial(o *jsonx.Object, tool, argument string) {
	o.Require(argument)
	e.call.Tool, e.call.Args = tool, []byte(jsonx.Encode(jsonx.Map{argument: o.Text(argument)}))
}

// cursorIdentity returns the one argument that all of Cursor's events about a call have.
func (e *event) cursorIdentity() string {
	args := jsonx.ParseShallow(e.call.Args)
	switch e.call.Tool {
	case "Shell":
		if dir := cmp.Or(args.Text("working_directory"), args.Text("cwd")); filepath.IsAbs(dir) {
			e.call.Dir = dir
		} else if dir != "" {
			e.call.Dir = filepath.Join(e.cwd, dir)
		}
		return args.Text("command")
	case "Read":
		return cmp.Or(args.Text("file_path"), args.Text("path"))
	}
	return ""
}
