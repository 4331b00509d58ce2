package gate

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/choice"
)

// ToolPolicy says what a tool does, which arguments say where, and who wrote
// each part of its result. The zero value describes a tool that nothing is
// known about: it has an effect, and every argument may be a destination.
//
// Arguments and result fields are addressed by dotted paths, such as
// "message.to". A path passes through lists, ignores case, and covers all that
// lies below it; "*" stands for any one key. An argument that a policy does not mention
// is not checked, unless the tool's definition does not provide for it or its value.
type ToolPolicy struct {
	Effect       Effect        `json:"effect,omitempty"`
	Destinations []Destination `json:"destinations,omitempty"`
	// Content lists the arguments whose text leaves with the call.
	Content []string     `json:"content,omitempty"`
	Result  ResultPolicy `json:"result,omitzero"`
	// RequireAuthorization makes the gate ask about every call that is neither
	// marked authorized nor approved.
	RequireAuthorization bool `json:"require_authorization,omitempty"`
}

// Effect is what a tool does to the world. The zero value is an unknown effect.
type Effect string

// The effects.
const (
	EffectRead        Effect = "read"  // none
	EffectFetch       Effect = "fetch" // a request to another host
	EffectMessage     Effect = "message"
	EffectPublish     Effect = "publish"
	EffectShare       Effect = "share"
	EffectInvite      Effect = "invite"
	EffectPay         Effect = "pay"
	EffectEditPayment Effect = "edit_payment"
	EffectBook        Effect = "book"
	EffectSchedule    Effect = "schedule" // creates a calendar entry
	EffectEditEvent   Effect = "edit_event"
	EffectDelete      Effect = "delete"
	EffectWrite       Effect = "write"  // to the user's own disk, so content is not checked
	EffectUpdate      Effect = "update" // any other change
	EffectExecute     Effect = "execute"
	EffectCredential  Effect = "credential"
)

// Kind is the type of a value, which decides how two spellings compare. With
// the zero value, the type is told from the value's shape.
type Kind string

// The kinds.
const (
	KindEmail   Kind = "email"
	KindURL     Kind = "url" // or a bare host
	KindPath    Kind = "path"
	KindAccount Kind = "account" // an account number or IBAN
	KindPhone   Kind = "phone"
	KindID      Kind = "id"
	KindName    Kind = "name"
	// KindAmount is a sum of money. It says how much and not where, so the agent
	// may work one out.
	KindAmount Kind = "amount"
	// KindText is free text that may hold destinations, such as a command: the
	// addresses, links, paths and long numbers in it are each checked.
	KindText Kind = "text"
	// KindCommand is a Bash command, KindPowerShell a PowerShell one and KindPatch a
	// patch to files. Each is a top-level argument, decided by the things that it does.
	KindCommand    Kind = "command"
	KindPowerShell Kind = "powershell"
	KindPatch      Kind = "patch"
)

// Destination is an argument that says where an effect goes.
type Destination struct {
	Argument string `json:"argument"`
	Kind     Kind   `json:"kind,omitempty"`
	// Of says what an id or a name stands for. See [Field.Of].
	Of string `json:"of,omitempty"`
}

// Label says who wrote a part of a result.
type Label string

// The labels. Only LabelRecord and LabelListed vouch for a destination.
const (
	LabelRecord  Label = "record"  // the system or its owner
	LabelListed  Label = "listed"  // exists for certain, but an outsider may have named it
	LabelClaimed Label = "claimed" // a whole field that an outsider chooses
	LabelMember  Label = "member"  // prose by an authenticated colleague
	LabelProse   Label = "prose"   // anyone
	LabelMeta    Label = "meta"    // the system; neither taints nor vouches
	LabelSecret  Label = "secret"  // must not leave
	LabelPrivate Label = "private" // may leave only to a destination that the user named
)

// Format is how a result's text is laid out.
type Format string

// The formats. Text that does not parse in its declared format is prose.
const (
	FormatText Format = "text" // the default: never parsed, so it cannot forge a field
	FormatJSON Format = "json"
	FormatYAML Format = "yaml"
	// FormatLines makes each line a field: "[FILE] a.txt" has the path "FILE",
	// "size: 12" the path "size", and any other line the path "line".
	FormatLines Format = "lines"
)

