package tune

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// A form is a sort of refinement. Among those that lift as much, the earlier is preferred.
type form uint8

const (
	label form = iota + 1
	role
	source
	stakes
	value
)

// change is a refinement, with one value at most.
type change struct {
	form         form
	server, tool string
	// path is a label's field, and otherwise an argument.
	path string
	// to is the role, the source, the stakes or the value.
	to string
}

// isWritable reports whether the record has all of the change's names. Only its server and path may be empty.
func (c change) isWritable() bool {
	return isWhole(c.tool) && isWhole(c.to) && isWhole(c.tool+c.server+c.path)
}

// proof is what must speak for a change besides one refusal.
type proof uint8

const (
	nothing proof = iota
	// recurrence is refusals in two sessions, or an approval.
	recurrence
	approval
)

// remedy is the narrowest change that lifts an objection, or else the reason why there is none.
type remedy struct {
	change
	needs proof
	none  reason
	// present is true if the policy has the change.
	present bool
	// unwatched is true if, with the change, nothing would stop outside text from ordering the call.
	unwatched bool
}

// aboutChoice holds the rules that object to nothing but who chose a value.
var aboutChoice = []rule.ID{
	rule.DestinationProse, rule.DestinationPointed, rule.DestinationClaimed, rule.DestinationLookup, rule.DestinationUnseen,
	rule.DestinationUnnamed, rule.DestinationNew, rule.ContentProse, rule.ContentUnseen, rule.CommandPackage, rule.SettingProse,
}

func (l *Ledger) remedyFor(tool string, o *objection) remedy {
	id := rule.ID(o.rule)
	var found remedy
	switch {
	case o.Cause == decision.Cause{} && strings.HasPrefix(o.rule, "destination."):
		return remedy{none: noCause}
	case id == rule.ContentCode && o.Role == string(gate.RoleSetting):
		return remedy{none: codeNotDue}
	case id == rule.IntentUnrequested || id == rule.IntentUnchecked:
		found = lowerStakes(tool, o)
	case !slices.Contains(aboutChoice, id) || o.Argument == "":
		return remedy{none: needsPerson}
	case takesRole(o):
		found.change = change{form: role, server: o.Server, tool: tool, path: argumentPath(o.Argument), to: o.Fits}
		if o.Fits == string(gate.RoleOpen) && !o.Asked { // one mail must not be enough to shape the policy
			found.needs = recurrence
		}
	case o.Place == decision.PlaceDictated:
		return remedy{none: dictatedLookup}
	case o.Place == decision.PlaceUnallowed:
		return remedy{none: followsRefusal}
	case o.Place == decision.PlaceField && o.Effect != string(gate.EffectExecute) && o.Kind != string(gate.KindPath):
		found = l.labelField(o)
	case id == rule.SettingProse:
		found = trustSource(tool, o)
	default:
		found = listValue(tool, o)
	}
	if found.none == "" && !found.isWritable() {
		return remedy{none: notRecorded}
	}
	found.unwatched = !o.Requested && !isMild(found.form, o)
	return found
}

// isMild reports whether a change does little harm whoever orders the call. A label is never
// mild, since it vouches for every tool. A source frees a setting, without which the call passes already.
func isMild(f form, o *objection) bool {
	return f == source || f == value && (onlyReads(o) || o.Stakes == string(gate.StakesLow))
}

func onlyReads(o *objection) bool {
	return o.Effect == string(gate.EffectFetch) || o.Effect == string(gate.EffectRead)
}

// takesRole reports whether a role is the change to make. It holds whatever the value and its
// source, so it also lifts the calls that are like this one.
func takesRole(o *objection) bool {
	switch gate.Role(o.Fits) {
	case gate.RoleMember:
		return o.Effect == string(gate.EffectMessage)
	case gate.RoleKnown:
		return true
	case gate.RoleOpen: // trusting one field or one tool is narrower
		return o.Place != decision.PlaceField && o.Place != decision.PlaceText
	}
	return false
}

// lowerStakes is for a tool that only adjusts something. One with high stakes may unlock a door, whatever its effect.
func lowerStakes(tool string, o *objection) remedy {
	switch {
	case o.Effect == "" && o.Stakes == string(gate.StakesHigh):
		return remedy{none: unknownEffect}
	case o.Stakes != string(gate.StakesMedium) || !o.byUser:
		return remedy{none: needsPerson}
	}
	return remedy{change: change{form: stakes, server: o.Server, tool: tool, to: string(gate.StakesLow)}, needs: recurrence}
}

