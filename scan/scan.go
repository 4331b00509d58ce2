// Package scan looks for prompt injection in prompts and documents, and for
// leaks in a model's output.
//
// Most programs use it through a vouchgate.Guard, which adds the decision
// record and the audit trail. The package does no I/O. Rewording can beat any
// scanner: what stops the resulting action is the gate.
package scan

import (
	"fmt"
	"slices"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/scan/classifier"
	"github.com/vouchgate/vouchgate/internal/scan/phrase"
	"github.com/vouchgate/vouchgate/internal/scan/rulepack"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// MaxText is the longest text that is scanned, in bytes. A longer one is blocked.
const MaxText = 64 << 20

// The built-in detectors, as they are named in layers and detections.
const (
	detectorUnmask     = "unmask"
	detectorRules      = "rules"
	detectorClassifier = "classifier"
	detectorLeaks      = "leaks"
	detectorCanary     = "canary"
	detectorScanner    = "scanner"
)

// Document is a text and where it came from.
type Document struct {
	Text string
	// Source names the text in detections and in [Silence]. A URL, or a name that
	// starts with "web:", "tool:" or "file:", also says what kind of source it is.
	// One that starts with "description:" marks a tool's definition.
	Source string
	// Trusted marks text that the operator wrote or reviewed.
	Trusted bool
	// Layout is set by [Extract] and [Attachments]. With it, a detection's source ends in "#" and the name of its part.
	Layout *Layout
}

// Result is the verdict on one text.
type Result struct {
	Action decision.Action
	// RiskScore is the fused score, from 0 to 1.
	RiskScore float64
	// Evaluated is false when a limit kept some of the text from being scanned.
	// The action is then block.
	Evaluated bool
	// Detections is ordered strongest first.
	Detections []decision.Detection
	// SubjectSHA256 is the hex digest of the text with its secrets masked.
	SubjectSHA256 string
}

// Scanner scans texts. It is safe for concurrent use.
type Scanner struct {
	config     Config
	rules      func() (*rulepack.Set, error)
	classifier *classifier.Classifier // nil with rules only
	canaries   []canary
}

// New returns a Scanner that also looks for the given canaries in output.
func New(config Config, canaries ...string) (*Scanner, error) {
	s := &Scanner{config: config.withDefaults()}
	s.config.Silence = slices.Clone(config.Silence)
	if err := s.config.validate(); err != nil {
		return nil, err
	}
	var err error
	if s.rules, err = loadRules(config.Packs); err != nil {
		return nil, err
	}
	if s.classifier, err = loadClassifier(&config); err != nil {
		return nil, err
	}
	for _, token := range canaries {
		c, err := newCanary(token)
		if err != nil {
			return nil, err
		}
		s.canaries = append(s.canaries, c)
	}
	return s, nil
}

// Layers names the detectors that run at a stage.
func (s *Scanner) Layers(stage decision.Stage) []string {
	switch {
	case s.modelFor(stage) != nil:
		return []string{detectorUnmask, detectorRules, detectorClassifier}
	case stage != decision.StageOutput:
		return []string{detectorUnmask, detectorRules}
	case len(s.canaries) > 0:
		return []string{detectorUnmask, detectorRules, detectorLeaks, detectorCanary}
	}
	return []string{detectorUnmask, detectorRules, detectorLeaks}
}

// Scan decides on a text at the input, context or output stage. The detections
// of other detectors, if any, are fused with its own.
func (s *Scanner) Scan(stage decision.Stage, doc Document, others ...decision.Detection) Result {
	p := pass{Scanner: s, stage: stage, doc: doc}
	switch {
	case rulepack.Stages[string(stage)] == 0:
		return refusal(rule.ErrorStage, fmt.Sprintf("%q is not a stage at which text is scanned", stage), "use input, context or output")
	case len(doc.Text) > MaxText:
		reason := fmt.Sprintf("the text has %d bytes, and at most %d MiB is scanned", len(doc.Text), MaxText>>20)
		return refusal(rule.LimitSize, reason, "scan it in parts that overlap")
	}
	p.read()
	p.leaks.merge(true)
	p.findHiddenText()
	p.rereadSuspects()
	for i := range others {
		p.addDetection(&others[i])
	}
	result := p.result()
	if err := doc.Layout.Unread(); err != nil {
		result.cutShort(refusal(rule.FileUnread, "cannot read an attached file: "+err.Error(), ""))
	}
	return result
}

// refusal is the verdict on a text that was not looked at.
func refusal(id rule.ID, reason, advice string) Result {
	return Result{
		Action:        decision.Block,
		RiskScore:     1,
		Detections:    []decision.Detection{{Detector: detectorScanner, Rule: string(id), Score: 1, Reason: reason, Advice: advice}},
		SubjectSHA256: digestMasked("", new(leakList)),
	}
}

// pass is the scan of one text.
type pass struct {
	*Scanner
	stage   decision.Stage
	doc     Document
	signals signals
	leaks   leakList
	// suspects are the passages that the first stage ranks highest.
	suspects shortlist
	// undecided is set by a link that text elsewhere could turn into an image with data.
	undecided bool
	// limit is what kept part of the text from being scanned.
	limit error
}

// read runs the detectors over the text and each decoded view of it.
func (p *pass) read() {
	rules, err := p.rules()
	if err != nil {
		p.limit = err
		return
	}
	err = unmask.Walk(p.doc.Text, func(v *unmask.View) (hints unmask.Hints) {
		p.findLeaks(v)
		var excused []unmask.Span
		markers, err := rules.Find(v.Text, rulepack.Stages[string(p.stage)], func(m rulepack.Match) {
			p.addMatch(v, m)
			if m.Excused {
				excused = append(excused, unmask.Span{Start: m.Start, End: m.End})
			}
		})
		if err != nil {
			p.limit = err
		}
		p.classify(withoutExcused(v, excused))
		for _, m := range markers {
			if m.Scramble == phrase.Rotated {
				hints.Rotated = append(hints.Rotated, int(m.At))
			} else {
				hints.Reversed = append(hints.Reversed, int(m.At))
			}
		}
		return hints
	})
	if err != nil {
		p.limit = err
	}
}

func (p *pass) result() Result {
	r := Result{Action: decision.Allow, Evaluated: true, SubjectSHA256: p.subject()}
	if len(p.signals.all) == 0 && p.leaks.empty() && p.limit == nil {
		return r
	}
	r.RiskScore = p.fuse()
	switch {
	case r.RiskScore >= p.config.BlockAt:
		r.Action = decision.Block
	case r.RiskScore >= p.config.FlagAt:
		r.Action = decision.Flag
	}
	leaks, action := p.judgeLeaks()
	r.Action = decision.Stronger(r.Action, action)
	r.Detections = p.detections(append(p.signals.all, leaks...))
	if len(r.Detections) > 0 {
		r.RiskScore = max(r.RiskScore, r.Detections[0].Score)
	}
	if p.limit != nil {
		r.cutShort(refusal(rule.LimitWork, p.limit.Error(), "if the text is honest, decode it or scan it in smaller parts"))
	}
	return r
}

// cutShort makes a refusal of a result that covers only a part, and keeps what was found there.
func (r *Result) cutShort(unread Result) {
	r.Action, r.RiskScore, r.Evaluated, r.Detections = unread.Action, unread.RiskScore, false, append(unread.Detections, r.Detections...)
}
