package gate_test

import (
	"testing"

	"github.com/vouchgate/vouchgate/gate"
)

func TestARuleReachesIntoAToolsOnlyArgument(t *testing.T) {
	rules := gate.Rules{Bounds: map[string]map[string]gate.Bounds{"*": {"amount": {Max: "100"}}}}
	s := (&scene{Session: gate.NewSession(gate.Config{Rules: rules}), t: t}).declare("refund | request | Refund.\npay | amount# details | Pay.")
	s.want(`refund {"request":{"amount":50}}`, "allow").
		want(`refund {"request":{"amount":5000}}`, "block R-bounds").
		want(`refund {"request":{"amount":5000},"amount":5}`, "block R-bounds").
		want(`undeclared {"request":{"amount":5000}}`, "block R-bounds").
		want(`pay {"amount":50,"details":{"amount":5000}}`, "allow")
}