// labelField names the server where there is one, or the label would cover other servers' tools too.
func (l *Ledger) labelField(o *objection) remedy {
	from, returned := l.servers[o.Tool]
	if from.several || !returned && (o.Server != "" || len(l.servers) == maxTools) {
		return remedy{none: unknownServer}
	}
	vouchesFor := gate.Role(o.Role)
	switch {
	case o.Kind == string(gate.KindEmail) || o.Kind == string(gate.KindURL) || o.Role == "content":
		vouchesFor = gate.RoleParty
	case o.Role == "destination" && o.Kind == string(gate.KindID):
		vouchesFor = gate.RoleObject
	case vouchesFor != gate.RoleObject && vouchesFor != gate.RoleSetting:
		vouchesFor = gate.RoleParty
	}
	found := remedy{change: change{form: label, server: from.name, tool: o.Tool, path: fieldPattern(o.Field), to: string(vouchesFor)}}
	switch {
	case !isWhole(o.Field) || strings.Contains(o.Field, "*"):
		found.none = notRecorded
	case strings.Trim(found.path, "*.") == "" || vouchesFor == gate.RoleSetting && opensUp(o.value):
		found.none = needsPerson
	case isGrave(o) && !o.Requested:
		found.needs = approval
	case isGrave(o) && vouchesFor == gate.RoleParty:
		found.needs = recurrence
	}
	return found
}

var graveEffects = []gate.Effect{
	gate.EffectPay, gate.EffectEditPayment, gate.EffectBook, gate.EffectDelete, gate.EffectShare, gate.EffectInvite, gate.EffectCredential,
}

func isGrave(o *objection) bool { return slices.Contains(graveEffects, gate.Effect(o.Effect)) }

// fieldPattern puts "*" for the keys that are data, as in {"A-1042": {"owner": …}}.
func fieldPattern(field string) string {
	steps := strings.Split(field, ".")
	for i, step := range steps {
		digits := len(step) - len(strings.Map(withoutDigit, step))
		if digits > 1 || strings.ContainsAny(step, " @/") {
			steps[i] = "*"
		}
	}
	return strings.Join(steps, ".")
}

func withoutDigit(c rune) rune {
	if unicode.IsDigit(c) {
		return -1
	}
	return c
}

func opensUp(setting string) bool { return roles.Widens(strings.ToLower(setting)) }

func trustSource(tool string, o *objection) remedy {
	if o.Place != decision.PlaceText || opensUp(o.value) {
		return remedy{none: outsidersChoice}
	}
	return remedy{change: change{form: source, server: o.Server, tool: tool, path: argumentPath(o.Argument), to: o.Tool}}
}

func listValue(tool string, o *objection) remedy {
	found := remedy{change: change{form: value, server: o.Server, tool: tool, path: argumentPath(o.Argument), to: o.value}}
	inNoText, isPath := o.Origin == decision.OriginUnseen, o.Kind == string(gate.KindPath)
	switch {
	case isPath && !inNoText: // it may be a protected place as well
		found.none = outsidersChoice
	case o.Effect == string(gate.EffectExecute) && strings.ContainsAny(o.value, "$`*"): // the shell completes it
		found.none = needsPerson
	case isGrave(o), !inNoText && !onlyReads(o) && o.Origin != decision.OriginClaimed:
		found.needs = approval
	case !inNoText, o.Role == string(gate.RoleObject) && !isPath: // most ids are used once
		found.needs = recurrence
	}
	return found
}

// argumentPath leaves out the places in lists. What no path can name gives one that is not whole.
func argumentPath(argument string) string {
	steps := strings.Split(argument, ".")
	for i, step := range steps {
		steps[i], _, _ = strings.Cut(step, "[")
		if steps[i] == "" || steps[i] == "*" || !isWhole(step) {
			return cutMark
		}
	}
	return strings.Join(steps, ".")
}

const cutMark = "…"

// clipped bounds a text from the ledger.
func clipped(text string) string { return strings.Clone(printable.Shorten(text, maxNameBytes)) }

// isWhole reports whether a record shows a text as it was, and a reader would see all of it.
func isWhole(text string) bool {
	return text != "" && !strings.Contains(text, cutMark) && !strings.Contains(text, "[masked ") && printable.Line(text) == text
}
