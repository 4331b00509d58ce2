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
	answeredTypes = []string{"call", "trace", "scan"}
	silentTypes   = []string{"tools", "request", "answer", "history", "context", "result", "approve", "decline", "refused", "lost", "open", "close", "reset"}
	allTypes      = slices.Concat(answeredTypes, silentTypes)
	commonKeys    = []string{"type", "v", "session", "server", "id", "tool", "agent", "authorized", "unattended", "reply", "shown", "advisory", "error", "args", "text", "data"}
)

// event is one line of the stream. Its kind says which fields are set.
type event struct {
	kind, id, session string
	// addressed is false when it is uncertain which session the line was for.
	addressed bool
	// unattended is true for a call about which nobody can be asked.
	unattended bool
	// reply is true if the caller waits to hear what the model may read.
	reply bool
	// shown is true if the model reads the text as it is, whatever the answer.
	shown bool
	// advisory is true if the answer goes to a program that may ignore it.
	advisory bool

	workspace string
	tools     []vouchgate.Tool
	document  vouchgate.Document
	stage     decision.Stage
	call      vouchgate.Call
	result    vouchgate.Result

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
	e.reply, e.shown, e.advisory = o.Flag("reply"), o.Flag("shown"), o.Flag("advisory")
	switch e.kind {
	case "tools":
		e.tools = readTools(o, e.call.Server)
	case "request":
		e.readText(o)
		e.workspace = o.Text("workspace")
	case "answer", "context", "lost", "scan":
		e.readText(o)
	case "history":
		e.readHistory(o)
	case "call", "trace":
		e.readCall(o)
	case "result":
		e.readResult(o)
	case "approve", "decline", "open":
		o.Require("id")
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

func (e *event) delivery() vouchgate.Delivery {
	return vouchgate.Delivery{CannotWarn: e.shown || !e.reply, CannotReplace: e.shown, MayDropWarning: e.advisory}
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

func (e *event) readText(o *jsonx.Object) {
	o.Require("text")
	e.document = vouchgate.Document{
		Text:    o.Text("text"),
		Source:  o.Text("source"),
		Trusted: o.OneOf("trust", "trusted", "untrusted") == "trusted",
	}
	if e.kind == "scan" {
		e.stage = cmp.Or(readStage(o), decision.StageInput)
	}
}

func (e *event) readHistory(o *jsonx.Object) {
	o.Require("format")
	o.Require("messages")
	e.format, e.system, e.messages = o.Name("format"), o.Get("system"), o.Get("messages")
}

func (e *event) readCall(o *jsonx.Object) {
	if e.call.Tool = o.Name("tool"); e.call.Tool == "" {
		o.Fail(`"tool" is missing`)
	}
	e.call.Agent, e.call.Authorized = o.Name("agent"), o.Flag("authorized")
	e.unattended = o.Flag("unattended")
	if e.call.Args = o.Nested("args"); e.call.Args == nil {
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
