package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/choice"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// Refinement changes one thing about a tool, and keeps the rest of its draft, profile or
// entry. Besides the tool, it has one of these:
//
//   - Field, Label and Role: the single values of that field vouch for arguments with that role.
//   - Argument and Role, which is [RoleMember], [RoleKnown] or [RoleOpen].
//   - Argument and From: that tool's results may choose the argument, if it is a setting.
//   - Argument and Values: each of these may be used there, whoever chose it.
//   - Stakes: the tool has these stakes.
type Refinement struct {
	// Tool is a whole name. Without a Server, it stands for the tool of any server.
	Tool   string `json:"tool"`
	Server string `json:"server,omitempty"`
	// Field and Argument are dotted paths to the value itself; "*" stands for any one key.
	Field    string `json:"field,omitempty"`
	Argument string `json:"argument,omitempty"`
	// Label can only be [LabelRecord].
	Label  Label    `json:"label,omitempty"`
	Role   Role     `json:"role,omitempty"`
	From   string   `json:"from,omitempty"`
	Values []string `json:"values,omitempty"`
	Stakes Stakes   `json:"stakes,omitempty"`
}

var refinementForms = []string{"field label role", "argument role", "argument from", "argument values", "stakes"}

func (f Refinement) validate() error {
	var keys []string
	for _, key := range []struct {
		name string
		set  bool
	}{
		{"field", f.Field != ""}, {"argument", f.Argument != ""}, {"label", f.Label != ""}, {"role", f.Role != ""},
		{"from", f.From != ""}, {"values", len(f.Values) > 0}, {"stakes", f.Stakes != ""},
	} {
		if key.set {
			keys = append(keys, key.name)
		}
	}
	roleChoices := []Role{RoleParty, RoleObject, RoleSetting}
	if f.Field == "" {
		roleChoices = argumentRoles
	}
	err := cmp.Or(
		choice.Check("label", f.Label, LabelRecord),
		choice.Check("role", f.Role, roleChoices...),
		choice.Check("stakes", f.Stakes, StakesLow, StakesMedium, StakesHigh),
	)
	switch {
	case err != nil:
		return err
	case f.Tool == "":
		return errors.New(`a refinement names no tool: add "tool"`)
	case !slices.Contains(refinementForms, strings.Join(keys, " ")):
		return errors.New(`a refinement changes one thing: give "field" with "label" and "role", ` +
			`or "argument" with one of "role", "from" and "values", or "stakes"`)
	}
	return nil
}

// refinement is one that is ready to be matched.
type refinement struct {
	*Refinement
	values *waiver
}

// refinementsFor returns those of a call's tool, in the policy's order.
func (s *Session) refinementsFor(call Call) []refinement {
	if len(s.config.Refine) == 0 {
		return nil
	}
	if s.refinements == nil {
		s.refinements = map[string][]refinement{}
		for i := range s.config.Refine {
			f := &s.config.Refine[i]
			s.refinements[f.Tool] = append(s.refinements[f.Tool], refinement{f, newWaiver(Allowance{Values: f.Values, Exact: true})})
		}
	}
	all := s.refinements[call.Tool]
	ofAnother := func(f refinement) bool { return f.Server != "" && f.Server != call.Server }
	if slices.ContainsFunc(all, ofAnother) {
		return slices.DeleteFunc(slices.Clone(all), ofAnother)
	}
	return all
}

// refined gives a policy the stakes of its tool's refinements. One that has none is judged by
// other rules, which stakes would switch off.
func (s *Session) refined(call Call, policy ToolPolicy) ToolPolicy {
	for _, f := range s.refinementsFor(call) {
		if f.Stakes != "" && policy.Stakes != "" && policy.Effect != EffectRead {
			policy.Stakes = f.Stakes
		}
	}
	return policy
}

// labelsFor returns the refinements that label a call's result.
func (s *Session) labelsFor(call Call) (labels []Refinement) {
	if s.replayed != nil {
		return s.replayed.Labels
	}
	for _, f := range s.refinementsFor(call) {
		if f.Field != "" {
			labels = append(labels, *f.Refinement)
		}
	}
	return labels
}

// isAt reports whether a path leads to just these keys, and not to something around them.
func isAt(path string, keys []string) bool {
	return len(keys) > 0 && match(path, keys) == within && (len(keys) == 1 || match(path, keys[:len(keys)-1]) == above)
}

// vouchRefined records a single value that a refinement labels, and reports whether it was
// one. Unlike a policy's own label, this one keeps the gate's doubt about a dictated look-up.
func (r *reader) vouchRefined(text string, keys []string) (vouched bool) {
	if len(r.labels) == 0 || r.distrusted || r.doubt&dictatedLookup != 0 || text == "" || strings.ContainsFunc(text, unicode.IsSpace) {
		return false
	}
	for _, f := range r.labels {
		if !isAt(f.Field, keys) || f.Role != RoleParty && (isWholeLink(text) || isWholeAddress(text)) {
			continue
		}
		vouched = true
		id := r.sourceOf(decision.OriginRecord, keys)
		r.record(text, fieldRecord, decision.OriginRecord, keys)
		if f.Role == RoleObject {
			r.record(text, objectRecord, decision.OriginRecord, keys)
		}
		if f.Role == RoleParty {
			ident.Readings(text, func(v ident.Value) { r.session.index.AddRecord(v, contactRecord, id) })
		}
	}
	return vouched
}

// readRefined takes a labelled value out of the prose, where it would count as dictated. The
// result is outside text all the same.
func (r *reader) readRefined(text string, keys []string) (labelled bool) {
	if !r.vouchRefined(text, keys) {
		return false
	}
	r.outside = true
	r.session.index.NoteOutside(r.sourceOf(decision.OriginProse, keys))
	r.noteAside(text, keys)
	return true
}

// refinable holds the rules that object to nothing but who chose a value. A link that is listed
// for a command may be read, and may not be run or sent a file.
var refinable = []rule.ID{
	rule.DestinationProse, rule.DestinationPointed, rule.DestinationClaimed, rule.DestinationLookup, rule.DestinationUnseen,
	rule.DestinationUnnamed, rule.DestinationNew, rule.DestinationCited, rule.DestinationUnmentioned,
	rule.ContentProse, rule.ContentUnseen, rule.CommandPackage, rule.SettingProse,
}

// accepts reports whether a refinement waives the refusal of a value.
func (r *review) accepts(id rule.ID, v *value) bool {
	refinements := r.refinementsFor(r.call)
	if len(refinements) == 0 || !slices.Contains(refinable, id) || v.Form == ident.Path && r.places.Protects(v.Text) {
		return false
	}
	keys := strings.Split(v.argument, ".")
	for i, key := range keys {
		keys[i], _, _ = strings.Cut(key, "[")
	}
	return slices.ContainsFunc(refinements, func(f refinement) bool {
		switch {
		case !isAt(f.Argument, keys):
			return false
		case f.Role != "":
			return r.fitsRole(f.Role, id, v)
		case f.From != "":
			return id == rule.SettingProse && v.from.Name == "tool:"+f.From && !r.isHostile(v.from) && !roles.Widens(v.Exact) &&
				r.placeOf(v, f.From) != decision.PlaceDictated
		}
		return r.covers(f.values, v)
	})
}
