package roles

import (
	"testing"

	"github.com/vouchgate/vouchgate/gate"
)

// A draft that the gate does not understand would be dropped without a word.
func TestTheGateKnowsEveryEffectAndKind(t *testing.T) {
	valid := func(policy gate.ToolPolicy) {
		t.Helper()
		if err := (gate.Config{Tools: map[string]gate.ToolPolicy{"t": policy}}).Validate(); err != nil {
			t.Error(err)
		}
	}
	for _, effects := range []map[string]Effect{verbs(), nouns(), {"pay": EditPayment, "event": EditEvent, "file": Write}} {
		for _, effect := range effects {
			valid(gate.ToolPolicy{Effect: gate.Effect(effect)})
		}
	}
	for _, effect := range lists().NeedsTarget {
		valid(gate.ToolPolicy{Effect: gate.Effect(effect)})
	}
	for _, kind := range []Kind{KindEmail, KindURL, KindPath, KindAccount, KindPhone, KindID, KindName, KindText} {
		valid(gate.ToolPolicy{Destinations: []gate.Destination{{Argument: "a", Kind: gate.Kind(kind)}}})
	}
}
