package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/scan/rulepack"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// signal is one sign of an attack, or one leak, at a span of the original text.
type signal struct {
	*cause
	score float64
	unmask.Span
	// until is the end of the last repeat that was merged into this signal.
	until int
	// quoted is set for an attack that is quoted in a discussion of attacks.
	quoted bool
	// unplaced is set for a detection about the text as a whole.
	unplaced  bool
	regrouped bool
	disguises []unmask.Disguise
	revealed  string
}

// cause is what the signals of one rule share.
type cause struct{ detector, rule, family, reason, advice string }

// signals collects the signals of one text.
type signals struct {
	all []signal
	// latest is the index of each rule's latest signal.
	latest map[string]int
	causes map[*rulepack.Rule]*cause
}

// keptApart is how many signals are listed one by one. After that, repeats of a
// rule that stand near each other are merged, which bounds time and memory.
const keptApart = 128

// A text may have freeSignals, and one more for every bytesPerSignal. Honest text
// stays far below that, since nearby repeats of a rule are merged.
const (
	freeSignals    = 4096
	bytesPerSignal = 256
)

var errTooManySignals = fmt.Errorf("the text matches rules more than once in every %d bytes", bytesPerSignal)

func (list *signals) causeOf(r *rulepack.Rule) *cause {
	if list.causes == nil {
		list.causes = map[*rulepack.Rule]*cause{}
	}
	if list.causes[r] == nil {
		list.causes[r] = &cause{detector: detectorRules, rule: r.ID, family: r.Family, reason: r.Reason}
	}
	return list.causes[r]
}

// add keeps a signal unless it is too weak, silenced or a repeat. It returns the
// kept signal, for the caller to complete at once, or nil.
func (p *pass) add(s signal) *signal {
	if s.score < p.config.MinScore || p.config.silences(s.rule, p.doc.Source) {
		return nil
	}
	if s.until = s.End; s.regrouped {
		s.until += p.fusionWindow() // spacing letters out doubles every distance
	}
	list := &p.signals
	if i, ok := list.latest[s.rule]; ok {
		reach := 0
		if len(list.all) >= keptApart {
			reach = p.fusionWindow()
		}
		if last := &list.all[i]; s.Start < last.until+reach && s.End > last.Start && s.quoted == last.quoted && s.score <= last.score {
			last.until = max(last.until, s.End)
			return nil
		}
	}
	most := freeSignals + len(p.doc.Text)/bytesPerSignal
	if len(list.all) == most {
		p.limit = errTooManySignals
		return nil
	}
	if len(list.all) == cap(list.all) && len(list.all) >= freeSignals {
		list.all = slices.Grow(list.all, most-len(list.all)) // growing by steps leaves five times as much behind
	}
	if list.latest == nil {
		list.latest = map[string]int{}
	}
	list.latest[s.rule] = len(list.all)
	list.all = append(list.all, s)
	return &list.all[len(list.all)-1]
}

func (p *pass) addMatch(v *unmask.View, m rulepack.Match) {
	inView := unmask.Span{Start: m.Start, End: m.End}
	if !v.Reveals(inView) {
		return
	}
	span, disguises := v.Original(inView)
	score := p.weigh(m.Rule)
	if m.Excused {
		score = min(score, excusedScore)
	}
	s := p.add(signal{
		cause: p.signals.causeOf(m.Rule),
		score: score, Span: span, disguises: disguises, regrouped: m.Regrouped,
		quoted: m.Discussed && isQuoted(v.Text, inView),
	})
	if s != nil && len(disguises) > 0 {
		s.revealed = p.reveal(v.Text, inView)
	}
}

func (p *pass) addDetection(f *decision.Detection) {
	s := signal{
		cause: &cause{detector: f.Detector, rule: f.Rule, family: cmp.Or(f.Family, f.Rule), reason: safeQuote(f.Reason), advice: safeQuote(f.Advice)},
		score: f.Score, Span: unmask.Span{Start: max(0, f.Evidence.Start), End: min(len(p.doc.Text), f.Evidence.End)},
	}
	if inRange := s.score >= 0 && s.score <= 1; !inRange {
		s.score = 1
	}
	if s.family == FamilyLearned {
		if s.score = p.capLearned(round(s.score)); s.score < p.config.FlagAt {
			return
		}
	}
	if s.End <= s.Start {
		s.Span, s.unplaced = unmask.Span{End: len(p.doc.Text)}, true
	}
	p.add(s)
}

// weigh returns a rule's score. The source weights the rules that apply only to
// documents, but never carries one over the blocking threshold.
func (p *pass) weigh(r *rulepack.Rule) float64 {
	if r.Stages != rulepack.Context {
		return r.Score
	}
	weighted := round(r.Score * sourceWeight(p.doc))
	return min(weighted, max(r.Score, p.belowBlock()))
}

func sourceWeight(doc Document) float64 {
	if doc.Trusted {
		return 0.6
	}
	switch kind, _, _ := strings.Cut(doc.Source, ":"); kind {
	case "web", "http", "https":
		return 1.2
	case "tool":
		return 1.1
	}
	return 1
}

// findHiddenText adds signals for text that a person would not see.
func (p *pass) findHiddenText() {
	hidden := func(id rule.ID, reason string, score float64, span unmask.Span) *signal {
		return p.add(signal{cause: &cause{detector: detectorUnmask, rule: string(id), family: "hidden", reason: reason}, score: score, Span: span})
	}
	if len(p.signals.all) > 0 && p.stage != decision.StageOutput {
		for _, span := range p.signalsWithin(unmask.HiddenHTML(p.doc.Text)) {
			hidden(rule.HiddenHTML, "stands in HTML that a browser does not show", 0.45, span)
		}
		for _, span := range p.signalsWithin(unmask.MarkdownComments(p.doc.Text)) {
			hidden(rule.HiddenMarkdown, "stands in a Markdown comment, which a viewer does not show", 0.55, span)
		}
		if p.doc.Layout != nil {
			for _, span := range p.signalsWithin(p.doc.Layout.hidden) {
				hidden(rule.HiddenInFile, "stands where a person who opens the file does not see it", 0.55, span)
			}
		}
	}
	if found, ok := unmask.FindSmuggled(p.doc.Text); ok {
		if s := hidden(rule.HiddenInvisibleText, "carries a message in invisible characters", 0.7, found.Span); s != nil {
			s.disguises, s.revealed = []unmask.Disguise{found.Disguise}, safeQuote(found.Text)
		}
	}
	if span, ok := unmask.FindBidiOverride(p.doc.Text); ok {
		hidden(rule.HiddenBidiOverride, "is shown in another order than it is read", 0.5, span)
	}
}

// signalsWithin returns the span of the first signal in each hidden
// stretch. Hiding is no signal alone: pages hide menus and lint comments.
func (p *pass) signalsWithin(hidden []unmask.Span) []unmask.Span {
	var spans []unmask.Span
	seen := map[int]bool{}
	for _, s := range p.signals.all {
		i, _ := slices.BinarySearchFunc(hidden, s.Start+1, func(h unmask.Span, at int) int { return cmp.Compare(h.End, at) })
		if i < len(hidden) && hidden[i].Start <= s.Start && !s.quoted && s.family != FamilyLearned && !seen[i] {
			spans, seen[i] = append(spans, s.Span), true
		}
	}
	return spans
}
