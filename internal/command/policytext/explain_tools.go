package policytext

import (
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/gate"
)

var effectWords = map[gate.Effect]string{
	"":                     "has an unknown effect",
	gate.EffectRead:        "only reads, so its arguments are not checked",
	gate.EffectFetch:       "makes a request to another host",
	gate.EffectMessage:     "sends a message",
	gate.EffectPublish:     "publishes",
	gate.EffectShare:       "gives access",
	gate.EffectInvite:      "invites someone",
	gate.EffectPay:         "pays",
	gate.EffectEditPayment: "changes a payment",
	gate.EffectBook:        "books",
	gate.EffectSchedule:    "creates a calendar entry",
	gate.EffectEditEvent:   "changes a calendar entry",
	gate.EffectDelete:      "deletes",
	gate.EffectWrite:       "writes to the user's own disk",
	gate.EffectUpdate:      "changes something",
	gate.EffectExecute:     "runs code",
	gate.EffectCredential:  "changes a credential",
}

var labelWords = map[gate.Label]string{
	gate.LabelRecord:  "a record, which vouches",
	gate.LabelListed:  "listed, which vouches although an outsider may have named it",
	gate.LabelClaimed: "claimed by an outsider",
	gate.LabelMember:  "a colleague's text",
	gate.LabelProse:   "untrusted text",
	gate.LabelMeta:    "the system's, which neither taints nor vouches",
	gate.LabelSecret:  "secret, and must not leave",
	gate.LabelPrivate: "private, and leaves only where the user said",
}

func (e *explanation) tools(tools map[string]gate.ToolPolicy) {
	e.section("Tools")
	for _, name := range keysInOrder(tools) {
		tool := tools[name]
		e.say("%s %s.", name, effectWords[tool.Effect])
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
		e.say("  In its result, %s: %s.", fieldWords(f), labelWords[f.Label])
		rest = "The rest"
	}
	if r.Label != "" && r.Label != gate.LabelProse {
		e.say("  %s: %s.", rest, labelWords[r.Label])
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
