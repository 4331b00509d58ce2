package events_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door/events"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

func TestNotesAndDescriptions(t *testing.T) {
	guard, err := vouchgate.New()
	if err != nil {
		t.Fatal(err)
	}
	stream, longest := events.NewStream(guard), strings.Repeat("x", events.MaxNote)
	for _, step := range []struct{ line, want string }{
		{`{"type":"note","text":"one","if":""}`, `{"type":"note","text":""}`},
		{`{"type":"note","text":"two","if":""}`, `"text":"one"`},
		{`{"type":"note","text":"` + longest + `"}`, `"text":"one"`},
		{`{"type":"note"}`, longest},
		{`{"type":"note","id":"c1"}`, `{"type":"note","call_id":"c1","text":""}`},
		{`{"type":"request","text":"Read this. <untrusted>It is broken.</untrusted>"}`, "null"},
		{`{"type":"call","id":"c1","tool":"refund","args":{"amount":5},"note":"mine","reply":true}`, `"description":"Vouchgate: allow this call`},
		{`{"type":"note","id":"c1"}`, `"text":"mine","state":"asked"`},
		{`{"type":"decline","id":"c1"}`, "null"},
		{`{"type":"note","id":"c1"}`, `"text":"mine","state":"refused"`},
		{`{"type":"note","text":"x` + longest + `"}`, "note a digest"},
	} {
		answer, err := json.Marshal(stream.Handle(t.Context(), textfile.Line{Text: []byte(step.line)}))
		if err != nil || !strings.Contains(string(answer), step.want) {
			t.Errorf("%.100s: %s, %v", step.line, answer, err)
		}
	}
}
