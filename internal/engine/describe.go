package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// These keep a question short enough to be read. It says what it leaves out.
const (
	maxShownItems = 6   // of each list
	maxShownName  = 64  // bytes
	maxShownValue = 400 // bytes
)

var originWords = map[decision.Origin]string{
	decision.OriginUser:    "named or approved by you",
	decision.OriginAllowed: "on the allow list",
	decision.OriginRecord:  "in a record",
	decision.OriginListed:  "in a listing",
	decision.OriginClaimed: "claimed by an outsider",
	decision.OriginMember:  "in a colleague's text",
	decision.OriginProse:   "in untrusted text",
	decision.OriginUnseen:  "in nothing that the agent read",
}

// Describe gives a person the evidence on a call that was stopped, and the narrowest ways to lift that.
// Secrets are masked in it already.
func Describe(d decision.Decision) string {
	headline := "Vouchgate: allow this call to " + printable.Quoted(d.ToolName, maxShownName) + "?"
	title, ending := "To not be asked again, run in a terminal", " A yes also trusts these destinations for the rest of the session."
	if d.Action != decision.Ask {
		headline = "Vouchgate blocked a call to " + printable.Quoted(d.ToolName, maxShownName) + "."
		title, ending = "If you want this call, run one of these in a terminal", ""
	}
	return headline + evidenceOf(&d) + "\n\nText in backticks is the agent's or a server's, not Vouchgate's." + ending + listOf(title, commandsOf(&d))
}

func evidenceOf(d *decision.Decision) string {
	return listOf("Why", reasonsOf(d)) + listOf("Where its values came from", originsOf(d)) + listOf("Arguments", argumentsOf(d))
}

// commandsOf gives one for each scope. A question needs none to be answered once.
func commandsOf(d *decision.Decision) (commands []string) {
	shown := map[decision.Scope]bool{decision.ScopeOnce: d.Action == decision.Ask}
	for _, r := range d.Remedies {
		if !shown[r.Scope] && len(r.Command) <= maxShownValue {
			commands = append(commands, string(r.Scope)+": "+printable.Quoted(r.Command, maxShownValue))
		}
		shown[r.Scope] = true
	}
	return commands
}

func listOf(title string, items []string) string { return printable.List(title, items, maxShownItems) }

func reasonsOf(d *decision.Decision) (reasons []string) {
	plain := func(text string) string {
		return strings.ReplaceAll(printable.Line(printable.Shorten(text, maxShownValue)), "`", "'")
	}
	for _, f := range d.Detections {
		if f.Score > 0 {
			reasons = append(reasons, fmt.Sprintf("%s (rule %s)", plain(f.Reason), plain(f.Rule)))
		}
	}
	if d.Action != decision.Ask && len(reasons) > 0 && d.Detections[0].Advice != "" {
		reasons[0] += ". " + printable.Quoted(d.Detections[0].Advice, maxShownValue)
	}
	return reasons
}

// originsOf puts the values in question first, so that harmless ones cannot crowd them out.
func originsOf(d *decision.Decision) []string {
	var refused, others []string
	for _, p := range d.Provenance {
		origin := fmt.Sprintf("%s = %s: %s", printable.Quoted(p.Argument, maxShownName), printable.Quoted(p.Value, maxShownValue), originWords[p.Origin])
		if p.Source != "" && p.Origin != decision.OriginUnseen {
			origin += ", from " + printable.Quoted(p.Source, maxShownName)
		}
		if slices.ContainsFunc(d.Detections, func(f decision.Detection) bool { return f.Evidence.Excerpt == p.Value }) {
			refused = append(refused, origin)
		} else {
			others = append(others, origin)
		}
	}
	return append(refused, others...)
}

func argumentsOf(d *decision.Decision) (arguments []string) {
	if d.Arguments == nil {
		return []string{"too long, NOT SHOWN here"}
	}
	for name, value := range jsonx.ParseShallow(d.Arguments).All() {
		text := jsonx.Unquote(value)
		argument := printable.Quoted(name, maxShownName) + " = " + printable.Quoted(text, maxShownValue)
		if len(text) > maxShownValue {
			argument += " (NOT SHOWN in full)"
		}
		arguments = append(arguments, argument)
	}
	return arguments
}
