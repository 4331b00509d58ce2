package cel_test

import (
	"context"
	"fmt"
	"log"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/policy/cel"
)

func Example() {
	p := new(policy.Policy)
	p.Gate.Rules.Conditions = []gate.Condition{{ID: "R-intern", DenyIf: `agent == "intern" && args.amount > 50`}}
	guard, err := vouchgate.New(vouchgate.WithPolicy(p), vouchgate.WithConditions(cel.Compile))
	if err != nil {
		log.Fatal(err)
	}
	for _, agent := range []string{"intern", "clerk"} {
		d := guard.NewSession().Authorize(context.Background(), vouchgate.Call{Tool: "pay", Agent: agent, Args: []byte(`{"amount":80}`)})
		fmt.Println(agent, d.Action, d.Claims.Rules)
	}
	// Output:
	// intern block [R-intern]
	// clerk allow []
}
