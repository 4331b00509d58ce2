package engine

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/policy"
)

func TestTheLimitsOfAHistory(t *testing.T) {
	guard, err := New(Config{Policy: new(policy.Policy)})
	if err != nil {
		t.Fatal(err)
	}
	listOf := func(n int, element string) string { return "[" + strings.Repeat(element+",", n-1) + element + "]" }
	for _, c := range []struct {
		limit int
		cause string
		list  func(s *Session, n int) string
	}{
		{transcript.MaxMessages, "messages", func(_ *Session, n int) string { return listOf(n, `{"role":"user"}`) }},
		{transcript.MaxPieces, "parts, strings and calls", func(_ *Session, n int) string {
			return `[{"role":"user","content":"Hi"},{"role":"tool","content":` + listOf(n-2, "0") + `}]`
		}},
		{journal.MaxSeen - 1, "new conversation", func(s *Session, n int) string {
			s.see(make([]journal.Digest, n)...)
			return "[]"
		}},
	} {
		try := func(n int) error {
			s := guard.NewSession(SessionConfig{})
			return s.History(t.Context(), transcript.OpenAI, []byte(c.list(s, n)))
		}
		if below, above := try(c.limit), try(c.limit+1); below != nil || above == nil || !strings.Contains(above.Error(), c.cause) {
			t.Errorf("%s: %v; %v", c.cause, below, above)
		}
	}
}
