package shell

import (
	"slices"
	"strings"
)

// Argument is a string, number or flag in a tool's call, under its own key.
type Argument struct {
	Key, Text          string
	IsNumber, IsNested bool
}

// AnalyzeTool returns what a call to a server's tool destroys, going by the words of its name
// and by the SQL, commands and paths in its arguments. It returns [Destroy] actions only.
func (h *History) AnalyzeTool(tool string, words []string, arguments []Argument, dir string) Report {
	report := h.follow(dir, func(a *analysis) {
		a.onlyLosses(anyHarm, func() { a.toolLosses(tool, words, arguments) })
	})
	for i := range report.Actions {
		if action := &report.Actions[i]; action.Op != Destroy {
			*action = Action{Op: Destroy, Target: "*", Loss: &Loss{Harm: TooMuch}}
		}
	}
	return report
}

func (a *analysis) toolLosses(tool string, words []string, arguments []Argument) {
	w := lossWords()
	var m marks
	var names []string
	picksRows := false
	byUse := map[string][]string{}
	for _, argument := range arguments {
		a.spend(stepCost + parsingCost*len(argument.Key) + len(argument.Text))
		key := strings.Join(NameParts(argument.Key), "")
		use := useOfArgument(key)
		switch {
		case key == "dryrun" && argument.Text == "true":
			return
		case argument.IsNumber:
		case use == "action":
			words = slices.Concat(words[:min(len(words), 32)], NameParts(argument.Text[:min(len(argument.Text), 64)]))
		case argument.Text == "true":
			m = m.with(key)
		case len(argument.Text) <= maxLossBytes && !strings.ContainsAny(argument.Text, " \n") && argument.Text != "false":
			m, names = m.with(argument.Text), append(names, strings.ToLower(argument.Text))
		}
		picksRows = picksRows || argument.IsNested || use != "table" && use != "database" && strings.Trim(argument.Text, "{} ") != ""
		byUse[use] = append(byUse[use], argument.Text)
	}
	if len(words) == 0 || w.ToolReads.Has(words[0]) {
		return
	}
	m = m.with(tool)
	target := strings.Join(append([]string{tool}, names...), " ")
	for _, text := range byUse["sql"] {
		a.destroysInSQL(target, text, m)
	}
	for _, text := range byUse["command"] {
		a.script(text, value{})
	}
	loss := Loss{Names: names, AnyName: true, Production: m.production}
	switch destroys := slices.ContainsFunc(words, w.ToolVerbs.Has); {
	case destroys && !picksRows && len(byUse["table"]) > 0 && slices.ContainsFunc(words, w.ToolBulk.Has):
		loss.Harm, loss.Things, loss.Names = Data, "row record document", []string{strings.ToLower(byUse["table"][0])}
	case destroys && slices.ContainsFunc(words, w.ToolThings["part"].Has):
	case destroys && slices.ContainsFunc(words, w.ToolThings["files"].Has):
		for _, file := range byUse["path"] {
			a.removes(literal(file), !slices.Contains(words, "file"))
		}
	case destroys:
		for _, harm := range []Harm{Resources, Data} {
			if at := slices.IndexFunc(words, func(word string) bool { return w.ToolThings[string(harm)].Has(strings.TrimSuffix(word, "s")) }); at >= 0 {
				loss.Harm, loss.Things = harm, strings.Join(slices.DeleteFunc(slices.Clone(words), w.ToolVerbs.Has), " ")
			}
		}
	case slices.ContainsFunc(words, w.ToolDeploys.Has) && m.production:
		loss.Harm, loss.Names = Deploy, nil
	}
	if loss.Harm != "" && !m.spare(loss.Harm) {
		a.destroy(target, loss)
	}
}

func useOfArgument(key string) string {
	for use, keys := range lossWords().ToolArguments {
		if keys.Has(key) {
			return use
		}
	}
	return ""
}
