package hook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wildcard"
)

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
		if raw := o.Get("mcp_server"); raw != nil {
			server := jsonx.ParseShallow(raw).Name("name")
			if tool, ok := strings.CutPrefix(name, "mcp__"+e.host.rewrite(server)+"__"); ok && tool != "" {
				e.call.Tool = tool // the server's own name may hold the separator
			}
			e.call.Server, e.mcp = cmp.Or(server, e.call.Server), true
		}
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

var (
	keptByCodex  = ascii.SetOf(ascii.Alphanumeric + "*")
	keptByOthers = ascii.SetOf(ascii.Alphanumeric + "*-")
)

// rewrite spells a name, or a policy's pattern, as the host does for the model. It keeps the length.
func (h Host) rewrite(name string) string {
	kept := keptByOthers
	if h == Codex {
		kept = keptByCodex
	}
	spelled := []byte(name)
	for at := kept.Skip(name, 0); at < len(name); at = kept.Skip(name, at+1) {
		spelled[at] = '_'
	}
	return string(spelled)
}

// nameAsInPolicy undoes what the host did to an MCP tool's name, as far as the policy's
// names for tools tell how. Otherwise its entries and rules would silently not apply.
func (e *event) nameAsInPolicy(names []string) {
	if !e.mcp || e.host == Gemini || e.host == Cursor {
		return
	}
	var servers, tools []string
	for _, name := range names {
		if server, tool, ok := strings.Cut(name, "/"); ok {
			servers, tools = append(servers, server), append(tools, tool)
		} else {
			tools = append(tools, name)
		}
	}
	server, tool := e.call.Server, e.call.Tool
	if e.joinedName != "" {
		server, tool = e.divideName(servers, tools)
	}
	server, tool = e.host.restore(server, servers), e.host.restore(tool, tools)
	if tool == e.call.Tool || !e.host.hasBuiltIn(tool) { // whose policy no MCP tool must get
		e.call.Server, e.call.Tool = server, tool
	}
}

// divideName finds where the server's name ends: after the longest server that the policy
// knows, or else before the longest tool.
func (e *event) divideName(servers, tools []string) (server, tool string) {
	name, separator := e.joinedName, e.joinedName[len(e.call.Server):][:1]
	afterServer, beforeTool := 0, len(name)
	for _, known := range servers {
		if strings.HasPrefix(name, e.host.rewrite(known)+separator) && len(known)+1 < len(name) {
			afterServer = max(afterServer, len(known))
		}
	}
	for _, known := range tools {
		if rest, ok := strings.CutSuffix(name, separator+e.host.rewrite(known)); ok && rest != "" && known != "" && !e.host.hasBuiltIn(known) {
			beforeTool = min(beforeTool, len(rest))
		}
	}
	at := cmp.Or(afterServer, beforeTool%len(name), len(e.call.Server))
	return name[:at], name[at+1:]
}

// restore spells a name as does the most exact pattern that the host would rewrite to fit it.
func (h Host) restore(name string, patterns []string) string {
	if slices.Contains(patterns, name) {
		return name
	}
	rewritten, best := h.rewrite(name), ""
	for _, pattern := range patterns {
		if wildcard.Match(h.rewrite(pattern), rewritten) && literalBytes(pattern) > literalBytes(best) {
			best = pattern
		}
	}
	if best == "" || wildcard.Match(best, name) {
		return name
	}
	spelled, at := []byte(name), 0
	parts := strings.Split(best, "*")
	for i, part := range parts {
		if i == len(parts)-1 {
			at = len(name) - len(part)
		} else {
			at += strings.Index(rewritten[at:], h.rewrite(part))
		}
		at += copy(spelled[at:], part)
	}
	return string(spelled)
}

func literalBytes(pattern string) int { return len(pattern) - strings.Count(pattern, "*") }
