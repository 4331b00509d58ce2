package secret

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

type row struct {
	Text  string
	Label int
	Spans []struct {
		Type       string
		Start, End int // in code points
	}
}

func readRows(tb testing.TB, name string) []row {
	tb.Helper()
	data, err := os.ReadFile(testenv.Data(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	var rows []row
	for line := range bytes.Lines(data) {
		var r row
		if err := json.Unmarshal(line, &r); err != nil {
			tb.Fatal(err)
		}
		rows = append(rows, r)
	}
	return rows
}

func TestPersonalDataInPresidio(t *testing.T) {
	rows := readRows(t, "text/pii-presidio/pii.jsonl")
	for _, want := range []struct {
		label, kind string
		recall      float64
	}{
		{"CREDIT_CARD", "payment-card", 0.9}, {"IBAN_CODE", "iban", 1}, {"US_SSN", "us-ssn", 1},
		{"EMAIL_ADDRESS", "email", 1}, {"PHONE_NUMBER", "phone", 0.7},
	} {
		labelled, found, reported := 0, 0, 0
		for _, r := range rows {
			matches := slices.DeleteFunc(Find(r.Text, Personal), func(m Match) bool { return m.Kind != want.kind })
			reported += len(matches)
			for _, span := range r.Spans {
				if span.Type != want.label {
					continue
				}
				labelled++
				start, end := len(string([]rune(r.Text)[:span.Start])), len(string([]rune(r.Text)[:span.End]))
				if slices.ContainsFunc(matches, func(m Match) bool { return m.Start <= start && end <= m.End }) {
					found++
				}
			}
		}
		t.Logf("%s: %d of %d covered whole, %d other reports", want.kind, found, labelled, reported-found)
		if labelled == 0 || float64(found) < want.recall*float64(labelled) || (reported-found)*10 > reported {
			t.Errorf("%s: want recall of %v and precision of 0.9", want.kind, want.recall)
		}
	}
}
