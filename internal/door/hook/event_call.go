package hook

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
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

// nameTool gives an MCP tool the name that its server knows it by.
func (e *event) nameTool(o *jsonx.Object) {
	name := o.Name("tool_name")
	e.call.Tool = name
	split := func(prefix, separator string) {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			if server, tool, ok := strings.Cut(rest, separator); ok && tool != "" {
				e.call.Server, e.call.Tool, e.mcp = server, tool, true
			}
		}
	}
	switch e.host {
	case Cursor:
		e.call.Tool, e.mcp = strings.CutPrefix(name, "MCP:")
		e.mcp = e.mcp || e.name == "beforeMCPExecution"
	case Gemini:
		split("mcp_", "_")
		if raw := o.Get("mcp_context"); raw != nil {
			origin := jsonx.ParseShallow(raw)
			e.call.Server = cmp.Or(origin.Name("server_name"), e.call.Server)
			e.call.Tool, e.mcp = cmp.Or(origin.Name("tool_name"), e.call.Tool), true
		}
	case ClaudeCode, Codex:
		split("mcp__", "__")
	case Copilot:
		if at := strings.LastIndex(name, "-"); at > 0 && strings.Contains(name[at:], "_") {
			e.call.Server, e.call.Tool, e.mcp = name[:at], name[at+1:], true
		} else {
			split("", "-")
		}
		e.joinedName = name
	case OpenCode:
		if strings.Contains(name, "_") && !e.host.hasBuiltIn(name) {
			split("", "_")
		}
		e.joinedName = name
	}
}

// definition stands in for that of an MCP tool, which no hook is shown.
// A wrong guess at the server must not cost it the verb in its name.
func (e *event) definition() vouchgate.Tool {
	tool := vouchgate.Tool{Name: cmp.Or(e.joinedName, e.call.Tool), Server: e.call.Server}
	if args, err := tree.JSON(e.call.Args); err == nil {
		tool.InputSchema = []byte(jsonx.Encode(schemaOf(args)))
	}
	return tool
}

// schemaOf describes every key of the values, which are one argument or the items of a list.
func schemaOf(values ...tree.Node) jsonx.Map {
	if len(values) == 0 || slices.ContainsFunc(values, func(v tree.Node) bool { return v.Kind != values[0].Kind }) {
		return jsonx.Map{}
	}
	members := map[string][]tree.Node{} // the items of a list have no key
	for _, v := range values {
		for _, child := range v.Children {
			members[child.Key] = append(members[child.Key], child)
		}
	}
	switch values[0].Kind {
	case tree.Object:
		properties := jsonx.Map{}
		for key, children := range members {
			properties[key] = schemaOf(children...)
		}
		return jsonx.Map{"type": "object", "properties": properties, "additionalProperties": false}
	case tree.List:
		return jsonx.Map{"type": "array", "items": schemaOf(members[""]...)}
	}
	return jsonx.Map{"type": map[tree.Kind]string{tree.String: "string", tree.Number: "number", tree.Literal: "boolean"}[values[0].Kind]}
}
