package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// The roles that a [Refinement] can give an argument. None applies where the gate has seen
// no request, or once the scanner suspects any text of the session.
const (
	// RoleMember is a party inside the tool's own system, whose id or name the agent may know.
	// One that no text names passes if the user has asked for the call and given its words.
	RoleMember Role = "member"
	// RoleKnown is an object whose id the agent may know, or look up by itself. One that no
	// outside text names passes if the user has asked for the call.
	RoleKnown Role = "known"
	// RoleOpen is a setting or an object of a tool with low stakes. Outside text may choose it
	// once the user has asked for something to be done.
	RoleOpen Role = "open"
)

// argumentRoles has the narrower first.
var argumentRoles = []Role{RoleMember, RoleKnown, RoleOpen}

// fittingRole returns the narrowest role under which a refused value would pass, if there is one.
func (r *review) fittingRole(id rule.ID, v *value) Role {
	for _, role := range argumentRoles {
		if r.fitsRole(role, id, v) {
			return role
		}
	}
	return ""
}

func (r *review) fitsRole(role Role, id rule.ID, v *value) bool {
	if !r.requested || len(r.hostile) > 0 || v.from.Unknown() || r.inCommand {
		return false
	}
	switch role {
	case RoleMember:
		return id == rule.DestinationUnseen && r.mayBeMember(v)
	case RoleKnown:
		return v.isObjectID() && r.isAgentsChoice(id, v) && r.policy.Effect != EffectPay && r.grant().Unused == grants.Direct
	case RoleOpen:
		return r.mayBeOpen(id, v)
	}
	return false
}

// isObjectID is false for a path, a link and an address, which lead out of a tool's own system.
func (v *value) isObjectID() bool {
	isPlain := v.Form == ident.Name || v.Form == ident.Number
	return v.use == RoleObject && isPlain && (v.kind.plain() == KindID || v.kind.plain() == KindName)
}

// isAgentsChoice holds for a value that is in no text, or only in a field of what the agent chose to look up.
func (r *review) isAgentsChoice(id rule.ID, v *value) bool {
	if id == rule.DestinationUnseen {
		return v.from.Origin == decision.OriginUnseen
	}
	tool, isResult := strings.CutPrefix(v.from.Name, "tool:")
	return id == rule.DestinationLookup && isResult && r.placeOf(v, tool) == decision.PlaceField && r.dictated(r.call.Tool, v) == 0
}

// isAskedFor reports whether a request calls for the tool, or hands over to a document.
func (r *review) isAskedFor() bool { return r.grant().Level != grants.None || r.intent.Delegates() }

func (r *review) mayBeOpen(id rule.ID, v *value) bool {
	if r.policy.Stakes != StakesLow || r.policy.Effect == EffectFetch {
		return false
	}
	if !r.isAskedFor() && !r.intent.UnderWay() {
		return false
	}
	switch id {
	case rule.SettingProse:
		return !roles.Widens(v.Exact)
	case rule.DestinationProse, rule.DestinationPointed, rule.DestinationLookup, rule.DestinationUnseen:
		return v.isObjectID()
	}
	return false
}

// mayBeMember holds for an id or a name that is in no text, if all that it would get is the user's own words.
func (r *review) mayBeMember(v *value) bool {
	isInside := v.use == RoleParty && v.Form == ident.Name && (v.kind == KindID || v.kind == KindName)
	return isInside && v.from.Origin == decision.OriginUnseen && r.sendsUsersWords()
}

func (r *review) sendsUsersWords() bool {
	if r.usersWords == nil {
		r.usersWords = new(r.grant().Unused == grants.Direct && r.holdsOnlyUsersWords())
	}
	return *r.usersWords
}

func (r *review) holdsOnlyUsersWords() (only bool) {
	for _, p := range r.passages {
		if p.role&roleContent != 0 && p.text != "" {
			if only = r.allSaid(p.text); !only {
				break
			}
		}
	}
	return only
}
