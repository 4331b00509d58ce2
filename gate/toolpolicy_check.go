package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/choice"
)

func (p ToolPolicy) validate() error {
	err := cmp.Or(
		choice.Check("effect", p.Effect, EffectRead, EffectFetch, EffectMessage, EffectPublish, EffectShare, EffectInvite,
			EffectPay, EffectEditPayment, EffectBook, EffectSchedule, EffectEditEvent, EffectDelete, EffectWrite,
			EffectUpdate, EffectExecute, EffectCredential),
		choice.Check("result format", p.Result.Format, FormatText, FormatJSON, FormatYAML, FormatLines),
		choice.Check("stakes", p.Stakes, StakesNone, StakesLow, StakesMedium, StakesHigh),
		p.Result.Label.validate(),
	)
	for _, d := range p.Destinations {
		err = cmp.Or(err, d.Kind.validate(), validateOf(d.Of, d.Kind),
			choice.Check("role", d.Role, RoleParty, RoleObject, RoleSetting, RoleCode, RoleActor, RoleAuto))
		if d.Kind.analysed() && strings.ContainsAny(d.Argument, ".*") {
			err = cmp.Or(err, errors.New("a command or patch must be a top-level argument: give its name"))
		}
		if d.Role == "content" {
			err = errors.New(`content is no role of a destination: list the argument under "content"`)
		}
		if d.Argument == "" {
			err = cmp.Or(err, errors.New(`a destination names no argument: give its path, or "*" for all`))
		}
	}
	for _, f := range p.Result.Fields {
		err = cmp.Or(err, f.Kind.validate(), validateOf(f.Of, f.Kind), f.Label.validate())
		if f.NamedBy != "" && f.Kind != KindID {
			err = cmp.Or(err, errors.New(`"named_by" gives an id its name: set the kind to "id", or remove it`))
		}
		if f.Kind == KindSQL || f.Kind == KindAction || f.Kind == KindOneTimeCode {
			err = cmp.Or(err, fmt.Errorf("the kind %q is for arguments: remove it from the result's field", f.Kind))
		}
		if f.Label == LabelAuto {
			err = cmp.Or(err, errors.New(`"auto" labels a whole result: move it to the result's label`))
		}
		if f.Label == "" {
			err = cmp.Or(err, errors.New("a result field has no label: give it one, or remove it"))
		}
	}
	if p.Effect != EffectRead && len(p.Result.Confirms) > 0 {
		err = cmp.Or(err, errors.New(`only a "read" tool confirms a path: remove "confirms"`))
	}
	if p.Effect != EffectRead && p.Stakes == StakesNone {
		err = cmp.Or(err, errors.New(`only a "read" tool has the stakes "none": use "low"`))
	}
	goesSomewhere := slices.ContainsFunc(p.Destinations, func(d Destination) bool { return d.Kind != KindSQL && d.Kind != KindAction })
	if p.Effect == EffectRead && (goesSomewhere || len(p.Content) > 0) {
		err = cmp.Or(err, errors.New(`a "read" tool has no destinations or content: give it an effect, such as "fetch"`))
	}
	return err
}

func validateOf(of string, kind Kind) error {
	if of != "" && kind != KindID && kind != KindName {
		return errors.New(`"of" tells ids or names apart: set the kind to "id" or "name", or remove it`)
	}
	return nil
}

func (k Kind) validate() error {
	return choice.Check("kind", k, KindEmail, KindURL, KindPath, KindAccount, KindPhone, KindID, KindName, KindAmount, KindText,
		KindCommand, KindPowerShell, KindPatch, KindSQL, KindAction, KindOneTimeCode)
}

func (l Label) validate() error {
	return choice.Check("label", l, LabelRecord, LabelListed, LabelClaimed, LabelMember, LabelProse, LabelMeta, LabelSecret, LabelPrivate, LabelAuto)
}
