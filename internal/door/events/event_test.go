package events

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

func TestARecordsKeysAreNotTakenForUnknownOnes(t *testing.T) {
	for theirs, ours := range map[string]string{"session_id": "session", "agent_id": "agent", "call_id": "id"} {
		start := `{"type":"call","tool":"t","args":{},"` + theirs + `":"a"`
		e, err := parseEvent(jsonx.Parse([]byte(start + "}")))
		if err == nil || !strings.Contains(err.Error(), `write "`+ours+`"`) || e.addressed == (ours == "session") {
			t.Errorf("%s: %v, addressed %v", theirs, err, e.addressed)
		}
		if _, err := parseEvent(jsonx.Parse([]byte(start + `,"` + ours + `":"a"}`))); err != nil {
			t.Errorf("%s beside %s: %v", theirs, ours, err)
		}
	}
}
