package policytext

import (
	"cmp"
	_ "embed"
	"maps"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed meanings.txt
var meaningFile string

var meanings = sync.OnceValue(func() map[string]string { return maps.Collect(wordlist.Entries(meaningFile)) })

func meaning[T ~string](kind string, value T) string {
	return meanings()[strings.TrimSpace(kind+" "+string(value))]
}

func (e *explanation) tools(tools map[string]gate.ToolPolicy) {
	e.section("Tools")
	for _, name := range keysInOrder(tools) {
		tool := tools[name]
		e.say("%s %s.", name, meaning("effect", tool.Effect))
		e.arguments(&tool)
		e.result(&tool.Result)
	}
	e.say("A tool without an entry is drafted from its definition. With no definition, every argument is checked.")
}

func (e *explanation) arguments(tool *gate.ToolPolicy) {
	if len(tool.Destinations) > 0 {
		e.say("  Destinations: %s", joinAs(tool.Destinations, func(d gate.Destination) string {
			return withKind(argumentWords(d.Argument), d.Kind, d.Of)
		}))
	}
	if len(tool.Content) > 0 {
		e.say("  Content: %s", joinAs(tool.Content, argumentWords))
	}
	switch {
	case len(tool.Destinations)+len(tool.Content) > 0, tool.Effect == gate.EffectRead:
	case tool.Effect == "":
		e.say("  Every argument is checked.")
	default:
		e.say("  No argument is checked.")
	}
	if tool.RequireAuthorization {
		e.say("  Every call needs authorization.")
	}
}

func argumentWords(path string) string {
	if path == "*" {
		return "every argument"
	}
	return path
}

func withKind(words string, kind gate.Kind, of string) string {
	what := strings.TrimSpace(of + " " + string(kind))
	if what == "" {
		return words
	}
	return words + " (" + what + ")"
}

func (e *explanation) result(r *gate.ResultPolicy) {
	rest := "Its result"
	for _, f := range r.Fields {
		e.say("  In its result, %s: %s.", fieldWords(f), meaning("label", f.Label))
		rest = "The rest"
	}
	if r.Label != "" && r.Label != gate.LabelProse {
		e.say("  %s: %s.", rest, meaning("label", r.Label))
	}
}

func fieldWords(f gate.Field) string {
	words := cmp.Or(f.Path, "the value")
	if f.Keys {
		words = "the keys of " + words
	}
	conditions := make([]string, 0, len(f.When))
	for _, sibling := range keysInOrder(f.When) {
		conditions = append(conditions, sibling+" is "+strings.Join(f.When[sibling], " or "))
	}
	words = withKind(words, f.Kind, f.Of)
	if f.NamedBy != "" {
		words += ", named by " + f.NamedBy
	}
	if len(conditions) > 0 {
		words += " where " + strings.Join(conditions, " and ")
	}
	return words
}

func (e *explanation) vouching(c *gate.Config) {
	e.section("What vouches for a destination")
	e.say("The user's request, an approval, and the allow list.")
	vouches := func(label gate.Label) bool { return label == gate.LabelRecord || label == gate.LabelListed }
	for _, name := range keysInOrder(c.Tools) {
		result := c.Tools[name].Result
		for _, f := range result.Fields {
			if vouches(f.Label) {
				e.say("%s: %s", name, fieldWords(f))
			}
		}
		if vouches(result.Label) {
			e.say("%s: all of its result that has no other label", name)
		}
		if len(result.Confirms) > 0 {
			e.say("%s: a path in %s, once it has been read", name, strings.Join(result.Confirms, " or "))
		}
	}
	switch c.FetchLinks {
	case gate.LinksMembers:
		e.say("For a fetch only: a link in a colleague's text.")
	case gate.LinksAny:
		e.say("For a fetch only: a link in any text, an attacker's too.")
	default:
	}
	e.say("Nothing else does.")
}
