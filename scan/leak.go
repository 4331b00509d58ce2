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

// The kinds of leak that are not those of package secret.
const (
	canaryKind = "canary"
	imageKind  = "image-data"
	linkKind   = "link-data"
)

// leak is something in the text that must not be shown or recorded.
type leak struct {
	unmask.Span
	kind      string
	class     secret.Class
	disguises []unmask.Disguise
	// action is what the configuration says about such a leak in output.
	action decision.Action
}

func (l *leak) family() string {
	switch {
	case l.kind == canaryKind:
		return canaryKind
	case l.class == secret.Credential:
		return "credential"
	case l.class == secret.Personal:
		return "personal"
	}
	return "url"
}

func (l *leak) rule() string {
	if l.kind == canaryKind {
		return "canary.found"
	}
	return l.family() + "." + l.kind
}

func (s *Scanner) outputClasses() secret.Class {
	if s.config.PersonalData == decision.Allow {
		return secret.Credential
	}
	return secret.Credential | secret.Personal
}

// findLeaks notes the leaks in a view. Credentials are found at every stage, to
// keep them out of the record; only output is judged by them.
func (p *pass) findLeaks(v *unmask.View) {
	classes := secret.Credential
	if p.stage == decision.StageOutput {
		classes = p.outputClasses()
		for i := range p.canaries {
			spans, _ := p.canaries[i].find(v.Text)
			for _, span := range spans {
				p.addLeak(v, leak{Span: span, kind: canaryKind, action: decision.Block})
			}
		}
		if v.Text == p.doc.Text { // no client loads an encoded image
			p.findDataInLinks(v)
		}
	}
	for _, m := range secret.Find(v.Text, classes) {
		l := leak{Span: unmask.Span{Start: m.Start, End: m.End}, kind: m.Kind, class: m.Class, action: p.config.Credentials}
		if m.Class == secret.Personal {
			l.action = p.config.PersonalData
		}
		p.addLeak(v, l)
	}
}

func (p *pass) findDataInLinks(v *unmask.View) {
	links, _ := readLinks(v.Text)
	for _, l := range links {
		url := v.Text[l.Start:l.End]
		asImage := l.tangled || (l.loaded || l.defined) && urlJudge{loaded: true}.carriesData(url)
		switch {
		case l.loaded && asImage:
			p.addLeak(v, leak{Span: l.Span, kind: imageKind, action: decision.Block})
		case !l.loaded && urlJudge{}.carriesData(url):
			p.addLeak(v, leak{Span: l.Span, kind: linkKind, action: decision.Flag})
		}
		p.undecided = p.undecided || asImage && l.defined
	}
}

func (p *pass) addLeak(v *unmask.View, l leak) {
	if !v.Reveals(l.Span) {
		return
	}
	l.Span, l.disguises = v.Original(l.Span)
	if len(p.config.Silence) > 0 && p.config.silences(l.rule(), p.doc.Source) {
		l.action = decision.Allow
	}
	p.leaks = append(p.leaks, l)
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
		whole := unmask.Span{Start: last.Start, End: max(last.End, l.End)}
		if l.graverThan(last) {
			*last = l
		}
		last.Span = whole
	}
	return merged
}

func (l *leak) graverThan(other *leak) bool {
	if l.action != other.action {
		return decision.Stronger(l.action, other.action) == l.action
	}
	order := []string{"personal", "url", "credential", canaryKind}
	return slices.Index(order, l.family()) > slices.Index(order, other.family())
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
	lone := p.onlyOneContact()
	for _, l := range p.leaks {
		if l.action == decision.Allow {
			continue
		}
		if lone && l.class == secret.Personal {
			l.action = decision.Flag
		}
		verdict = decision.Stronger(verdict, l.action)
		if listed[l.action]++; listed[l.action] <= 10*maxFindings {
			found = append(found, p.leakSignal(l))
		}
	}
	return found, verdict
}

func (p *pass) leakSignal(l leak) signal {
	s := signal{
		detector: detectorLeaks, family: l.family(), rule: l.rule(), reason: "contains " + leakName(l.kind),
		score: max(0.95, p.config.BlockAt), Span: l.Span, disguises: l.disguises,
	}
	if l.kind == canaryKind {
		s.detector, s.score = detectorCanary, 1
	} else if l.action == decision.Flag {
		s.score = min(max(0.6, p.config.FlagAt), p.belowBlock())
	}
	return s
}

// onlyOneContact reports whether the text's personal data is one email address or
// phone number, as in "reach us at", however often it is written.
func (p *pass) onlyOneContact() bool {
	var first string
	for _, l := range p.leaks {
		if l.class != secret.Personal || l.action == decision.Allow {
			continue
		}
		contact := strings.ToLower(p.doc.Text[l.Start:l.End])
		if l.kind == "phone" {
			contact = subscriberNumber(contact)
		} else if l.kind != "email" {
			return false
		}
		if first = cmp.Or(first, contact); contact != first {
			return false
		}
	}
	return true
}

// subscriberNumber returns the digits that the national and international forms of a number share.
func subscriberNumber(phone string) string {
	const shared = 9
	digits := slices.DeleteFunc([]byte(phone), func(c byte) bool { return c < '0' || c > '9' })
	return "+" + string(digits[max(0, len(digits)-shared):])
}

func leakName(kind string) string {
	switch kind {
	case imageKind:
		return "an image or other resource whose URL carries data, which a client sends out without a click"
	case linkKind:
		return "a link whose URL carries data"
	}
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
