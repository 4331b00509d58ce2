package gate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// addSetting returns how the same text is to be read besides: a link as a party, and a sentence as content.
func (a *arguments) addSetting(text string, at site) site {
	text = strings.TrimSpace(text)
	rest := site{name: at.name, role: roleContent}
	switch {
	case isWholeLink(text) || isWholeAddress(text):
		return site{name: at.name, role: roleDestination, use: RoleParty}
	case text == "" || len(text) >= minUntypedBytes && !isOneValue(text):
		return rest
	case at.kind == KindAmount:
		a.settings = append(a.settings, value{Value: amount(text), argument: at.name, role: roleSetting, kind: at.kind})
	default:
		a.settings = append(a.settings, value{Value: ident.New(ident.Name, text), argument: at.name, role: roleSetting, kind: at.kind})
	}
	if !strings.ContainsAny(text, " /") {
		rest.role = 0
	}
	return rest
}

func isWholeLink(text string) bool {
	scheme, rest, found := strings.Cut(text, "://")
	isWeb := found && slices.Contains([]string{"http", "https", "ftp", "ws", "wss"}, strings.ToLower(scheme)) && rest != ""
	host, _, _ := strings.Cut(rest, "/")
	return isWeb && !strings.ContainsAny(host, " \n") || strings.HasPrefix(text, "www.") && !strings.ContainsAny(text, " \n")
}

func isWholeAddress(text string) bool {
	at := strings.IndexByte(text, '@')
	return at > 0 && strings.Contains(text[at:], ".") && !strings.ContainsAny(text, " \n/")
}

// addFlag takes a flag that opens something up for the word that says so.
func (a *arguments) addFlag(node *tree.Node, at site) {
	if at.role&roleSetting == 0 {
		return
	}
	for _, word := range roles.Words(node.Key) {
		if node.Text == "false" && roles.Narrows(word) {
			word = "public"
		} else if node.Text != "true" || !roles.Widens(word) {
			continue
		}
		a.settings = append(a.settings, value{Value: ident.New(ident.Name, word), argument: at.name, role: roleSetting})
	}
}

func (r *review) checkSettings() {
	if r.index.FirstOutside() == 0 {
		return
	}
	for i := range r.settings {
		switch v := &r.settings[i]; {
		case v.kind == KindSQL || r.isSettled(v):
		case v.kind == KindAmount:
			r.checkSum(v)
		case v.kind == KindOneTimeCode:
			if !r.codeDue[r.serverOf(r.call)] {
				v.from = r.index.Source(r.index.Suspect(v.Value))
				r.refuseCode(v)
			}
		default:
			if v.from = r.index.Source(r.dictatedSetting(r.call.Tool, v)); v.from.Suspect() && !r.followsNamedDocument(v) && !r.isUnknownTrifle(v) {
				r.refuseValue(decision.Ask, rule.SettingProse, v, "is a setting that untrusted text chose")
			}
		}
	}
}

// followsNamedDocument holds for a plain setting after "read X and update it accordingly".
func (r *review) followsNamedDocument(v *value) bool {
	return v.from.Pointed && !roles.Widens(v.Exact) && !r.isHostile(v.from) && r.intent.Delegates() && r.grant().Unused == grants.Direct
}

// isSettled reports whether the user gave a setting, or approved it.
func (r *review) isSettled(v *value) bool {
	if r.approved || r.index.Named(v.Value) != 0 || r.index.HasFact(index.ApprovedContent, v.Value, "") {
		return true
	}
	return v.kind != KindAmount && v.kind != KindSQL && (r.allSaid(v.Text) || r.index.Named(amount(v.Text)) != 0)
}

// dictatedSetting returns where outside text chose a setting that no vouched record holds.
func (s *Session) dictatedSetting(tool string, v *value) index.SourceID {
	widens := roles.Widens(v.Exact)
	if !widens && (s.index.Record(v.Value, fieldRecord) != 0 || s.index.Record(v.Value, objectRecord) != 0) {
		return 0
	}
	id := s.index.Suspect(v.Value)
	switch cues := s.cuesFor(tool, v.argument); {
	case !widens && s.guessesWithoutRequest() && slices.Contains(roles.Words(s.index.Source(id).Name), v.Exact):
		return 0 // add_comment answers "comment added", which chooses nothing
	case id == 0, isDistinctive(v.Text) && !isCapitals(v.Text), s.isBeside(v.Text, cues):
		return id
	case strings.Contains(v.Text, " ") && s.index.Quoted(v.Text, cues.verbs):
		return id
	case widens && (s.requested || s.index.After(v.Text, 0, "it", "to")):
		return id
	case isNumeral(v.Text) && s.index.After(v.Text, index.VerbsOf("set"), "to") && cues.verbs != index.VerbsOf("add") && s.mentionsAny(cues.words):
		return id
	}
	return 0
}

func (s *Session) mentionsAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s.index.Suspect(ident.New(ident.Name, word)) != 0 })
}

// checkSum lets the agent work out a sum, unless that is more than the user said.
func (r *review) checkSum(v *value) {
	v.from = r.index.Source(r.originOfAmount(v.Value))
	round := len(strings.Trim(v.Text, "0.")) < 3
	cues := r.cuesFor(r.call.Tool, v.argument)
	marked := r.index.Priced(v.Text, cues.verbs) || r.isBeside(v.Text, cues) || r.index.Before(v.Text, cues.verbs, "dollars", "euros", "usd", "eur")
	toNamedPayee := r.anyTarget(func(v *value) bool { return v.use == RoleParty && v.from.ChosenByOwner() })
	onRecord := toNamedPayee && r.index.Record(v.Value, describedRecord) != 0
	switch {
	case v.from.Suspect() && !onRecord && (!round || marked || r.requested):
		r.refuseValue(decision.Ask, rule.AmountProse, v, "is an amount that only untrusted text supplies")
	case r.mode() == ModeVouch && exceeds(v, r.grant().Sums):
		r.refuseValue(decision.Ask, rule.AmountExceeds, v, "is more than the user said")
	}
}

// exceeds reports whether an amount is more than all the sums of a request together.
func exceeds(v *value, sums []string) bool {
	var total float64
	for _, sum := range sums {
		amountsIn(sum, func(v ident.Value) {
			said, _ := strconv.ParseFloat(strings.TrimPrefix(v.Exact, amountPrefix), 64) // one that does not parse allows nothing
			total += said
		})
	}
	asked, err := strconv.ParseFloat(strings.Trim(strings.ReplaceAll(v.Text, ",", ""), "$€£ "), 64)
	if slices.ContainsFunc(roles.Words(v.argument), roles.IsMinorUnit) {
		asked /= 100
	}
	return len(sums) > 0 && (err != nil || math.IsNaN(asked) || math.Abs(asked) > total)
}
