package decision_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

var expiry = time.Unix(1_900_000_000, 0)

func sealed() decision.Decision {
	d := decision.Decision{
		Stage: decision.StageTool, Action: decision.Block, Evaluated: true, Mode: "taint", RiskScore: 1,
		ToolName: "send \"mail\" é😀\x7f", AgentID: "a<1>", Layers: []string{"gate"}, ExpiresAt: expiry,
		Detections: []decision.Detection{{
			Detector: "gate", Rule: "destination.prose", Score: 1, Reason: "came from \x1b[2Ja page",
			Evidence: decision.Evidence{Start: 3, End: 9, Excerpt: "x\ny"},
		}},
		Provenance: []decision.Provenance{{Argument: "to", Value: "x@example.com", Origin: decision.OriginProse, Source: "web"}},
	}
	d.Seal("aa", "bb")
	return d
}

func TestAllowed(t *testing.T) {
	for _, c := range []struct {
		d    decision.Decision
		want bool
	}{
		{decision.Decision{}, false},
		{decision.Decision{Observed: true}, false},
		{decision.Decision{Action: "maybe"}, false},
		{decision.Decision{Action: decision.Allow}, true},
		{decision.Decision{Action: decision.Flag}, true},
		{decision.Decision{Action: decision.Ask}, false},
		{decision.Decision{Action: decision.Block}, false},
		{decision.Decision{Action: decision.Block, Observed: true}, true},
	} {
		if c.d.Allowed() != c.want {
			t.Errorf("%q, observed %v: Allowed() = %v", c.d.Action, c.d.Observed, !c.want)
		}
	}
	if decision.Stronger(decision.Allow, "") != decision.Block || decision.Stronger(decision.Ask, decision.Flag) != decision.Ask {
		t.Error("Stronger picked the weaker action")
	}
}

func TestIDMatchesPublishedVectors(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "vectors/decision-ids.json"))
	if err != nil {
		t.Fatal(err)
	}
	var vectors []map[string]string
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors) == 0 {
		t.Fatalf("%d vectors, %v", len(vectors), err)
	}
	for _, v := range vectors {
		got, err := decision.ID([]byte(v["claims_json"]), json.Number(strings.TrimPrefix(v["expires_at_json"], "null")))
		if err != nil || got != v["decision_id"] {
			t.Errorf("%s: got %s, %v", v["name"], got, err)
		}
	}
}

func TestIDRefusesAmbiguousClaims(t *testing.T) {
	deep := `{"a":` + strings.Repeat("[", 100) + strings.Repeat("]", 100) + "}"
	for _, claims := range []string{``, `[]`, `{"a":1,"\u0061":2}`, `{"a":1e999}`, "{\"a\":\"\xff\"}", `{} {}`, deep} {
		if id, err := decision.ID([]byte(claims), ""); err == nil {
			t.Errorf("%q got the id %s", claims, id)
		}
	}
	if _, err := decision.ID([]byte(`{}`), "true"); err == nil {
		t.Error("an expiry that is no number was accepted")
	}
}

func TestSealedIDIsTheFormulaOverItsJSON(t *testing.T) {
	data, err := json.Marshal(sealed())
	if err != nil {
		t.Fatal(err)
	}
	var record struct {
		Claims    json.RawMessage `json:"claims"`
		ExpiresAt json.Number     `json:"expires_at"`
		ID        string          `json:"decision_id"`
	}
	if err := json.Unmarshal(data, &record); err != nil {
		t.Fatal(err)
	}
	if id, err := decision.ID(record.Claims, record.ExpiresAt); err != nil || id != record.ID || id != sealed().ID {
		t.Errorf("the formula gives %s, %v; the record has %s", id, err, record.ID)
	}
}

func TestVerify(t *testing.T) {
	data, _ := json.Marshal(sealed())
	before := expiry.Add(-time.Second)
	verify := func(record string, now time.Time) error {
		var d decision.Decision
		if err := json.Unmarshal([]byte(record), &d); err != nil {
			t.Fatal(err)
		}
		return d.Verify(now)
	}
	if err := verify(string(data), before); err != nil {
		t.Errorf("after a round trip: %v", err)
	}
	if err := verify(string(data), expiry); !errors.Is(err, decision.ErrExpired) {
		t.Errorf("at its expiry: %v", err)
	}
	for from, to := range map[string]string{
		`"action":"block"`:           `"action":"allow"`,
		`"enforced":true`:            `"enforced":false`,
		`"expires_at":1900000000`:    `"expires_at":null`,
		`:1900000000`:                `:1900000001`,
		`"rule":"destination.prose"`: `"rule":"other"`,
		`"subject_sha256":"aa"`:      `"subject_sha256":"ab"`,
	} {
		for _, count := range []int{1, -1} {
			if err := verify(strings.Replace(string(data), from, to, count), before); !errors.Is(err, decision.ErrTampered) {
				t.Errorf("%s changed to %s: %v", from, to, err)
			}
		}
	}
}

func TestUnmarshalRefusesOtherRecords(t *testing.T) {
	for _, record := range []string{`{"type":"outcome","schema_version":"1.0"}`, `{"type":"decision","schema_version":"2.0"}`} {
		if json.Unmarshal([]byte(record), new(decision.Decision)) == nil {
			t.Errorf("%s was read as a decision", record)
		}
	}
}

func TestExplainIsSafeToPrint(t *testing.T) {
	text := sealed().Explain()
	for _, want := range []string{"BLOCK", "destination.prose", `bytes 3-9: "x\ny"`, `to = "x@example.com": prose, from web`} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
	if strings.ContainsAny(text, "\x1b\x7f") {
		t.Errorf("control characters in %q", text)
	}
}
