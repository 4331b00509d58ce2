package events

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// Answer is a [decision.Decision], a [Question], a [Screened], a [Note] or a [Trace]. Its JSON goes to the caller.
type Answer interface {
	Allowed() bool
}

// Trace answers a trace event.
type Trace struct {
	Type          string                `json:"type"`
	SchemaVersion string                `json:"schema_version"`
	SessionID     string                `json:"session_id,omitempty"`
	CallID        string                `json:"call_id,omitempty"`
	ToolName      string                `json:"tool_name"`
	Provenance    []decision.Provenance `json:"provenance"`
}

// Allowed is true because a trace stops nothing. It permits nothing either.
func (Trace) Allowed() bool { return true }

// Question answers a call that needs approval. Its JSON is the decision's record with one more
// member, the text to put to a person.
type Question struct{ decision.Decision }

// MarshalJSON implements [json.Marshaler].
func (q Question) MarshalJSON() ([]byte, error) {
	record, err := q.Decision.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return jsonx.Parse(record).Set("description", jsonx.Encode(vouchgate.Describe(q.Decision))).Bytes(), nil
}

// Screened answers a result, a document or tools. Its JSON is the decision's record with one more
// member, and without a call_id, since the call has had its answer.
type Screened struct {
	decision.Decision
	Screening screening
}

// screening says what the model may read. Text and Data are set only if they differ from the event's.
// WarnedData is for a caller who must keep the data's shape, and so cannot take the warning from Text.
type screening struct {
	ID           string          `json:"id,omitempty"`
	Withheld     bool            `json:"withheld"`
	Notice       string          `json:"notice,omitempty"`
	Text         *string         `json:"text,omitempty"`
	Data         json.RawMessage `json:"data,omitempty"`
	WarnedData   json.RawMessage `json:"warned_data,omitempty"`
	RefusedTools []string        `json:"refused_tools,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (s Screened) MarshalJSON() ([]byte, error) {
	s.CallID = ""
	record, err := s.Decision.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return jsonx.Parse(record).Set("screening", jsonx.Encode(s.Screening)).Bytes(), nil
}

// screeningAnswer answers a caller who has asked, or whose policy changes the text.
func screeningAnswer(e *event, sent, shown vouchgate.Result, s vouchgate.Screening) Answer {
	said := screening{ID: e.id, Withheld: s.Withhold, Notice: s.Notice}
	if shown.Text != sent.Text {
		said.Text = &shown.Text
	}
	if !bytes.Equal(shown.Data, sent.Data) {
		said.Data = shown.Data
	}
	if !e.reply && said.Text == nil && said.Data == nil {
		return nil
	}
	if s.Notice != "" && jsonx.Valid(shown.Data) {
		said.WarnedData = withWarning(shown.Data, s)
	}
	return Screened{s.Decision, said}
}

// withWarning puts the warning at the start of the first string that holds evidence, or else of the
// longest. It returns nil if the data has no string.
func withWarning(data json.RawMessage, s vouchgate.Screening) json.RawMessage {
	var chosen jsonx.Token
	found := false
	jsonx.Walk(data, func(t jsonx.Token) {
		if found || t.IsKey || !t.IsString() {
			return
		}
		text := jsonx.Unquote(t.Value)
		found = slices.ContainsFunc(s.Decision.Detections, func(d decision.Detection) bool {
			return d.Evidence.Excerpt != "" && strings.Contains(text, d.Evidence.Excerpt)
		})
		if found || len(t.Value) > len(chosen.Value) {
			chosen = t
		}
	})
	if chosen.Value == nil {
		return nil
	}
	warned := jsonx.Encode(s.Notice + "\n\n" + jsonx.Unquote(chosen.Value))
	return slices.Concat[[]byte](data[:chosen.Start()], warned, data[chosen.End:])
}

// toolsAnswer names the tools to keep from the model, with the decision on the first.
func toolsAnswer(e *event, declared []vouchgate.DeclaredTool) Answer {
	declared = slices.DeleteFunc(declared, func(tool vouchgate.DeclaredTool) bool { return tool.Screened == nil || tool.Screened.Allowed() })
	if !e.reply || len(declared) == 0 {
		return nil
	}
	answer := Screened{Decision: *declared[0].Screened}
	for _, tool := range declared {
		answer.Screening.RefusedTools = append(answer.Screening.RefusedTools, tool.Name)
	}
	return answer
}
