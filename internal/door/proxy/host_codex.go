package proxy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/codemode"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// scriptTool stands for a script's own part, which is only to print.
const scriptTool = "script"

// scriptPolicy labels nothing, so what a script prints is outside text.
var scriptPolicy = gate.ToolPolicy{Effect: gate.EffectRead}

// codexName returns the server and the name that a hook would be given.
func codexName(namespace, name string) (server, tool string) {
	if server, isMCP := strings.CutPrefix(namespace, "mcp__"); isMCP {
		return strings.TrimSuffix(server, "__"), name
	} else if lists().JoinedNamespaces.Has(namespace) {
		return "", namespace + name
	} else if namespace == "functions" {
		return "", name
	}
	return namespace, name
}

// codexCalls returns the calls within a script, or else the call itself.
func codexCalls(call vouchgate.Call) (calls []vouchgate.Call, err error) {
	call.Server, call.Tool = codexName(call.Server, call.Tool)
	if call.Server != "" || call.Tool != "exec" {
		return []vouchgate.Call{call}, nil
	}
	args := jsonx.Parse(call.Args)
	args.Require("input")
	script := args.Text("input")
	if args.Err != nil {
		return nil, args.Err
	}
	found, err := codemode.Calls(script, lists().IdleArguments)
	if err != nil {
		return nil, err
	}
	for i, inner := range found {
		calls = append(calls, innerCall(fmt.Sprint(call.ID, "/", i+1), inner))
	}
	// A script can print anything, so no other tool's labels may apply to its result.
	if i := slices.IndexFunc(calls, func(c vouchgate.Call) bool { return c.Server == "" && c.Tool == "exec_command" }); i >= 0 {
		calls[i].ID = call.ID
		return calls, nil
	}
	return append(calls, vouchgate.Call{ID: call.ID, Tool: scriptTool, Args: []byte("{}")}), nil
}

func innerCall(id string, inner codemode.Call) vouchgate.Call {
	call := vouchgate.Call{ID: id, Tool: inner.Name, Args: []byte(inner.Argument)}
	if at := strings.LastIndex(inner.Name, "__"); at > 0 {
		call.Server, call.Tool = codexName(inner.Name[:at], inner.Name[at+len("__"):])
	}
	if inner.Argument == nil {
		call.Args = []byte("{}")
	} else if isText(inner.Argument) {
		call.Args = []byte(jsonx.Compose(jsonx.Map{"input": inner.Argument}))
	}
	return call
}

// withPlainOutput unwraps what a command printed, where a script has shown it as a line of JSON.
func withPlainOutput(result string) string {
	var plain strings.Builder
	for line := range strings.Lines(result) {
		if strings.HasPrefix(line, `{"chunk_id":`) {
			if report := jsonx.Parse([]byte(line)); report.Err == nil && isText(report.At("output")) {
				output := report.TextAt("output")
				line = string(report.Delete("output").Bytes()) + "\n" + output + "\n"
			}
		}
		plain.WriteString(line)
	}
	return plain.String()
}

func codexWorkspaces(context string) []string {
	_, rest, _ := strings.Cut(context, "<cwd>")
	if folder, _, found := strings.Cut(rest, "</cwd>"); found {
		return []string{strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&apos;", "'", "&quot;", `"`).Replace(folder)}
	}
	return nil
}

// searchesOnlyTheCache reports whether each web search of a request is kept from the web itself, so that it can carry nothing out.
func searchesOnlyTheCache(body *jsonx.Object) bool {
	return !slices.ContainsFunc(body.Items("tools"), func(raw value) bool {
		tool := jsonx.Fields(raw)
		return tool.TextAt("type") == "web_search" && tool.At("external_web_access").Kind() != 'f'
	})
}

// marksTasks reports whether a subagent has its task in an item of its own, so that the user's role holds only the user's words.
func marksTasks(body *jsonx.Object) bool {
	return slices.ContainsFunc(jsonx.Elements(body.At("input")), func(item value) bool { return jsonx.Fields(item).TextAt("type") == "agent_message" })
}
