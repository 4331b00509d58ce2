package gate

import (
	"cmp"
	"strings"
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
	Effect Effect `json:"effect,omitempty"`
	// Stakes, if they are set, make the gate match the request with this very tool.
	// Otherwise it is enough that the request calls for the kind of effect.
	Stakes Stakes `json:"stakes,omitempty"`
	// Purpose holds English orders that ask for the tool, each starting with its verb,
	// as "cancel order" does. The default is the tool's name.
	Purpose      []string      `json:"purpose,omitempty"`
	Destinations []Destination `json:"destinations,omitempty"`
	// Content lists the arguments whose text leaves with the call.
	Content []string     `json:"content,omitempty"`
	Result  ResultPolicy `json:"result,omitzero"`
	// RequireAuthorization makes the gate ask about every call that is neither
	// marked authorized nor approved.
	RequireAuthorization bool `json:"require_authorization,omitempty"`
	// KeepDraft makes this a correction: each field that is not set here is the draft's.
	KeepDraft bool `json:"keep_draft,omitempty"`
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

// Stakes say how much a call needs besides values that are vouched for.
type Stakes string

// The stakes.
const (
	StakesNone   Stakes = "none"   // a tool that reads; only a link among its arguments is checked
	StakesLow    Stakes = "low"    // easily undone, and inside the user's own system: nothing more
	StakesMedium Stakes = "medium" // an adjustment: a grant, unless it is a step towards what the user asked for
	StakesHigh   Stakes = "high"   // a grant
)

// Role is what an argument is for. With the zero value, only the user, the allow list and
// a record vouch for it, whatever the request calls for.
type Role string

// The roles.
const (
	RoleParty   Role = "party"   // who gets something: a recipient, a link, an account
	RoleObject  Role = "object"  // what is acted on: an id, a path, a channel
	RoleSetting Role = "setting" // how: an amount, a choice, a flag
	RoleCode    Role = "code"    // what is run
	RoleActor   Role = "actor"   // who acts; not checked
	RoleAuto    Role = "auto"    // told from each member's name, at the call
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
	// KindSQL is decided by what its statements do, and KindAction is a verb or an HTTP
	// method that says what the call does. Each counts in a top-level argument.
	KindSQL    Kind = "sql"
	KindAction Kind = "action"
	// KindOneTimeCode may go back to the server whose effect has just gone ahead.
	KindOneTimeCode Kind = "one_time_code"
)

// Destination is an argument that says where an effect goes, or how.
type Destination struct {
	Argument string `json:"argument"`
	Role     Role   `json:"role,omitempty"`
	Kind     Kind   `json:"kind,omitempty"`
	// Of says what an id or a name stands for. See [Field.Of].
	Of string `json:"of,omitempty"`
}

// Label says who wrote a part of a result.
type Label string

// The labels. Only LabelRecord, LabelListed and LabelAuto vouch for a destination.
const (
	LabelRecord  Label = "record"  // the system or its owner
	LabelListed  Label = "listed"  // exists for certain, but an outsider may have named it
	LabelClaimed Label = "claimed" // a whole field that an outsider chooses
	LabelMember  Label = "member"  // prose by an authenticated colleague
	LabelProse   Label = "prose"   // anyone
	LabelMeta    Label = "meta"    // the system; neither taints nor vouches
	LabelSecret  Label = "secret"  // must not leave
	LabelPrivate Label = "private" // may leave only to a destination that the user named
	// LabelAuto, for a whole result, tells ids, contacts and prose apart by their keys. They
	// vouch only as far as the call's own arguments were vouched for.
	LabelAuto Label = "auto"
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
	if p.opaque() && !p.KeepDraft {
		return "unknown effect; checks every argument"
	}
	parts := []string{cmp.Or(string(p.Effect), "unknown effect")}
	if p.KeepDraft {
		parts[0] = cmp.Or(string(p.Effect), "drafted effect")
	}
	if p.Stakes != "" && p.Stakes != StakesNone {
		parts[0] += ", " + string(p.Stakes) + " stakes"
	}
	for _, role := range []Role{"", RoleParty, RoleObject, RoleSetting, RoleCode, RoleActor, RoleAuto} {
		if names := p.argumentsWith(role); len(names) > 0 {
			parts = append(parts, cmp.Or(string(role), "destinations")+": "+strings.Join(names, ", "))
		}
	}
	if len(p.Content) > 0 {
		parts = append(parts, "content: "+strings.Join(p.Content, ", "))
	}
	if p.RequireAuthorization {
		parts = append(parts, "needs authorization")
	}
	if p.KeepDraft {
		parts = append(parts, "the rest as drafted")
	}
	return strings.Join(parts, "; ")
}

func (p ToolPolicy) argumentsWith(role Role) (names []string) {
	for _, d := range p.Destinations {
		if d.Role == role && d.Kind == "" {
			names = append(names, d.Argument)
		} else if d.Role == role {
			names = append(names, d.Argument+" ("+string(d.Kind)+")")
		}
	}
	return names
}

// opaque reports whether the policy says nothing about a call.
func (p ToolPolicy) opaque() bool {
	return p.Effect == "" && len(p.Destinations) == 0 && len(p.Content) == 0
}
