package toolschema

import "testing"

func TestEveryWayToGiveAnExampleIsLeftOut(t *testing.T) {
	for _, lead := range []string{"e.g. ", "E.G ", "For Example ", "for instance ", "SUCH AS ", "such aſ ", "Examples: ", `like "`, "li\u212Ae '"} {
		if got := WithoutExamples("An address, " + lead + "dana@corp.test"); got != "An address,  " {
			t.Errorf("%q: %q", lead, got)
		}
	}
}
