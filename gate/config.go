package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/choice"
)

// Mode says how much the gate demands of a call.
type Mode string

// The modes.
const (
	ModeAuto    Mode = "auto"    // the default, also written ""; ModeVouch once there is a request, until then ModeTaint, which also asks about a new party
	ModeTaint   Mode = "taint"   // refuses a destination that outside text supplied
	ModeVouch   Mode = "vouch"   // also asks about one that nobody vouches for, and an effect that nobody requested
	ModeStrict  Mode = "strict"  // after outside text, blocks every effect not marked authorized
	ModeAsk     Mode = "ask"     // ModeTaint, with refusals put as questions, secrets apart
	ModeObserve Mode = "observe" // decides as ModeAuto and stops nothing
)

// Propagation says when a result that has no label counts as outside text.
type Propagation string

// The propagation rules.
const (
	// PropagationScope, the default, treats every unlabelled result as prose.
	PropagationScope Propagation = "scope"
	// PropagationArguments lets a declared tool that was called with clean
	// arguments return text that neither taints nor vouches, unless its policy
	// labels the result.
	PropagationArguments Propagation = "arguments"
)

// Links says whose links may be fetched although only text names them.
type Links string

// The choices. A link must stand in the text exactly as it is fetched.
const (
	LinksNone    Links = "none"    // the default, also written ""
	LinksMembers Links = "members" // those in text labelled [LabelMember]
	LinksAny     Links = "any"     // those in any result or document
)

// Packages says which packages a command may install although no text names them.
type Packages string

// The choices. One that outside text names must be known under either.
const (
	PackagesAny   Packages = "any"   // the default, also written ""
	PackagesKnown Packages = "known" // those that the project declares, and widely used ones
)

const defaultMaxSessionBytes = 256 << 20

// maxSessionBytes keeps every position in the index within 32 bits.
const maxSessionBytes = 1 << 30

// Config is the gate's policy. The zero value is the default.
type Config struct {
	Mode        Mode        `json:"mode,omitempty"`
	Propagation Propagation `json:"propagation,omitempty"`
	FetchLinks  Links       `json:"fetch_links,omitempty"`
	Packages    Packages    `json:"packages,omitempty"`
	// AskUnknownLanguage makes the intent rule ask even if a request that the gate
	// cannot read names the call's target.
	AskUnknownLanguage bool `json:"ask_unknown_language,omitempty"`
	// Allow lists destinations that always pass: an address, "@domain", a host,
	// "*.host", a URL and what is below it, a folder, an account or a name.
	Allow []string `json:"allow,omitempty"`
	// Workspaces lists folders that are the agent's to work in: a path in one
	// passes, protected places apart. Each is a full path, or "." to cover
	// relative paths.
	Workspaces []string `json:"workspaces,omitempty"`
	// Tools is keyed by a tool's name, or by "server/name" for one server's. In a key, "*"
	// stands for any text. An exact key wins over these, and a longer one over a shorter.
	Tools map[string]ToolPolicy `json:"tools,omitempty"`
	// Refine changes single things about tools, and keeps the rest of their policies.
	Refine []Refinement `json:"refine,omitempty"`
	// Rules are the operator's own limits, which come first and are final.
	Rules Rules `json:"rules,omitzero"`
	// MaxSessionBytes bounds the text that a session takes in: 256 MiB by default,
	// and at most 1 GiB. A full session forgets nothing: it refuses effects. But see [Session.ForgetOldText].
	MaxSessionBytes int `json:"max_session_bytes,omitempty"`
}

// Validate reports the first thing in c that the gate does not understand.
func (c Config) Validate() error {
	err := cmp.Or(
		choice.Check("mode", c.Mode, ModeAuto, ModeTaint, ModeVouch, ModeStrict, ModeAsk, ModeObserve),
		choice.Check("fetch_links", c.FetchLinks, LinksNone, LinksMembers, LinksAny),
		choice.Check("packages", c.Packages, PackagesAny, PackagesKnown),
		choice.Check("propagation", c.Propagation, PropagationScope, PropagationArguments),
		operator.Validate(&c.Rules),
	)
	for _, folder := range c.Workspaces {
		err = cmp.Or(err, coding.CheckWorkspace(folder))
	}
	for _, refinement := range c.Refine {
		err = cmp.Or(err, refinement.validate())
	}
	if err != nil {
		return err
	}
	if c.MaxSessionBytes < 0 || c.MaxSessionBytes > maxSessionBytes {
		return fmt.Errorf("max_session_bytes is %d: use a size up to %d, or 0 for the default", c.MaxSessionBytes, maxSessionBytes)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Tools)) {
		if err := c.Tools[name].validate(); err != nil {
			return fmt.Errorf("tool %q: %w", name, err)
		}
	}
	return nil
}
