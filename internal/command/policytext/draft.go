package policytext

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
)

const maxCommentBytes = 160

const draftHeader = `# Drafted from the names, schemas and annotations of tools. Read it before you rely on it,
# starting with the lines marked REVIEW. An argument that an entry does not mention is not checked.
#
# No result vouches for a destination until you label it. For a field that no outsider can write:
#   result: {format: json, fields: [{path: contacts.email, label: record, kind: email}]}
#
# "vouchgate policy explain FILE" says what this file does.
version: 1
`

// draft is a policy file in the making.
type draft struct {
	profile  string
	profiled int // tools left to the profile
	entries  []draftEntry
}

type draftEntry struct {
	key    string
	tool   gate.Tool
	policy gate.ToolPolicy
}

// Draft returns a commented policy for the tools that a profile, which may be "", does
// not cover, and a line that sums it up.
func Draft(tools []gate.Tool, profile string) (text, summary string, err error) {
	d, err := newDraft(tools, profile)
	if err != nil {
		return "", "", err
	}
	text = d.yaml()
	if _, err := policy.Parse("the draft", []byte(text)); err != nil {
		return "", "", fmt.Errorf("%w; draft fewer tools, or leave that one out", err)
	}
	return text, d.summary(), nil
}

func newDraft(tools []gate.Tool, profile string) (*draft, error) {
	var reviewed policy.Policy
	if profile != "" {
		if err := reviewed.UseProfiles(profile); err != nil {
			return nil, fmt.Errorf("--profile: %w", err)
		}
	}
	d := &draft{profile: profile}
	seen := map[string]gate.ToolPolicy{}
	for _, tool := range tools {
		entry := draftEntry{key: tool.Name, tool: tool, policy: policy.Draft(tool)}
		if tool.Server != "" {
			entry.key = tool.Server + "/" + tool.Name
		}
		earlier, repeated := seen[entry.key]
		seen[entry.key] = entry.policy
		switch _, profiled := reviewed.Gate.Tools[tool.Name]; {
		case repeated && !reflect.DeepEqual(earlier, entry.policy):
			return nil, fmt.Errorf("two different tools are named %.200q: draft them apart, and key each by server/name", entry.key)
		case repeated:
		case profiled:
			d.profiled++
		default:
			d.entries = append(d.entries, entry)
		}
	}
	return d, nil
}

func (d *draft) summary() string {
	marked := 0
	for _, entry := range d.entries {
		marked += min(len(entry.doubts()), 1)
	}
	summary := fmt.Sprintf("drafted %s, %d marked REVIEW", printable.Count(len(d.entries), "tool"), marked)
	if d.profile != "" {
		summary += fmt.Sprintf("; profile %s covers %d more (--profile none drafts all)", d.profile, d.profiled)
	}
	return summary
}

func (d *draft) yaml() string {
	var b strings.Builder
	b.WriteString(draftHeader)
	if d.profile != "" {
		fmt.Fprintf(&b, "# A reviewed profile covers %s. An entry under tools replaces the profile's.\nprofiles: [%s]\n",
			printable.Count(d.profiled, "tool"), yamlText(d.profile))
	}
	b.WriteString("gate:\n  mode: auto\n  # Destinations that always pass, such as \"@example.com\".\n  allow: []\n")
	if len(d.entries) > 0 {
		b.WriteString("  tools:")
	}
	for _, entry := range d.entries {
		b.WriteByte('\n')
		for _, line := range entry.lines() {
			b.WriteString("    " + line + "\n")
		}
	}
	return b.String()
}

func (e *draftEntry) lines() []string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if description := strings.Join(strings.Fields(e.tool.Description), " "); description != "" {
		// The prefix keeps a description from passing for advice, or for an editor's directive.
		add("# It says of itself: %s", strconv.Quote(printable.Shorten(description, maxCommentBytes)))
	}
	for _, doubt := range e.doubts() {
		add("# REVIEW: %s", doubt)
	}
	p := e.policy
	if p.Effect == "" {
		add("%s: {}", yamlText(e.key))
		return lines
	}
	add("%s:", yamlText(e.key))
	add("  effect: %s", p.Effect)
	if len(p.Destinations) > 0 {
		add("  destinations:")
	}
	for _, d := range p.Destinations {
		add("    - {argument: %s%s}", yamlText(d.Argument), yamlKind(d.Kind))
	}
	if len(p.Content) > 0 {
		add("  content: [%s]", joinAs(p.Content, yamlText))
	}
	if unchecked := e.unchecked(); len(unchecked) > 0 && p.Effect != gate.EffectRead {
		add("  # Not checked: %s", joinAs(unchecked, yamlText))
	}
	if len(p.Result.Fields) > 0 {
		add("  result:")
		add("    format: %s", p.Result.Format)
		add("    fields:")
	}
	for _, f := range p.Result.Fields {
		add("      - {path: %s, label: %s%s}", yamlText(f.Path), f.Label, yamlKind(f.Kind))
	}
	return lines
}

// doubts lists what the draft could not infer.
func (e *draftEntry) doubts() []string {
	var doubts []string
	p := e.policy
	switch {
	case p.Effect == "":
		doubts = append(doubts, `the effect is unknown, so every argument is checked. If it changes nothing, write "effect: read".`)
	case p.Effect != gate.EffectRead && len(p.Destinations) == 0 && len(p.Content)+len(e.unchecked()) > 0:
		doubts = append(doubts, "no argument looks like a destination. If one says where the effect goes, list it.")
	}
	for _, d := range p.Destinations {
		if d.Argument == "*" {
			doubts = append(doubts, "the schema does not name all arguments, so every one is checked. List those that matter.")
		} else if d.Kind == "" {
			doubts = append(doubts, "the kind of "+yamlText(d.Argument)+" is unknown, so each value's shape decides. Add a kind.")
		}
	}
	if (p.Effect == gate.EffectPay || p.Effect == gate.EffectEditPayment) && slices.Contains(e.unchecked(), "amount") {
		doubts = append(doubts, "untrusted text can choose the amount. Add {argument: amount, kind: amount} to the destinations, or set bounds.")
	}
	if len(p.Result.Fields) > 0 {
		doubts = append(doubts, "the result is taken for a list of file names. If it holds other text, remove the labels.")
	}
	if strings.Contains(e.tool.Name, "/") {
		doubts = append(doubts, "this name reads as server/name, so the entry may also apply to another server's tool.")
	}
	return doubts
}

// unchecked lists the top-level arguments that the policy does not mention.
func (e *draftEntry) unchecked() []string {
	mentioned := map[string]bool{}
	paths := slices.Clone(e.policy.Content)
	for _, d := range e.policy.Destinations {
		paths = append(paths, d.Argument)
	}
	for _, path := range paths {
		first, _, _ := strings.Cut(path, ".")
		mentioned[first], mentioned[path] = true, true
	}
	schema, _ := tree.JSON(e.tool.InputSchema) // one that does not parse is drafted as "*"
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
	yamlPlain   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][\w./-]*$`) })
	yamlKeyword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`) })
)

// yamlText writes a scalar on one line. YAML knows all of Go's escapes.
func yamlText(s string) string {
	if yamlPlain().MatchString(s) && !yamlKeyword().MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}

func yamlKind(kind gate.Kind) string {
	if kind == "" {
		return ""
	}
	return ", kind: " + string(kind)
}

func joinAs[T any](items []T, write func(T) string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = write(item)
	}
	return strings.Join(written, ", ")
}
