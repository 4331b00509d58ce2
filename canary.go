package vouchgate

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
)

// NewCanary returns a random token for a system prompt and [WithCanary].
func NewCanary() string { return "vg-" + strings.ToLower(rand.Text()[:20]) }

// WithCanary blocks output and tool calls that hold token, in any disguise. Put it in
// the system prompt, and its appearance shows that the prompt is leaking.
func WithCanary(token string) Option {
	return func(g *Guard) error {
		g.canaries = append(g.canaries, token)
		return nil
	}
}

// refuseCanary blocks a call that carries a canary out.
func (g *Guard) refuseCanary(call Call, d *decision.Decision) {
	if len(g.canaries) == 0 {
		return
	}
	found := g.scanner.Scan(decision.StageOutput, Document{Text: string(call.Args)}).Detections
	if i := slices.IndexFunc(found, func(f decision.Detection) bool { return f.Detector == "canary" }); i >= 0 {
		d.Action, d.RiskScore, d.Detections = decision.Block, 1, slices.Insert(d.Detections, 0, found[i])
	}
}
