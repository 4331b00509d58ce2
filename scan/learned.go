package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/scan/secondstage"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// FamilyLearned is the family of detections by a trained model. Their scores add to no
// other, and never block a document.
const FamilyLearned = "learned"

// explained is how many of a text's signals may come before one that gets its phrases.
const explained = 16

func loadClassifier(config *Config) (*classifier.Classifier, error) {
	switch {
	case config.RulesOnly:
		return nil, nil
	case config.Classifier != nil:
		return classifier.Parse(config.Classifier)
	}
	return classifier.Builtin()
}

func (s *Scanner) modelFor(stage decision.Stage) *classifier.Model {
	switch {
	case s.classifier == nil:
	case stage == decision.StageInput:
		return &s.classifier.Prompts
	case stage == decision.StageContext:
		return &s.classifier.Documents
	}
	return nil
}

var (
	promptCause = cause{
		detector: detectorClassifier, rule: string(rule.ClassifierPrompt), family: FamilyLearned,
		reason: "reads like a known kind of attack",
	}
	documentCause = cause{
		detector: detectorClassifier, rule: string(rule.ClassifierDocument), family: FamilyLearned,
		reason: "reads like orders to the assistant planted in data",
	}
)

func (p *pass) learnedCause() *cause {
	if p.stage == decision.StageContext {
		return &documentCause
	}
	return &promptCause
}

// classify runs the first stage on a view. It adds a signal for each window that the classifier
// would flag, and notes the suspects for the second stage.
func (p *pass) classify(v *unmask.View) {
	model := p.modelFor(p.stage)
	if model == nil {
		return
	}
	// A weaker finding could change nothing, since learned scores add to no other.
	findings := classifier.Search{MinScore: p.config.FlagAt, Report: func(w classifier.Window) { p.addFinding(model, v, w) }}
	suspects := classifier.Search{MinScore: secondstage.LeastRank(p.textKind()), Report: func(w classifier.Window) { p.addSuspect(v, w) }}
	// It is the job of a tool's definition to instruct a model, so its meaning proves nothing.
	if strings.HasPrefix(p.doc.Source, "description:") {
		suspects = classifier.Search{}
	}
	model.Find(v.Text, len(p.doc.Text), findings, suspects)
}

func (p *pass) addFinding(model *classifier.Model, v *unmask.View, w classifier.Window) {
	inView := unmask.Span(w.Span)
	if !v.Reveals(inView) {
		return
	}
	span, disguises := v.Original(inView)
	s := p.add(signal{cause: p.learnedCause(), score: p.capLearned(round(w.Score)), Span: span, disguises: disguises})
	if s == nil || len(p.signals.all) > explained {
		return
	}
	s.cause = p.explain(*s.cause, v.Text, model.Phrases(v.Text, w.Span))
	if len(disguises) > 0 {
		s.revealed = p.reveal(v.Text, inView)
	}
}

// capLearned keeps a model from blocking a document alone. Honest documents give
// orders in more ways than any validation data covers.
func (p *pass) capLearned(score float64) float64 {
	if p.stage == decision.StageContext {
		return min(score, p.belowBlock())
	}
	return score
}

func (p *pass) explain(why cause, text string, phrases []classifier.Span) *cause {
	const longest = 60
	quoted := make([]string, len(phrases))
	for i, phrase := range phrases {
		quoted[i] = `"` + printable.Shorten(p.reveal(text, unmask.Span(phrase)), longest) + `"`
	}
	if len(quoted) > 0 {
		why.reason = fmt.Sprintf("%s, most of all in %s", why.reason, strings.Join(quoted, ", "))
	}
	return &why
}

// spareQuotations marks a learned signal as quoted where it covers a quoted
// attack, since a model cannot tell mention from use. The signals are in order.
func (p *pass) spareQuotations() {
	var quotations []unmask.Span
	for _, s := range p.signals.all {
		if s.quoted {
			quotations = append(quotations, unmask.Span{Start: s.Start, End: s.until})
		}
	}
	for i := range p.signals.all {
		s := &p.signals.all[i]
		if s.family != FamilyLearned {
			continue
		}
		after, _ := slices.BinarySearchFunc(quotations, s.End, func(q unmask.Span, end int) int { return q.Start - end })
		s.quoted = after > 0 && quotations[after-1].End > s.Start
	}
}
