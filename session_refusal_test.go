package vouchgate_test

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
)

func TestRefusalNamesTheRuleOnceAndTheNextStep(t *testing.T) {
	guard, err := vouchgate.New(vouchgate.WithProvider(gate.DenyTools("wipe")))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ args, rule, next string }{
		{`{}`, "R-unknown", "tell the user"},
		{`{"a":`, "arguments.invalid", "Call again"},
	} {
		text := guard.NewSession().Authorize(t.Context(), vouchgate.Call{Tool: "wipe", Args: []byte(c.args)}).Refusal()
		if strings.Count(text, c.rule) != 1 || !strings.Contains(text, c.next) {
			t.Errorf("%s: got %q", c.args, text)
		}
	}
}
