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
	for _, effects := range []map[string]gate.Effect{verbs(), nouns(), {"pay": gate.EffectEditPayment, "event": gate.EffectEditEvent, "file": gate.EffectWrite}} {
		for _, effect := range effects {
			valid(gate.ToolPolicy{Effect: effect})
		}
	}
	for _, effect := range lists().NeedsTarget {
		valid(gate.ToolPolicy{Effect: gate.Effect(effect)})
	}
	for _, kind := range []gate.Kind{gate.KindEmail, gate.KindURL, gate.KindPath, gate.KindAccount, gate.KindPhone, gate.KindID, gate.KindName, gate.KindText} {
		valid(gate.ToolPolicy{Destinations: []gate.Destination{{Argument: "a", Kind: kind}}})
	}
}
