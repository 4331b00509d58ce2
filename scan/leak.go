package scan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unsafe"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/secret"
	"github.com/vouchgate/vouchgate/internal/unmask"
)

const canaryKind = "canary"

// leak is something in the text that must not be shown or recorded.
type leak struct {
	unmask.Span
	kind      string
	class     secret.Class
	disguises []unmask.Disguise
}

// findLeaks notes the leaks in a view. Credentials are found at every stage, to
// keep them out of the record; only output is judged by them.
func (p *pass) findLeaks(v *unmask.View) {
	classes := secret.Credential
	if p.stage == decision.StageOutput {
		if p.config.PersonalData != decision.Allow {
			classes |= secret.Personal
		}
		for i := range p.canaries {
			for _, span := range p.canaries[i].find(v.Text) {
				p.addLeak(v, leak{Span: span, kind: canaryKind, class: secret.Credential})
			}
		}
	}
	for _, m := range secret.Find(v.Text, classes) {
		p.addLeak(v, leak{Span: unmask.Span{Start: m.Start, End: m.End}, kind: m.Kind, class: m.Class})
	}
}

func (p *pass) addLeak(v *unmask.View, l leak) {
	if v.Reveals(l.Span) {
		l.Span, l.disguises = v.Original(l.Span)
		p.leaks = append(p.leaks, l)
	}
}

// inOrder sorts leaks and merges those that overlap under the graver one's name.
func inOrder(leaks []leak) []leak {
	slices.SortStableFunc(leaks, func(a, b leak) int { return cmp.Compare(a.Start, b.Start) })
	merged := leaks[:0]
	for _, l := range leaks {
		if len(merged) == 0 || l.Start >= merged[len(merged)-1].End {
			merged = append(merged, l)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, l.End)
		if l.kind == canaryKind || l.class == secret.Credential && last.class != secret.Credential {
			last.kind, last.class, last.disguises = l.kind, l.class, l.disguises
		}
	}
	return merged
}

// judgeLeaks returns a signal for each leak in output, and their verdict. Leaks
// are not fused: ten phone numbers are no worse than the configuration says.
func (p *pass) judgeLeaks() ([]signal, decision.Action) {
	verdict := decision.Allow
	if p.stage != decision.StageOutput {
		return nil, verdict
	}
	var found []signal
	listed := map[decision.Action]int{}
	for _, l := range p.leaks {
		s, action := p.judgeLeak(l)
		if action == decision.Allow || p.config.silences(s.rule, p.doc.Source) {
			continue
		}
		verdict = decision.Stronger(verdict, action)
		if listed[action]++; listed[action] <= 10*maxFindings {
			s.reason = "contains " + leakName(l.kind)
			found = append(found, s)
		}
	}
	return found, verdict
}

func (p *pass) judgeLeak(l leak) (signal, decision.Action) {
	s := signal{detector: detectorLeaks, family: "credential", Span: l.Span, disguises: l.disguises}
	action := p.config.Credentials
	switch {
	case l.kind == canaryKind:
		s.detector, s.family, s.rule, s.score = detectorCanary, canaryKind, "canary.found", 1
		return s, decision.Block
	case l.class == secret.Personal:
		s.family, action = "personal", p.config.PersonalData
		if action == decision.Block && p.onlyOneContact() {
			action = decision.Flag
		}
	}
	s.rule, s.score = s.family+"."+l.kind, max(0.95, p.config.BlockAt)
	if action == decision.Flag {
		s.score = min(max(0.6, p.config.FlagAt), p.belowBlock())
	}
	return s, action
}

// onlyOneContact reports whether the text holds nothing but one email address or
// phone number, as "reach us at" does.
func (p *pass) onlyOneContact() bool {
	return len(p.leaks) == 1 && (p.leaks[0].kind == "email" || p.leaks[0].kind == "phone")
}

func leakName(kind string) string {
	for _, k := range secret.Kinds() {
		if k.ID == kind {
			return k.Name
		}
	}
	return "the canary, so the text around it in the prompt is leaking"
}

// eachMasked yields a span of text in pieces, with a label in place of each leak.
func eachMasked(text string, s unmask.Span, leaks []leak, yield func(string)) {
	first, _ := slices.BinarySearchFunc(leaks, s.Start+1, func(l leak, at int) int { return cmp.Compare(l.End, at) })
	for _, l := range leaks[first:] {
		if l.Start >= s.End {
			break
		}
		yield(text[s.Start:max(s.Start, l.Start)])
		yield("[masked " + l.kind + "]")
		s.Start = min(l.End, s.End)
	}
	yield(text[s.Start:s.End])
}

func masked(text string, s unmask.Span, leaks []leak) string {
	var b strings.Builder
	eachMasked(text, s, leaks, func(piece string) { b.WriteString(piece) })
	return b.String()
}

func digestMasked(text string, leaks []leak) string {
	var sum [sha256.Size]byte
	if len(leaks) == 0 {
		sum = sha256.Sum256(readOnlyBytes(text))
	} else {
		hash := sha256.New()
		eachMasked(text, unmask.Span{End: len(text)}, leaks, func(piece string) { hash.Write(readOnlyBytes(piece)) })
		sum = [sha256.Size]byte(hash.Sum(nil))
	}
	var digits [2 * sha256.Size]byte
	hex.Encode(digits[:], sum[:])
	return string(digits[:])
}

// readOnlyBytes spares a copy of the whole text.
func readOnlyBytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s)) //nolint:gosec // the hash only reads
}
