package policytext

import (
	"bytes"
	_ "embed"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/report"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
	"github.com/vouchgate/vouchgate/policy"
)

//go:embed draft.tmpl
var draftTemplate string

// draft is a policy file in the making.
type draft struct {
	Profile  string
	Profiled int // tools left to the profile
	Entries  []*draftEntry
	// Starred holds the names that get no entry: as keys they would be patterns, and
	// one tool's draft would then stand for other tools.
	Starred []string
}

type draftEntry struct {
	gate.ToolPolicy
	Key  string
	Tool gate.Tool
}

// Draft returns a commented policy for the tools that a profile, which may be "", does
// not cover, and a line that sums it up.
func Draft(tools []gate.Tool, profile string) (text, summary string, err error) {
	d, err := newDraft(tools, profile)
	if err != nil {
		return "", "", err
	}
	var file bytes.Buffer
	if err := report.Write(&file, draftTemplate, d, template.FuncMap{"yaml": YAMLText, "shorten": printable.Shorten}); err != nil {
		return "", "", err
	}
	if _, err := policy.Parse("the draft", file.Bytes()); err != nil {
		return "", "", fmt.Errorf("%w; draft fewer tools, or leave that one out", err)
	}
	return file.String(), d.summary(), nil
}

func newDraft(tools []gate.Tool, profile string) (*draft, error) {
	var reviewed policy.Policy
	if profile != "" {
		if err := reviewed.UseProfiles(profile); err != nil {
			return nil, fmt.Errorf("--profile: %w", err)
		}
	}
	d := &draft{Profile: profile}
	seen := map[string]gate.ToolPolicy{}
	for _, tool := range tools {
		entry := &draftEntry{ToolPolicy: gate.Draft(tool), Key: tool.Name, Tool: tool}
		if tool.Server != "" {
			entry.Key = tool.Server + "/" + tool.Name
		}
		earlier, repeated := seen[entry.Key]
		seen[entry.Key] = entry.ToolPolicy
		switch _, profiled := reviewed.Gate.Tools[tool.Name]; {
		case repeated && !reflect.DeepEqual(earlier, entry.ToolPolicy):
			return nil, fmt.Errorf("two different tools are named %.200q: draft them apart, and key each by server/name", entry.Key)
		case repeated:
		case profiled:
			d.Profiled++
		case strings.Contains(entry.Key, "*"):
			d.Starred = append(d.Starred, entry.Key)
		default:
			d.Entries = append(d.Entries, entry)
		}
	}
	return d, nil
}

func (d *draft) summary() string {
	marked := 0
	for _, entry := range d.Entries {
		marked += min(len(entry.Doubts()), 1)
	}
	summary := fmt.Sprintf("drafted %s, %d marked REVIEW", printable.Count(len(d.Entries), "tool"), marked)
	if len(d.Starred) > 0 {
		summary += fmt.Sprintf("; left out %d with * in the name", len(d.Starred))
	}
	if d.Profile != "" {
		summary += fmt.Sprintf("; profile %s covers %d more (--profile none drafts all)", d.Profile, d.Profiled)
	}
	return summary
}

// Doubts lists what the draft could not infer.
func (e *draftEntry) Doubts() []string {
	var doubts []string
	if e.Effect == "" {
		doubts = append(doubts, `the effect is unknown: add one. If it changes nothing, write "effect: read" and "stakes: none", and keep only the result.`)
	}
	if e.Addressed() && len(e.Destinations)+len(e.Content) > 0 && !slices.ContainsFunc(e.Destinations, saysWhere) {
		doubts = append(doubts, "no argument seems to say where this goes. If one does, list it with the role party.")
	}
	for _, d := range e.Destinations {
		switch {
		case d.Argument == "*" && e.Effect != "":
			doubts = append(doubts, "the schema does not name all arguments, so their roles are told at each call. List those that matter.")
		case d.Role == gate.RoleParty && d.Kind == "":
			doubts = append(doubts, "the kind of "+YAMLText(d.Argument)+" is unknown, so each value's shape decides. Add one, such as email or name.")
		}
	}
	if len(e.Result.Fields) > 0 {
		doubts = append(doubts, "the result is taken for a list of file names. If it holds other text, remove the labels.")
	}
	if strings.Contains(e.Tool.Name, "/") {
		doubts = append(doubts, "this name reads as server/name, so the entry may also apply to another server's tool.")
	}
	return doubts
}

// Addressed reports whether the tool's effect always goes to someone or somewhere.
func (e *draftEntry) Addressed() bool { return slices.Contains(addressedEffects, e.Effect) }

func saysWhere(d gate.Destination) bool {
	return d.Role == gate.RoleParty || d.Role == gate.RoleObject || d.Role == gate.RoleAuto
}

// Unchecked lists the top-level arguments that the policy does not mention.
func (e *draftEntry) Unchecked() []string {
	mentioned := map[string]bool{}
	paths := slices.Clone(e.Content)
	for _, d := range e.Destinations {
		paths = append(paths, d.Argument)
	}
	for _, path := range paths {
		first, _, _ := strings.Cut(path, ".")
		mentioned[first], mentioned[path] = true, true
	}
	schema, _ := tree.JSON(e.Tool.InputSchema) // one that does not parse is drafted as "*"
	properties := schema.Child("properties")
	if properties == nil || mentioned["*"] {
		return nil
	}
	var names []string
	for _, property := range properties.Children {
		if !mentioned[property.Key] {
			names = append(names, property.Key)
		}
	}
	return names
}

var (
	yamlPlain   = wordlist.Pattern(`^[A-Za-z_][\w./-]*$`)
	yamlKeyword = wordlist.Pattern(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

// YAMLText writes a scalar on one line. YAML knows all of Go's escapes.
func YAMLText(s string) string {
	if yamlPlain().MatchString(s) && !yamlKeyword().MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}
