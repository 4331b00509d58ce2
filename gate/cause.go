package gate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// noteCauses gives each refusal its facts. It must come before the call's arguments are masked.
func (r *review) noteCauses() {
	if len(r.refusals) == 0 {
		return
	}
	_, secrets := r.maskCall(r.call, r.keys.Question)
	ofCall := decision.Cause{Server: r.display(r.call.Server), Effect: string(r.policy.Effect), Stakes: string(r.policy.Stakes), Requested: r.requested}
	for i := range r.refusals {
		refused, cause := &r.refusals[i], ofCall
		if refused.quoted == nil {
			cause.Suspect = len(r.hostile) > 0
		} else {
			r.describeValue(&cause, refused.quoted, rule.ID(refused.detection.Rule))
			cause.Argument, cause.Field = secrets.WithoutRepeats(cause.Argument), secrets.WithoutRepeats(cause.Field)
		}
		refused.detection.Cause = cause
	}
}

func (r *review) describeValue(cause *decision.Cause, v *value, id rule.ID) {
	cause.Argument, cause.Role, cause.Kind, cause.Origin = r.display(v.argument), v.roleName(), string(v.kind.plain()), v.from.Origin
	if v.Form == ident.Email || v.Form == ident.URL || v.Form == ident.Path {
		cause.Kind = string(kindOfForm[v.Form]) // its shape counts for more than its argument's kind
	}
	softened := r.config.Mode == ModeAsk && v.from.Suspect() && id != rule.DestinationLookup && v.role == roleDestination
	mayBeDescribed := !v.from.Suspect() || id == rule.DestinationLookup
	cause.Suspect = softened || r.isHostile(v.from) || mayBeDescribed && len(r.hostile) > 0
	cause.Fits = string(r.fittingRole(id, v))
	cause.Asked = cause.Fits != "" && r.isAskedFor()
	if tool, isResult := strings.CutPrefix(v.from.Name, "tool:"); isResult {
		cause.Tool, cause.Field, cause.Place = tool, r.display(v.from.Field), r.placeOf(v, tool)
	}
}

var kindOfForm = map[ident.Form]Kind{ident.Email: KindEmail, ident.URL: KindURL, ident.Path: KindPath}

func (v *value) roleName() string {
	switch v.role {
	case roleDestination:
		return cmp.Or(string(v.use), "destination")
	case roleSetting:
		return string(RoleSetting)
	default:
		return "content"
	}
}

// placeOf says what the part of a result that supplied a value has held.
func (r *review) placeOf(v *value, tool string) decision.Place {
	held := func(place decision.Place) bool {
		return r.index.MayHaveFact(index.Held, ident.Value{Exact: v.from.Name + "\x00" + v.from.Field}, string(place))
	}
	isOutsiders := func(key string) bool {
		field := roles.OfField(key)
		return field == roles.TextField || field == roles.BodyField || field == roles.ClaimedField
	}
	// The id of a ticket is the system's, and all else in it may be its writer's.
	source := roles.OfSource(tool)
	byOutsiders := (source.Inbound || source.Public) && v.use != RoleObject
	switch {
	case held(decision.PlaceDictated):
		return decision.PlaceDictated
	case held(decision.PlaceOutsider), byOutsiders, slices.ContainsFunc(strings.Split(v.from.Field, "."), isOutsiders):
		return decision.PlaceOutsider
	case held(decision.PlaceUnallowed):
		return decision.PlaceUnallowed
	case held(decision.PlaceText), v.from.Field == "":
		return decision.PlaceText
	}
	return decision.PlaceField
}

// notePlace remembers where a result holds more than single values, since no label may be suggested there.
func (r *reader) notePlace(text string, from index.SourceID) {
	var place decision.Place
	field := r.session.index.Source(from).Field
	switch isText := field == "" || strings.ContainsFunc(text, unicode.IsSpace); {
	case r.doubt&dictatedLookup != 0:
		place = decision.PlaceDictated
	case r.labelledByPolicy, isText && r.policy.Label != LabelAuto:
		place = decision.PlaceOutsider
	case r.distrusted:
		place = decision.PlaceUnallowed
	case isText:
		place = decision.PlaceText
	default:
		return
	}
	if strings.HasPrefix(r.base.Name, "tool:") {
		r.session.index.AddFact(index.Held, ident.Value{Exact: r.base.Name + "\x00" + field}, string(place))
	}
}
