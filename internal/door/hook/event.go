package hook

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// maxPayloadBytes is far above what any host lets a tool return.
const maxPayloadBytes = 64 << 20

//go:embed words.txt
var wordsFile string

var words = wordlist.Lazy[struct {
	Events                                                         map[string]wordlist.List
	DelegatingTools, MemberFolders, ForeignFolders, DependencyKeys wordlist.List
	Yeses, Noes, Asides                                            wordlist.List
}](wordsFile)

// kind is what an event means, whatever its host calls it.
type kind string

const (
	unknown    kind = ""
	started    kind = "started"
	prompted   kind = "prompted"
	calling    kind = "calling"
	returned   kind = "returned"
	ended      kind = "ended"
	irrelevant kind = "irrelevant"
)

func kindOf(name string) kind {
	for meaning, names := range words().Events {
		if names.Has(strings.ToLower(name)) {
			return kind(meaning)
		}
	}
	return unknown
}

func (k kind) needsSession() bool { return k != ended && k != irrelevant }

// event is one payload, in the terms that all hosts share.
type event struct {
	host         Host
	name         string
	kind         kind
	conversation string
	// roots are the project's folders, if the host names them.
	roots []string
	cwd   string
	agent string
	// transcript is the path of the host's own record of the conversation.
	transcript string
	// hostAsks is true if the host is sure to put an ask to the user, and to keep its own denials.
	hostAsks bool

	// fresh is true for the start of a conversation that has no history.
	fresh  bool
	prompt string
	// relayed is true if the host says that no person wrote the prompt.
	relayed bool
	// lastWords are the agent's, to the user, at the end of a turn.
	lastWords string

	call vouchgate.Call
	mcp  bool
	// joinedName is the host's name for an MCP tool, if the server's part of it is a guess.
	joinedName string
	// subject is the same in every event about one call.
	subject journal.Digest
	output  output
}

// readEvent returns as much of the event as it could read, also with an error.
func readEvent(in io.Reader, assumed Host) (*event, error) {
	data, err := io.ReadAll(io.LimitReader(in, maxPayloadBytes+1))
	if len(data) > maxPayloadBytes {
		err = fmt.Errorf("it is over the limit of %d MiB", maxPayloadBytes>>20)
	}
	data = textfile.UTF8(data) // PowerShell adds a byte-order mark, or sends UTF-16
	o := jsonx.ParseShallow(data)
	e := &event{name: o.Name("hook_event_name"), cwd: o.Text("cwd"), agent: o.Name("agent_id")}
	e.kind, e.host = kindOf(e.name), hostOf(o, e.name, assumed)
	e.conversation = cmp.Or(o.Name("parent_conversation_id"), o.Name("conversation_id"), o.Name("session_id"))
	e.transcript = o.Text("transcript_path")
	if e.host == Cursor {
		e.readRoots(o)
		if o.Name("parent_conversation_id") != "" {
			e.agent = cmp.Or(e.agent, o.Name("conversation_id"), "subagent")
		}
	}
	if e.host == Copilot { // its subagents have ids of their own
		e.conversation = cmp.Or(o.Name("parent_agent_id"), e.conversation)
	}
	o.Require("hook_event_name")
	switch e.kind {
	case unknown:
		o.Fail("%s is not an event that it knows: take the hook off that event", jsonx.Quote(e.name))
	case started:
		source := o.Name("source")
		e.fresh = source == "startup" || source == "clear" || source == "new" || source == "" // Cursor gives none
	case prompted:
		e.readPrompt(o)
	case calling:
		e.readCall(o)
		e.hostAsks = e.asks(o.Name("permission_mode"))
	case returned:
		e.readCall(o)
		e.readOutput(o)
	case ended:
		e.lastWords = cmp.Or(o.TextAt("last_assistant_message"), o.TextAt("prompt_response"), o.TextAt("text"))
	case irrelevant:
	}
	if e.conversation == "" && e.kind.needsSession() {
		o.Fail("it has neither a session_id nor a conversation_id")
	}
	if err = cmp.Or(err, o.Err); err != nil {
		return e, fmt.Errorf("the hook's input cannot be read: %w", err)
	}
	return e, nil
}

func (e *event) asks(permissionMode string) bool {
	if e.host == Cursor {
		return e.name == "beforeShellExecution" || e.name == "beforeMCPExecution"
	}
	if e.name == "PreSkillShellCommand" {
		return false // it takes an ask for a no
	}
	// In the other modes a machine may answer, or nobody.
	attended := permissionMode == "" || permissionMode == "default" || permissionMode == "acceptEdits" || permissionMode == "plan"
	return e.host == Copilot || e.host == ClaudeCode && attended
}

func (e *event) readRoots(o *jsonx.Object) {
	for _, raw := range o.Items("workspace_roots") {
		root := jsonx.Unquote(raw)
		if len(root) > 2 && root[0] == '/' && root[2] == ':' { // "/c:/work"
			root = root[1:]
		}
		e.roots = append(e.roots, root)
	}
	if e.cwd == "" && len(e.roots) > 0 {
		e.cwd = e.roots[0]
	}
}
