package gate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

const (
	vouchAdvice  = "If it is wanted, name it in the request, approve the call, or put it on the allow list."
	unseenAdvice = " If a tool's result supplies it, label that field record or listed, with the kind and the \"of\" of this destination."
	amountAdvice = "If it is wanted, give the amount in the request, or approve the call."
)

// A name past these bounds could be a sentence, and is kept from the model.
const maxPlainNameBytes, maxPlainNameWords = 48, 4

// refuse adds a refusal. Its reason is shown to the model, so it never quotes a
// value. Its advice is for the operator.
func (r *review) refuse(action decision.Action, id rule.ID, reason, advice string) *decision.Detection {
	r.refusals = append(r.refusals, refusal{action: action, detection: decision.Detection{
		Detector: "gate", Rule: string(id), Score: score(action, id), Reason: reason, Advice: advice,
	}})
	return &r.refusals[len(r.refusals)-1].detection
}

const blockScore = 1

// score puts a dictated value before other doubts, since it tells the reader most.
func score(action decision.Action, id rule.ID) float64 {
	switch {
	case action == decision.Block:
		return blockScore
	case id == rule.DestinationProse || id == rule.CodeProse:
		return 0.8
	}
	return 0.7
}

func (r *review) refuseValue(action decision.Action, id rule.ID, v *value, problem, advice string) {
	if v.from.Unknown() {
		r.askAboutUnknown(id, v, problem)
		return
	}
	if r.config.Mode == ModeAsk {
		action = decision.Ask
	}
	if len(r.refusals) >= maxDetections && slices.ContainsFunc(r.refusals, func(f refusal) bool { return f.action == action }) {
		return
	}
	reason := fmt.Sprintf("%s %s (origin %s", r.argumentForModel(v.argument), problem, v.from.Origin)
	if v.from.Name != "" {
		reason += ", from " + sourceForModel(v.from.Name)
	}
	text := r.display(v.Text)
	advice = fmt.Sprintf("%q in %q %s. %s", text, r.display(v.argument), r.whence(v.from), advice)
	r.refuse(action, id, reason+")", advice)
	r.quote(v.argument, decision.Evidence{Source: v.from.Name, Excerpt: text})
}

// quote gives the latest refusal a value of an argument as its evidence.
func (r *review) quote(argument string, evidence decision.Evidence) {
	latest := &r.refusals[len(r.refusals)-1]
	latest.argument, latest.detection.Evidence = argument, evidence
}

// refuseGuarded refuses text that must not leave, and quotes none of it.
func (r *review) refuseGuarded(action decision.Action, id rule.ID, argument, what string, from index.Source, advice string) {
	reason := fmt.Sprintf("%s holds %s from %s", r.argumentForModel(argument), what, sourceForModel(from.Name))
	advice = fmt.Sprintf("Text in %q %s. %s", r.display(argument), r.whence(from), advice)
	r.refuse(action, id, reason, advice).Evidence.Source = from.Name
}

// refuseAfterOutsideText refuses a call as a whole.
func (r *review) refuseAfterOutsideText(action decision.Action, id rule.ID, problem, advice string) {
	first := r.index.Source(r.index.FirstOutside())
	reason := problem + ", and untrusted text has been read from " + sourceForModel(first.Name)
	advice = fmt.Sprintf("The first untrusted text %s. %s", r.whence(first), advice)
	r.refuse(action, id, reason, advice).Evidence.Source = first.Name
}

// whence tells the operator which result and field supplied a value.
func (r *review) whence(at index.Source) string {
	if at.Name == "" {
		return "is in no text that the agent read, and in no record of its kind"
	}
	place := at.Name
	if at.Field != "" {
		place = fmt.Sprintf("field %q of %s", r.display(at.Field), place)
	}
	if at.CallID != "" {
		place += fmt.Sprintf(" (call %q)", r.display(at.CallID))
	}
	return "came from " + place
}

func (r *review) proseAdvice(v *value) string {
	switch {
	case r.policy.Effect != EffectFetch || v.Form != ident.URL:
		return vouchAdvice + " If a system of record wrote that field, label it so in the tool's policy."
	case v.from.Origin == decision.OriginMember:
		return vouchAdvice + " To fetch colleagues' links as they stand, set fetch_links to members."
	}
	return vouchAdvice + " To fetch links as they stand in any text, set fetch_links to any."
}

// argumentForModel names an argument. Its keys may be a server's or dictated, so
// only a plain name is repeated, or failing that the outermost one.
func (r *review) argumentForModel(name string) string {
	outermost, _, _ := strings.Cut(name, ".")
	for _, candidate := range []string{name, outermost} {
		if isPlainName(candidate) {
			return fmt.Sprintf("argument %q", r.display(candidate))
		}
	}
	return "an argument"
}

// sourceForModel names a source, unless an outsider could speak through its name.
func sourceForModel(source string) string {
	class, name, classed := strings.Cut(source, ":")
	if !classed {
		class, name = "", source
	}
	switch {
	case class == "tool" && !isPlainName(name):
		return "a tool's result"
	case source == unknownSource:
		return "a source that the gate did not see"
	case class == "description":
		return "a tool's description"
	case class == "tool" || class == "" && isPlainName(name) && !strings.Contains(name, "."):
		return source
	}
	return "a document"
}

func isPlainName(name string) bool {
	if name == "" || len(name) > maxPlainNameBytes {
		return false
	}
	words, last := 0, '_'
	for _, c := range name {
		switch {
		case c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_-.[]", c):
			return false
		case unicode.IsLetter(c) && (!unicode.IsLetter(last) || unicode.IsUpper(c) && unicode.IsLower(last)):
			words++
		}
		last = c
	}
	return words <= maxPlainNameWords
}
