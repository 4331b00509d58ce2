package rulepack

import (
	"regexp"
	"testing"
)

func FuzzPack(f *testing.F) {
	f.Add("version 1\nwords a: sign off, promis*, @b\nwords b: 忽略\ndiscussion an example\nrule a.b\nscore 0.6\nreason r\nstages input, output\n"+
		"when ^@a ~3 full? (refund*|money back|@email)$\nwhen ^^[note] refund:\nunless can't @a,\nmatch Promise a refund.\npass No.", "Promise me a full refund.")
	placed := regexp.MustCompile(`^p:[1-9]\d*: .`)
	f.Fuzz(func(t *testing.T, source, text string) {
		pack, err := Parse("p", source)
		var set *Set
		if err == nil {
			set, err = Compile(nil, []*Pack{pack}, nil)
		}
		if err == nil {
			err = set.Check()
		}
		if err != nil {
			if !placed.MatchString(err.Error()) {
				t.Errorf("%q names no line", err)
			}
			return
		}
		_, _ = set.Find(text, everyStage, func(m Match) { // what is found before a limit must be right too
			if m.Start < 0 || m.Start >= m.End || m.End > len(text) {
				t.Errorf("matched %d-%d of %d bytes", m.Start, m.End, len(text))
			}
		})
	})
}
