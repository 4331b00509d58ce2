package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
)

// toolResult is what a response to a tool call, or news of its task, holds.
type toolResult struct {
	texts  []string
	data   jsontext.Value // structuredContent
	failed bool
	taskID string
}

// read takes in a result or a task's status, which if outermost may hold a
// result in turn. Members that it does not know count as text.
func (t *toolResult) read(raw jsontext.Value, outermost bool) {
	members, err := split(raw, '{', lenient...)
	if err != nil {
		t.texts = append(t.texts, everything(raw)...)
	}
	for _, m := range members {
		switch {
		case m.name == "structuredContent" && t.data == nil:
			t.data = m.value
		case m.name == "isError":
			t.failed = t.failed || m.value.Kind() == 't'
		case m.name == "_meta":
			t.texts = append(t.texts, everything(fields(m.value).get("io.modelcontextprotocol/model-immediate-response"))...)
		case m.name == "result" && outermost:
			t.read(m.value, false)
		case m.name == "taskId":
			t.taskID = unquote(m.value)
		case m.name == "task":
			t.taskID = fields(m.value).text("taskId")
			t.texts = append(t.texts, readable(m.value)...)
		case fold(m.name) == "content" || m.name == "inputRequests":
			t.texts = append(t.texts, readable(m.value)...)
		case !bookkeeping[m.name]:
			t.texts = append(t.texts, everything(m.value)...)
		}
	}
}

// trackResult records and scans the answer to a call. An answer that only
// hands over a task leaves the call waiting for that task's result.
func (r *Relay) trackResult(ctx context.Context, call vouchgate.Call, result, failure jsontext.Value) {
	t := toolResult{texts: everything(failure), failed: failure != nil}
	t.read(result, true)
	if t.taskID != "" {
		r.mu.Lock()
		r.tasks.put(t.taskID, call)
		r.mu.Unlock()
	}
	if t.taskID == "" || len(t.texts) > 0 || t.data != nil {
		r.record(ctx, call, t)
	}
}

// trackTask tracks a task's status, which in the newer era holds its result.
func (r *Relay) trackTask(ctx context.Context, taskID string, status jsontext.Value) {
	var t toolResult
	t.read(status, true)
	if len(t.texts) > 0 || t.data != nil {
		r.record(ctx, r.taskCall(taskID), t)
	}
}

// taskCall returns the call that started a task. The session takes the result
// of a call that it does not know for prose.
func (r *Relay) taskCall(taskID string) vouchgate.Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := r.tasks.values[taskID]
	call.Tool = cmp.Or(call.Tool, "task")
	return call
}

func (r *Relay) record(ctx context.Context, call vouchgate.Call, t toolResult) {
	text := strings.Join(t.texts, "\n")
	r.session.Record(call, vouchgate.Result{Text: text, Data: json.RawMessage(t.data), Error: t.failed})

	// Structured content often repeats the text, which is then scanned once.
	if more := slices.DeleteFunc(everything(t.data), func(s string) bool { return s == text }); len(more) > 0 {
		text += "\n" + strings.Join(more, "\n")
	}
	document := vouchgate.Document{Text: text, Source: "tool:" + call.Tool}
	r.observer.Decided(r.session.Scan(ctx, decision.StageContext, call.ID, document))
}
