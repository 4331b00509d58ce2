package remedy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

const maxShown = 400 // bytes of one text

var (
	stageWords = map[decision.Stage]string{
		decision.StageInput: "a prompt", decision.StageContext: "a text on its way to the model",
		decision.StageOutput: "the model's answer", decision.StagePolicy: "a prompt", decision.StageTool: "a call that could not be read",
	}
	actionWords = map[decision.Action]string{
		decision.Allow: "allowed", decision.Flag: "flagged, but passed on,", decision.Ask: "asked about", decision.Block: "blocked",
	}
	answerWords = map[decision.Answer]string{
		decision.AnswerApproved: "A person has approved it since.", decision.AnswerDeclined: "A person declined it.",
		decision.AnswerCancelled: "The question was dismissed.", decision.AnswerUnanswered: "Nobody answered, so it did not run.",
	}
	scopeWords = map[decision.Scope]string{decision.ScopeOnce: "Once", decision.ScopeProject: "For this project", decision.ScopeAlways: "Always"}
)

// Text tells a person, in lines that are safe to print.
func (x *Explanation) Text(zone *time.Location) string {
	lines := slices.Concat(x.what(zone), x.reasons(), x.sources(), x.ways())
	for i, line := range lines {
		lines[i] = printable.Line(line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func shown(text string) string { return printable.Shorten(text, maxShown) }

func (x *Explanation) what(zone *time.Location) []string {
	d := &x.Decision
	subject, place := cmp.Or(stageWords[d.Stage], "something"), fmt.Sprintf("Record %d, %s", x.Seq, d.Timestamp.In(zone).Format("2 January 2006 at 15:04:05 MST"))
	if d.Stage == decision.StageTool && d.ToolName != "" {
		subject = "a call to " + printable.Quoted(d.ToolName, maxShown)
	}
	if d.SessionID != "" {
		place += ", session " + shown(d.SessionID)
	}
	headline := fmt.Sprintf("Vouchgate %s %s.", cmp.Or(actionWords[d.Action], "refused"), subject)
	if d.Observed && isRefusal(d) {
		headline = fmt.Sprintf("Vouchgate would have %s %s. In observe mode, it stopped nothing.", actionWords[d.Action], subject)
	}
	lines := []string{strings.TrimSpace(headline + " " + answerWords[x.Answer]), place}
	if len(d.Arguments) > 0 {
		lines = append(lines, "Arguments: "+shown(string(jsonx.Canonical(d.Arguments))))
	}
	return lines
}

func (x *Explanation) reasons() (lines []string) {
	for _, f := range x.Decision.Detections {
		reason, _, _ := strings.Cut(f.Reason, " (origin ") // the next line says that in full
		lines = append(lines, "  "+strings.TrimSpace(shown(reason)+" (rule "+shown(f.Rule)+")"))
		if text := cmp.Or(f.Evidence.Revealed, f.Evidence.Excerpt); text != "" && x.Decision.Stage != decision.StageTool {
			lines = append(lines, "    "+strings.TrimSpace(shown(f.Evidence.Source)+" says "+printable.Quoted(text, maxShown)))
		}
		if f.Advice != "" {
			lines = append(lines, "    "+printable.Shorten(f.Advice, 2*maxShown))
		}
	}
	return section("Why:", lines)
}

func (x *Explanation) sources() (lines []string) {
	title, ids := "The text that supplied it:", map[string]bool{}
	for _, s := range x.Sources {
		line := fmt.Sprintf("  the result of %s %s (call %s, record %d)", shown(s.ToolName), shown(string(jsonx.Canonical(s.Arguments))), shown(s.CallID), s.Seq)
		if x.Verified && !s.Verified {
			line += `, but that record is NOT AS IT WAS WRITTEN: run "vouchgate audit verify"`
		}
		if ids[s.CallID] {
			title = "The text that supplied it is one of these, which share an id:"
		}
		lines, ids[s.CallID] = append(lines, line), true
	}
	return section(title, lines)
}

func (x *Explanation) isDictated() bool {
	return slices.ContainsFunc(x.valuesInQuestion(), func(p decision.Provenance) bool { return p.Origin == decision.OriginProse })
}

func (x *Explanation) ways() (lines []string) {
	d := &x.Decision
	for _, r := range x.Remedies {
		lines = append(lines, "", "  "+cmp.Or(scopeWords[r.Scope], string(r.Scope))+". "+r.Effect, "    "+r.Command)
	}
	switch {
	case !isRefusal(d):
		return nil
	case !x.Verified:
		return []string{"", `No command is offered, because this machine's key did not write the record. Run "vouchgate audit verify".`}
	case len(lines) > 0 && d.Action == decision.Block && x.isDictated():
		return section("This is how an attack looks. If you did want the call, run one of these, narrowest first:", lines)
	case len(lines) > 0:
		return section("To allow it, run one of these, narrowest first:", lines)
	case x.Answer == decision.AnswerApproved:
		return nil
	case len(d.Remedies) > 0:
		return []string{"", "Its question is closed, and no allowance covers such a call. Let the agent try again, and approve that."}
	case d.Stage != decision.StageTool && d.Evaluated:
		return []string{"", "No command lifts a scan's verdict. A policy can turn a rule off, under scan.silence."}
	}
	return []string{"", "The record has no command that would lift this."}
}

func section(title string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return append([]string{"", title}, lines...)
}
