package proxy

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// The profiles of the coding agents that the proxy recognises.
const codex, geminiCLI = "codex", "gemini-cli"

// HostProfiles names the profiles for [Config.HostGuards].
func HostProfiles() []string { return []string{codex, geminiCLI} }

const codexContext, geminiContext = "<environment_context>", "<session_context>"

// preambles start what each host puts in the user's role of its own accord. It holds the project's
// instructions and the names of its files, which whoever wrote the project has chosen.
var preambles = map[string][]string{codex: {codexContext, "# AGENTS.md instructions"}, geminiCLI: {geminiContext}}

// host is the coding agent that sent a request. The zero value is any other application.
type host struct {
	profile string
	// isSubagent is set if an agent, and no person, wrote what stands in the user's role.
	isSubagent bool
}

// hostOf goes by what a client calls itself. The model and what it reads have no say in that.
func hostOf(r *http.Request, body *jsonx.Object) host {
	switch {
	case isCodex(r):
		return host{codex, r.Header.Get("X-Openai-Subagent") == "collab_spawn" && !marksTasks(body)}
	case strings.HasPrefix(r.UserAgent(), "GeminiCLI"):
		return host{geminiCLI, declares(body, "complete_task")}
	}
	return host{}
}

func isCodex(r *http.Request) bool {
	return strings.HasPrefix(strings.ToLower(cmp.Or(r.Header.Get("Originator"), r.UserAgent())), "codex")
}

// declares reports whether a request to Gemini offers a function.
func declares(body *jsonx.Object, function string) bool {
	for _, tool := range jsonx.Elements(body.At("tools")) {
		for _, declaration := range jsonx.Elements(jsonx.Fields(tool).At(functionDeclarations)) {
			if jsonx.Fields(declaration).TextAt("name") == function {
				return true
			}
		}
	}
	return false
}

func (p *Proxy) guardFor(h host) *vouchgate.Guard { return cmp.Or(p.HostGuards[h.profile], p.Guard) }

// ungated returns the provider's tools of a request, unless they are the host's own and need no permission.
func (h host) ungated(q *request, tools []transcript.ProviderTool) []transcript.ProviderTool {
	return slices.DeleteFunc(tools, func(tool transcript.ProviderTool) bool {
		switch h.profile {
		case codex:
			return tool.Kind == "web_search" && searchesOnlyTheCache(q.body)
		case geminiCLI:
			// This is how it runs a search or a fetch, whose call has been decided and whose result will be screened.
			isErrand := len(q.body.Items("contents")) == 1 && len(q.body.Items("tools")) == 1 && len(tools) == 1
			return isErrand && (tool.Kind == "googleSearch" || tool.Kind == "urlContext")
		}
		return false
	})
}

// tool returns a definition under the name by which the host's profile knows it.
func (h host) tool(tool vouchgate.Tool) vouchgate.Tool {
	if h.profile == codex {
		tool.Server, tool.Name = codexName(tool.Server, tool.Name)
	}
	return tool
}

// calls returns what the host does for one call of the model's.
func (h host) calls(call vouchgate.Call) ([]vouchgate.Call, error) {
	switch h.profile {
	case codex:
		return codexCalls(call)
	case geminiCLI:
		call.Args = transcript.WithoutScheduling(call.Args)
	}
	return []vouchgate.Call{call}, nil
}

// adapt returns the events of a message as the gate is to learn them.
func (h host) adapt(events []transcript.Event) (adapted []transcript.Event) {
	if h.profile == "" {
		return events
	}
	for _, e := range events {
		switch {
		case e.Kind == transcript.Request && h.isSubagent:
			e.Kind, e.Source = transcript.Document, transcript.Attachment
		case e.Kind == transcript.Result && h.profile == codex:
			e.Text = withPlainOutput(e.Text)
		case e.Kind == transcript.Call:
			calls, _ := h.calls(e.Call) // the result of a script that cannot be read vouches for nothing
			for _, e.Call = range calls {
				adapted = append(adapted, e)
			}
			continue
		}
		adapted = append(adapted, e)
	}
	return adapted
}

// prepare tells a new conversation what a hook would learn from its host.
func (h host) prepare(q *request) {
	c := q.conversation
	if h.profile == codex {
		c.session.DeclarePolicy(vouchgate.Tool{Name: scriptTool}, scriptPolicy)
	}
	for _, folder := range h.workspaces(q) {
		if c.session.AddWorkspace(folder) == nil {
			c.folder = cmp.Or(c.folder, folder)
		}
	}
}

// workspaces reads the folders from the context with which the host opens a conversation.
func (h host) workspaces(q *request) []string {
	for _, t := range q.turns {
		if t.ByModel || h.profile == "" {
			break
		}
		for _, e := range t.Events {
			switch {
			case e.Kind != transcript.Document:
			case h.profile == codex && strings.HasPrefix(e.Text, codexContext):
				return codexWorkspaces(e.Text)
			case h.profile == geminiCLI && strings.HasPrefix(e.Text, geminiContext):
				return geminiWorkspaces(e.Text)
			}
		}
	}
	return nil
}

func geminiWorkspaces(context string) (folders []string) {
	_, list, _ := strings.Cut(context, "\n- **Workspace Directories:**\n")
	for line := range strings.Lines(list) {
		folder, isListed := strings.CutPrefix(line, "  - ")
		if !isListed {
			break
		}
		folders = append(folders, strings.TrimSpace(folder))
	}
	return folders
}

// placed returns a host's call with the folder in which it runs.
func (c *conversation) placed(call vouchgate.Call) vouchgate.Call {
	if c.folder == "" {
		return call
	}
	call.Dir = c.folder
	if key := lists().FolderArguments[call.Tool]; key != nil && call.Server == "" {
		if named := jsonx.Fields(call.Args).TextAt(key[0]); filepath.IsAbs(named) {
			call.Dir = filepath.Clean(named)
		} else {
			call.Dir = filepath.Join(c.folder, named)
		}
	}
	return call
}

// decideAsHost is decide for all that the host does for a call. If one of them is refused, none runs.
func (a *answer) decideAsHost(call vouchgate.Call) (explanation string) {
	calls, err := a.request.host.calls(call)
	if err != nil {
		explanation = a.decideUnreadable("the calls of a script cannot be checked, since " + err.Error())
		if explanation != "" {
			explanation = a.clearWhole(explanation + " Write each call as tools.NAME(...), with its argument spelled out.")
		}
		return explanation
	}
	for _, each := range calls {
		if refused := a.decide(a.conversation.placed(each)); refused != "" {
			return refused
		}
	}
	a.clearCall(call)
	return ""
}