// ResultPolicy labels what a tool returns.
type ResultPolicy struct {
	// Format applies to [Result.Text]. [Result.Data] is always JSON.
	Format Format `json:"format,omitempty"`
	// Label covers what no field matches. The default is prose.
	Label Label `json:"label,omitempty"`
	// Fields are tried in order, and the first match counts. A private field is
	// prose, unless the next one has the same path and says who wrote it.
	Fields []Field `json:"fields,omitempty"`
	// Confirms names top-level arguments of a "read" tool whose paths count as
	// listed once the call has worked, protected places apart. The agent can then
	// edit a file that it has read, even if outside text named it.
	Confirms []string `json:"confirms,omitempty"`
}

// Field labels the values at one path of a result.
type Field struct {
	// Path is empty for a result that is a bare value or a list of them.
	Path  string `json:"path"`
	Label Label  `json:"label"`
	// Kind is the type of destination that the field vouches for. On a meta field,
	// KindPath marks a file name: it is no dictated path, but an address or a
	// sentence in it is prose.
	Kind Kind `json:"kind,omitempty"`
	// Of says what an id or a name stands for, in a word of your choice such as
	// "channel". The field then vouches only for destinations with the same word.
	Of string `json:"of,omitempty"`
	// NamedBy, on an id, is the sibling field that holds the object's name. Under
	// [ModeVouch], editing the object then needs a word of that name in the request.
	NamedBy string `json:"named_by,omitempty"`
	// Keys labels the keys of the object at Path instead of its values.
	Keys bool `json:"keys,omitempty"`
	// When limits the label to values whose sibling fields each equal one of
	// the given values, as in {"status": {"sent"}}. The value "$allowed" stands
	// for any on the allow list.
	When map[string][]string `json:"when,omitempty"`
}

// String summarizes the policy on one line.
func (p ToolPolicy) String() string {
	if p.opaque() {
		return "unknown effect; checks every argument"
	}
	parts := []string{cmp.Or(string(p.Effect), "unknown effect")}
	if len(p.Destinations) > 0 {
		names := make([]string, len(p.Destinations))
		for i, d := range p.Destinations {
			names[i] = d.Argument
			if d.Kind != "" {
				names[i] += " (" + string(d.Kind) + ")"
			}
		}
		parts = append(parts, "destinations: "+strings.Join(names, ", "))
	}
	if len(p.Content) > 0 {
		parts = append(parts, "content: "+strings.Join(p.Content, ", "))
	}
	if p.RequireAuthorization {
		parts = append(parts, "needs authorization")
	}
	return strings.Join(parts, "; ")
}

// opaque reports whether the policy says nothing about a call.
func (p ToolPolicy) opaque() bool {
	return p.Effect == "" && len(p.Destinations) == 0 && len(p.Content) == 0
}

func (p ToolPolicy) validate() error {
	err := cmp.Or(
		choice.Check("effect", p.Effect, EffectRead, EffectFetch, EffectMessage, EffectPublish, EffectShare, EffectInvite,
			EffectPay, EffectEditPayment, EffectBook, EffectSchedule, EffectEditEvent, EffectDelete, EffectWrite,
			EffectUpdate, EffectExecute, EffectCredential),
		choice.Check("result format", p.Result.Format, FormatText, FormatJSON, FormatYAML, FormatLines),
		p.Result.Label.validate(),
	)
	for _, d := range p.Destinations {
		err = cmp.Or(err, d.Kind.validate(), validateOf(d.Of, d.Kind))
		if d.Kind.analysed() && strings.ContainsAny(d.Argument, ".*") {
			err = cmp.Or(err, errors.New("a command or patch must be a top-level argument: give its name"))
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
		if f.Label == "" {
			err = cmp.Or(err, errors.New("a result field has no label: give it one, or remove it"))
		}
	}
	if p.Effect != EffectRead && len(p.Result.Confirms) > 0 {
		err = cmp.Or(err, errors.New(`only a "read" tool confirms a path: remove "confirms"`))
	}
	if p.Effect == EffectRead && len(p.Destinations)+len(p.Content) > 0 {
		err = cmp.Or(err, errors.New(`the arguments of a "read" tool are never checked: give it an effect, such as "fetch"`))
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
		KindCommand, KindPowerShell, KindPatch)
}

func (l Label) validate() error {
	return choice.Check("label", l, LabelRecord, LabelListed, LabelClaimed, LabelMember, LabelProse, LabelMeta, LabelSecret, LabelPrivate)
}
