package gate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// A name past these bounds could be a sentence, and is kept from the model.
const maxPlainNameBytes, maxPlainNameWords = 48, 4

// refuse adds a refusal. Its reason is shown to the model, so it never quotes a
// value. Its advice is for the operator, and promises nothing: see [Remedies].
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

func (r *review) refuseValue(action decision.Action, id rule.ID, v *value, problem string) {
	if r.accepts(id, v) || r.allowsValue(id, v) {
		return
	}
	if v.from.Unknown() {
		r.askAboutUnknown(id, v, problem)
		return
	}
	if r.config.Mode == ModeAsk || v.from.IsForgotten() {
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
	r.refuse(action, id, reason+")", fmt.Sprintf("%q in %q %s.", text, r.display(v.argument), r.whence(v.from)))
	r.quote(v, decision.Evidence{Source: v.from.Name, Excerpt: text})
}

// quote gives the latest refusal a value of an argument as its evidence.
func (r *review) quote(v *value, evidence decision.Evidence) {
	latest := &r.refusals[len(r.refusals)-1]
	latest.argument, latest.detection.Evidence, latest.need = v.argument, evidence, need{values: []value{*v}}
	latest.quoted = &latest.need.values[0]
}

// refuseGuarded refuses text that must not leave, and quotes none of it.
func (r *review) refuseGuarded(action decision.Action, id rule.ID, argument, what string, from index.Source) *decision.Detection {
	reason := fmt.Sprintf("%s holds %s from %s", r.argumentForModel(argument), what, sourceForModel(from.Name))
	advice := fmt.Sprintf("Text in %q %s.", r.display(argument), r.whence(from))
	refused := r.refuse(action, id, reason, advice)
	refused.Evidence.Source = from.Name
	return refused
}

// refuseAfterOutsideText refuses a call as a whole.
func (r *review) refuseAfterOutsideText(action decision.Action, id rule.ID, problem string) {
	first := r.index.Source(r.index.FirstOutside())
	reason := problem + ", and untrusted text has been read from " + sourceForModel(first.Name)
	refused := r.refuse(action, id, reason, fmt.Sprintf("The first untrusted text %s.", r.whence(first)))
	refused.Evidence.Source = first.Name
}

// askAboutUnasked refuses a call that no request calls for, unless the user has allowed that.
func (r *review) askAboutUnasked(id rule.ID, problem string) {
	if !r.allowsUnasked() {
		r.refuseAfterOutsideText(decision.Ask, id, problem)
		r.needs(need{values: r.destinations(func(*value) bool { return true }), unasked: true})
	}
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
	case source == index.Forgotten:
		return "text that the agent may have read long ago"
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
