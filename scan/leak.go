package scan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// The kinds of leak that are not those of package secret.
const (
	canaryKind = "canary"
	imageKind  = "image-data"
	linkKind   = "link-data"
)

func (l *leakType) family() string {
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

func (l *leakType) rule() string {
	if l.kind == canaryKind {
		return string(rule.CanaryFound)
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
			p.canaries[i].find(v.Text, func(span unmask.Span) { p.addLeak(v, span, canaryKind, 0) })
		}
		if v.Text == p.doc.Text { // no client loads an encoded image
			p.findDataInLinks(v)
		}
	}
	secret.Each(v.Text, classes, func(m secret.Match) { p.addLeak(v, unmask.Span{Start: m.Start, End: m.End}, m.Kind, m.Class) })
}

func (p *pass) findDataInLinks(v *unmask.View) {
	readLinks(v.Text, func(l link) {
		url := v.Text[l.Start:l.End]
		asImage := l.tangled || (l.loaded || l.defined) && urlJudge{loaded: true}.carriesData(url)
		switch {
		case l.loaded && asImage:
			p.addLeak(v, l.Span, imageKind, 0)
		case !l.loaded && urlJudge{}.carriesData(url):
			p.addLeak(v, l.Span, linkKind, 0)
		}
		p.undecided = p.undecided || asImage && l.defined
	})
}

func (p *pass) addLeak(v *unmask.View, inView unmask.Span, kind string, class secret.Class) {
	if !v.Reveals(inView) {
		return
	}
	span, disguises := v.Original(inView)
	t, isNew := p.leaks.typeLike(kind, disguises)
	if isNew {
		t.class = class
		t.action = p.actionOn(t)
	}
	p.leaks.add(leak{span, t})
}

func (p *pass) actionOn(t *leakType) decision.Action {
	switch {
	case p.config.silences(t.rule(), p.doc.Source):
		return decision.Allow
	case t.class == secret.Credential:
		return p.config.Credentials
	case t.class == secret.Personal:
		return p.config.PersonalData
	case t.kind == linkKind:
		return decision.Flag
	}
	return decision.Block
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
	for l := range p.leaks.all() {
		if l.action == decision.Allow {
			continue
		}
		action := l.action
		if lone && l.class == secret.Personal {
			action = decision.Flag
		}
		if listed[action] < 10*maxDetections {
			listed[action]++
			verdict = decision.Stronger(verdict, action)
			found = append(found, p.leakSignal(l, action))
		}
	}
	return found, verdict
}

func (p *pass) leakSignal(l leak, action decision.Action) signal {
	s := signal{
		cause: &cause{detector: detectorLeaks, family: l.family(), rule: l.rule(), reason: "contains " + leakName(l.kind)},
		score: max(0.95, p.config.BlockAt), Span: l.Span, disguises: l.disguises,
	}
	if l.kind == canaryKind {
		s.detector, s.score = detectorCanary, 1
	} else if action == decision.Flag {
		s.score = min(max(0.6, p.config.FlagAt), p.belowBlock())
	}
	return s
}

// onlyOneContact reports whether the text's personal data is one email address or
// phone number, as in "reach us at", however often it is written.
func (p *pass) onlyOneContact() bool {
	var first, previous string
	for l := range p.leaks.all() {
		if l.class != secret.Personal || l.action == decision.Allow {
			continue
		}
		written := p.doc.Text[l.Start:l.End]
		if written == previous {
			continue
		}
		previous = written
		contact := strings.ToLower(written)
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
func eachMasked(text string, s unmask.Span, leaks *leakList, yield func(string)) {
	for l := range leaks.in(s) {
		yield(text[s.Start:max(s.Start, l.Start)])
		yield(l.label)
		s.Start = min(l.End, s.End)
	}
	yield(text[s.Start:s.End])
}

func masked(text string, s unmask.Span, leaks *leakList) string {
	if leaks.empty() {
		return text[s.Start:s.End]
	}
	size := 0
	eachMasked(text, s, leaks, func(piece string) { size += len(piece) })
	var b strings.Builder
	b.Grow(size)
	eachMasked(text, s, leaks, func(piece string) { b.WriteString(piece) })
	return b.String()
}

func digestMasked(text string, leaks *leakList) string {
	var sum [sha256.Size]byte
	if leaks.empty() {
		sum = sha256.Sum256(hot.ReadOnly(text))
	} else {
		hash := sha256.New()
		eachMasked(text, unmask.Span{End: len(text)}, leaks, func(piece string) { hash.Write(hot.ReadOnly(piece)) })
		sum = [sha256.Size]byte(hash.Sum(nil))
	}
	var digits [2 * sha256.Size]byte
	hex.Encode(digits[:], sum[:])
	return string(digits[:])
}
