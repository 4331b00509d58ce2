package events

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

var (
	answeredTypes = []string{"call", "trace", "scan", "note"}
	silentTypes   = []string{"tools", "request", "answer", "history", "context", "result", "approve", "decline", "refused", "lost", "open", "close", "reset"}
	allTypes      = slices.Concat(answeredTypes, silentTypes)
	commonKeys    = []string{"type", "v", "session", "server", "id", "tool", "agent", "authorized", "unattended", "reply", "shown", "advisory", "error", "args", "text", "data", "note"}
)

// event is one line of the stream. Its kind says which fields are set.
type event struct {
	kind, id, session string
	// addressed is false when it is uncertain which session the line was for.
	addressed bool
	// unattended is true for a call about which nobody can be asked.
	unattended bool
	// reply is true if the caller waits to hear what the model may read.
	reply    bool
	delivery vouchgate.Delivery

	workspace string
	tools     []vouchgate.Tool
	document  vouchgate.Document
	stage     decision.Stage
	call      vouchgate.Call
	result    vouchgate.Result

	note noteChange

	format           string
	system, messages []byte
}

// parseEvent returns what it could read even with an error, so that the refusal
// reaches the caller who waits for it.
func parseEvent(o *jsonx.Object) (event, error) {
	e := event{session: o.ID("session")}
	refuseRecordKey(o, "session_id", "session")
	e.addressed = o.Err == nil
	refuseRecordKey(o, "agent_id", "agent")
	refuseRecordKey(o, "call_id", "id")
	o.Require("type")
	e.kind, e.id = o.OneOf("type", allTypes...), o.ID("id")
	if v := o.ID("v"); v != "" && v != "1" && v != "1.0" {
		o.Fail(`"v" is %s and this release reads version 1: upgrade Vouchgate`, jsonx.Quote(v))
	}
	e.call = vouchgate.Call{ID: e.id, Server: o.Name("server")}
	// What is "shown" the model reads whatever the answer, and an "advisory" answer may be ignored.
	e.reply = o.Flag("reply")
	e.delivery = vouchgate.Delivery{CannotWarn: o.Flag("shown") || !e.reply, CannotReplace: o.Flag("shown"), MayDropWarning: o.Flag("advisory")}
	switch e.kind {
	case "tools":
		e.tools = readTools(o, e.call.Server)
	case "request":
		e.document, e.workspace = readDocument(o), o.Text("workspace")
	case "answer", "context", "lost":
		e.document = readDocument(o)
	case "scan":
		e.document, e.stage = readDocument(o), cmp.Or(readStage(o), decision.StageInput)
	case "history":
		o.Require("format")
		o.Require("messages")
		e.format, e.system, e.messages = o.Name("format"), o.Get("system"), o.Get("messages")
	case "call", "trace":
		e.readCall(o)
	case "note":
		e.note = readNoteChange(o)
	case "result":
		e.readResult(o)
	case "approve", "decline", "open":
		o.Require("id")
		if e.kind == "open" && e.id == "" {
			o.Fail(`"id" is empty: use the id of the conversation`)
		}
	case "refused":
		o.Require("tool")
		e.call.Tool, e.result.Text = o.Name("tool"), o.Text("text")
	}
	return e, o.Err
}

// confineTo refuses an event that would reach beyond one session.
func (e *event) confineTo(id string) error {
	if e.session != "" && e.session != id {
		return errors.New(`"session" names another session than the address does: leave it out`)
	}
	if e.kind == "open" || e.kind == "close" {
		return fmt.Errorf("the address names the session, so it takes no %q event", e.kind)
	}
	return nil
}

func (e *event) scope(ctx context.Context) context.Context {
	return vouchgate.WithScope(ctx, vouchgate.Scope{SessionID: e.session, CallID: e.id, AgentID: e.call.Agent, ToolName: e.call.Tool})
}

// refuseRecordKey catches a record's name in place of an event's. Passing over it would
// merge sessions, or get round a rule on agents.
func refuseRecordKey(o *jsonx.Object, theirs, ours string) {
	if o.Has(theirs) && !o.Has(ours) {
		o.Fail("an event has no %q: write %q", theirs, ours)
	}
}

// readDocument reads a text and where it came from.
func readDocument(o *jsonx.Object) vouchgate.Document {
	o.Require("text")
	return vouchgate.Document{Text: o.Text("text"), Source: o.Text("source"), Trusted: o.OneOf("trust", "trusted", "untrusted") == "trusted"}
}

func (e *event) readCall(o *jsonx.Object) {
	e.call.Tool = o.Name("tool")
	if e.call.Tool == "" {
		o.Fail(`"tool" is missing`)
	}
	e.call.Agent, e.call.Authorized = o.Name("agent"), o.Flag("authorized")
	e.unattended = o.Flag("unattended")
	e.note.text = readNote(o, "note")
	e.call.Args = o.Nested("args")
	if e.call.Args == nil {
		// Arguments under another key would go unchecked.
		o.RefuseOthers(`put the arguments in "args", or send "args":{}`, commonKeys...)
		e.call.Args = json.RawMessage("{}")
	}
}

func (e *event) readResult(o *jsonx.Object) {
	e.result = vouchgate.Result{Text: o.Text("text"), Data: bytes.Clone(o.Get("data")), Error: o.Flag("error")}
	if o.Get("text") == nil && e.result.Data == nil {
		// A result under another key would go unread, and its taint with it.
		o.RefuseOthers(`put the result in "text" or "data"`, commonKeys...)
	}
}

func readStage(o *jsonx.Object) decision.Stage {
	return decision.Stage(o.OneOf("stage", "input", "context", "output", "policy"))
}

func readTools(o *jsonx.Object, server string) []vouchgate.Tool {
	o.Require("tools")
	list := o.Typed("tools", "[", "a list")
	if o.Err != nil {
		return nil
	}
	tools, err := toolcall.ReadTools(list)
	if err != nil {
		o.Fail("%w", err)
	}
	for i := range tools {
		tools[i].Server = cmp.Or(tools[i].Server, server)
	}
	return tools
}
