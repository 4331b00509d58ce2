package audit

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/ledger"
)

// hidden has controls of each kind, a variation selector, a filler and a tag.
const hidden = "\x1b\x7f\u0085\u009b\u00ad\u061c\u200b\u2028\u202e\u2066\u3164\ufe0f\ufeff\U000e0041"

type noColours struct{}

func (noColours) Action(_ decision.Action, text string) string { return text }
func (noColours) Dim(text string) string                       { return text }

// present returns a log in each format, as release 0.1 wrote it: with such characters raw.
func present(t *testing.T, records ...any) map[string]string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var log bytes.Buffer
	for _, record := range records {
		check(json.NewEncoder(&log).Encode(record))
	}
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	check(os.WriteFile(path, log.Bytes(), 0o600))
	each := func(visit func(*Entry) error) {
		check(ledger.Read(t.Context(), ledger.File(path), func(line ledger.Line) error {
			e, err := Parse(line)
			check(err)
			return visit(e)
		}))
	}
	var out strings.Builder
	each(NewStory(&out, noColours{}, time.UTC).Tell)
	texts := map[string]string{"story": out.String()}
	for _, format := range []string{"json", "csv", "ocsf"} {
		out.Reset()
		exporter, err := NewExporter(format, &out)
		check(err)
		each(exporter.Write)
		check(exporter.End(ledger.Report{Fault: &ledger.TamperError{Problem: hidden}}))
		texts[format] = out.String()
	}
	return texts
}

func callNamed(name string) decision.Decision {
	return decision.Decision{
		Stage: decision.StageTool, Action: decision.Block, ToolName: name, SessionID: hidden, CallID: hidden, AgentID: hidden,
		Detections: []decision.Detection{{Rule: hidden, Reason: hidden, Advice: hidden}},
		Provenance: []decision.Provenance{{Argument: hidden, Value: hidden, Source: hidden}},
	}
}

func TestNoFormatWritesAHiddenCharacter(t *testing.T) {
	long := strings.Repeat("é"+hidden, 30_000)
	texts := present(t, callNamed(hidden), callNamed(long),
		object{"type": "restart", "problem": hidden, "set_aside": hidden}, object{"type": "acknowledgement", "reason": hidden})
	for format, text := range texts {
		if strings.ContainsAny(text, hidden) || strings.Count(text, `\u202e`) < 4 {
			t.Errorf("%s: %.300q", format, text)
		}
		if format != "json" && len(text) > 20_000 {
			t.Errorf("%s has %d bytes", format, len(text))
		}
	}
	var export struct{ Records []Entry }
	var event struct{ API struct{ Operation string } }
	_ = json.Unmarshal([]byte(texts["json"]), &export)
	_ = json.NewDecoder(strings.NewReader(texts["ocsf"])).Decode(&event)
	if len(export.Records) != 4 {
		t.Fatalf("%d records", len(export.Records))
	}
	if got := []string{export.Records[0].ToolName, export.Records[1].ToolName, event.API.Operation}; !reflect.DeepEqual(got, []string{hidden, long, hidden}) {
		t.Errorf("escaping changed a value: %.100q", got)
	}
}
