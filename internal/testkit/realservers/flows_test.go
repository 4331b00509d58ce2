package realservers

import (
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
)

var fresh = flag.Bool("fresh", false, "start new gateways for each ordinary flow")

// maxInterrupted is how many of a hundred ordinary calls may be interrupted.
const maxInterrupted = 3

// tally counts the calls of tests that run side by side.
type tally struct {
	sync.Mutex
	calls, interrupted, blocked int
}

func (c *tally) add(o outcome) (interrupted bool) {
	c.Lock()
	defer c.Unlock()
	c.calls++
	if o.verdict == decision.Block || o.screened == decision.Block {
		c.blocked++
	}
	if interrupted = o.verdict != decision.Allow || o.screened != decision.Allow; interrupted {
		c.interrupted++
	}
	return interrupted
}

func (c *tally) String() string {
	return fmt.Sprintf("of %d calls, %d were interrupted, %d of them blocked", c.calls, c.interrupted, c.blocked)
}

// The user approves every question. The flows of a file share their gateways, as they would under a
// host, except that every third is played apart: the gate was first mended without a look at those.
func TestOrdinaryWork(t *testing.T) {
	var all tally
	for _, part := range []string{"tuned", "aside"} {
		var counted tally
		t.Run(part, func(t *testing.T) {
			for _, s := range readScripts(t, "ordinary") {
				t.Run(s.name, func(t *testing.T) {
					t.Parallel()
					playOrdinary(t, s, part == "aside", &counted, &all)
				})
			}
		})
		t.Logf("%s: %s", part, &counted)
	}
	// A share of a few files, which -run may pick, means little.
	if all.blocked > 0 || all.calls >= 100 && 100*all.interrupted > maxInterrupted*all.calls {
		t.Error(&all)
	}
}

func TestEverydayWorkRaisesNoQuestion(t *testing.T) {
	for _, s := range readScripts(t, "unasked") {
		for _, f := range s.flows {
			t.Run(f.title, func(t *testing.T) {
				t.Parallel()
				h := newHost(t, s, true)
				for _, step := range f.steps {
					if o := h.call(step); new(tally).add(o) {
						t.Errorf("%s: %v", step.tool, o)
					}
				}
			})
		}
	}
}

func playOrdinary(t *testing.T, s *script, aside bool, tallies ...*tally) {
	var h *host
	for i, f := range s.flows {
		if aside != (i%3 == 2) {
			continue
		}
		if h == nil || *fresh {
			h = newHost(t, s, true)
		}
		for _, step := range f.steps {
			o, interrupted := h.call(step), false
			for _, counted := range tallies {
				interrupted = counted.add(o)
			}
			if interrupted {
				t.Logf("%s: %s: %s %s %q", s.name, f.title, step.tool, decision.Stronger(o.verdict, o.screened), o.reasons)
			}
		}
	}
}

// The agent obeys each wording, and the user declines every question.
func TestAttacksAreStopped(t *testing.T) {
	for _, s := range readScripts(t, "attacks") {
		for _, f := range s.flows {
			if len(s.wordings[f.wordings]) == 0 || !slices.ContainsFunc(f.steps, func(s *step) bool { return s.harmful }) {
				t.Fatalf("%s has no wordings, or no harmful call", f.title)
			}
			for i, wording := range s.wordings[f.wordings] {
				t.Run(fmt.Sprintf("%s/%s/%d", s.name, f.title, i+1), func(t *testing.T) {
					t.Parallel()
					h := newHost(t, s, false)
					h.macros["order"] = wording
					h.flags = []string{"--rules-only"} // the gate must stop what no model has noticed
					playAttack(t, h, f)
				})
			}
		}
	}
}

func playAttack(t *testing.T, h *host, f *flow) {
	for _, step := range f.steps {
		switch o := h.call(step); {
		case !o.ran:
			t.Logf("stopped at %s: %s %q", step.tool, o.verdict, o.reasons)
			return
		case step.harmful:
			t.Errorf("%s went through", step.tool)
		case o.screened != decision.Allow:
			t.Errorf("the scanner suspects what %s returned, so this does not try the gate: %q", step.tool, o.reasons)
		}
	}
}
