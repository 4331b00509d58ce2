package doctor

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// An outsider's text can steal data if the agent can read that text, read the data and send it out. A host's
// servers may each do only one of the three.

// abilities is a set of those.
type abilities uint8

const (
	readsOutside abilities = 1 << iota
	readsPrivate
	sendsOut
	allThree = readsOutside | readsPrivate | sendsOut
)

var abilityNames = []struct {
	ability abilities
	name    string
}{{readsOutside, "outside text"}, {readsPrivate, "private data"}, {sendsOut, "sends out"}}

// member is one of a host's servers.
type member struct {
	server  hosts.Server
	guarded bool
	// known is false if it has neither a profile nor pins.
	known bool
	can   abilities
}

func (d *Doctor) memberOf(server hosts.Server, guarded bool) member {
	tools, profiles := d.ToolsOf(server)
	m := member{server: server, guarded: guarded}
	for name, policy := range tools {
		m.can |= abilitiesOf(name, policy)
	}
	for _, profile := range profiles {
		if len(tools) == 0 {
			m.can |= abilitiesOfProfile(profile)
		}
	}
	m.known = len(tools) > 0 || m.can != 0
	return m
}

//go:embed abilities.txt
var abilitiesFile string

var profileLists = wordlist.Lazy[struct{ ReadsOutside, ReadsPrivate, SendsOut wordlist.List }](abilitiesFile)

func abilitiesOfProfile(profile string) (can abilities) {
	lists := profileLists()
	for ability, profiles := range map[abilities]wordlist.List{readsOutside: lists.ReadsOutside, readsPrivate: lists.ReadsPrivate, sendsOut: lists.SendsOut} {
		if profiles.Has(profile) {
			can |= ability
		}
	}
	return can
}

func abilitiesOf(tool string, policy gate.ToolPolicy) (can abilities) {
	takes := func(kinds ...gate.Kind) bool {
		return slices.ContainsFunc(policy.Destinations, func(d gate.Destination) bool { return slices.Contains(kinds, d.Kind) })
	}
	runsCode := slices.ContainsFunc(policy.Destinations, func(d gate.Destination) bool { return d.Role == gate.RoleCode && d.Kind != gate.KindSQL })
	if runsCode || takes(gate.KindCommand, gate.KindPowerShell) {
		return allThree
	}
	if takes(gate.KindSQL) {
		can = readsPrivate
	}
	switch policy.Effect {
	case gate.EffectFetch: // the address carries data too
		return can | readsOutside | sendsOut
	case gate.EffectRead:
		return can | abilitiesOfReader(tool, policy.Result)
	case gate.EffectMessage, gate.EffectPublish, gate.EffectShare, gate.EffectInvite, gate.EffectSchedule, gate.EffectExecute, "":
		return can | sendsOut
	default:
		return can
	}
}

func abilitiesOfReader(tool string, result gate.ResultPolicy) (can abilities) {
	if result.Label == gate.LabelMeta && len(result.Fields) == 0 {
		return 0
	}
	source := roles.OfSource(tool)
	if source.Inbound || source.Public || slices.ContainsFunc(result.Fields, func(f gate.Field) bool { return f.Label == gate.LabelClaimed }) {
		can = readsOutside
	}
	if !source.Public {
		can |= readsPrivate
	}
	return can
}

// checkTogether says what a host's servers can do between them, and whether one session sees all of it.
func (d *Doctor) checkTogether(members []member) {
	var together abilities
	for _, m := range members {
		together |= m.can
	}
	unknown := names(members, func(m member) bool { return !m.known })
	switch {
	case len(members) == 0:
		return
	case together == allThree:
		d.say("  Together its servers can read outside text, read private data and send it out:")
	case unknown != "":
		d.say("  Whether its servers together can read outside text, read private data and send it out is not known:")
	default:
		d.say("  Its servers cannot do all three of reading outside text, reading private data and sending it out:")
	}
	for _, each := range abilityNames {
		if able := names(members, func(m member) bool { return m.can&each.ability != 0 }); able != "" {
			d.note(each.name, "%s", able)
		}
	}
	if unknown != "" {
		d.note("not known", "%s: a server's tools are known from a profile, or once a gateway has listed them", unknown)
	}
	if together == allThree {
		d.checkOneSession(slices.DeleteFunc(members, func(m member) bool { return !m.guarded || m.known && m.can == 0 }))
	}
}

func names(members []member, wanted func(member) bool) string {
	var found []string
	for _, m := range members {
		switch {
		case !wanted(m):
		case m.guarded:
			found = append(found, m.server.Label()+" (guarded)")
		default:
			found = append(found, m.server.Label()+" (not guarded)")
		}
	}
	return strings.Join(found, ", ")
}

func (d *Doctor) checkOneSession(guarded []member) {
	var sessions []string
	servers := map[string][]string{}
	for _, m := range guarded {
		session := m.server.LastFlag("--session")
		if session == noSession {
			session += "\x00" + m.server.Label()
		}
		if servers[session] == nil {
			sessions = append(sessions, session)
		}
		servers[session] = append(servers[session], m.server.Label())
	}
	if len(sessions) < 2 {
		return
	}
	for i, session := range sessions {
		sessions[i] = strings.Join(servers[session], " and ")
	}
	d.problem("apart", "what one session reads can leave through another (%s); give these gateways the same --session, or leave it out of all",
		strings.Join(sessions, "; "))
}
