package hook

import (
	"context"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/scan"
)

// Word lists and rules are loaded once in a process, when they are first needed, and that is much
// of a hook's time. So another core loads them while this one reads the policy and the session.
// Nothing that is found here is used.

func preloadScanner() {
	if scanner, err := scan.New(scan.Config{RulesOnly: true}); err == nil {
		scanner.Scan(decision.StageContext, scan.Document{})
	}
}

func preloadGate(ctx context.Context, host Host) {
	host.hasBuiltIn("")
	shell := gate.ToolPolicy{Effect: gate.EffectExecute, Destinations: []gate.Destination{{Argument: "command", Kind: gate.KindCommand}}}
	session := gate.NewSession(gate.Config{Tools: map[string]gate.ToolPolicy{"shell": shell}})
	call := gate.Call{ID: "1", Tool: "shell", Args: []byte(`{"command":"cat notes.txt"}`), Dir: "/work"}
	session.Request("Read my notes")
	session.Authorize(ctx, call)
	session.Record(call, gate.Result{Text: "Nothing new"})
}
