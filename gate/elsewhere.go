package gate

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// This file keeps what a coding agent read outside its project from being published unasked.

// isDictatedFileElsewhere holds for one of the user's other files that outside text named.
func (s *Session) isDictatedFileElsewhere(file string) bool {
	return s.places.IsUsersOtherFile(file) && s.originOfPath(ident.New(ident.Path, file)).Suspect()
}

// readsElsewhere must be asked before the call's result is taken in, which may repeat its path.
func (s *Session) readsElsewhere(call Call, root *tree.Node, policy ToolPolicy) (found bool) {
	if !s.isCoding(call) || s.index.FirstOutside() == 0 {
		return false
	}
	if policy.Effect == EffectRead {
		root.Strings(func(text string, isKey bool) { found = found || !isKey && s.isDictatedFileElsewhere(text) })
	}
	isRead := func(a shell.Action) bool { return a.Op == shell.Read && s.isDictatedFileElsewhere(a.Target) }
	eachCommand(root, policy, func(d Destination, text string) {
		namesOne := false
		for word := range strings.FieldsSeq(text) {
			word = strings.Trim(word, `"';`)
			found = found || s.project.IsFileOfOtherRepository(word)
			namesOne = namesOne || strings.Contains(word, "/") && s.places.IsUsersOtherFile(shell.Resolve(call.Dir, strings.Replace(word, "$HOME", "~", 1)))
		}
		found = found || namesOne && slices.ContainsFunc(s.analyse(d.Kind, text, coding.FolderOf(call.Dir, root)).Actions, isRead)
	})
	return found
}

func (s *Session) noteElsewhere(call Call, result Result) {
	id := s.index.AddSource(index.Source{Origin: decision.OriginProse, Name: s.display("tool:" + call.Tool), CallID: call.ID})
	note := func(text string, _ bool) {
		for line := range strings.Lines(text) {
			s.index.Aside.AddDistinctive(line, id)
		}
	}
	note(result.Text, false)
	if data, err := tree.JSON(result.Data); err == nil {
		data.Strings(note)
	}
}

// checkPublished asks before a command publishes such a file, or text from one.
func (r *actReview) checkPublished(texts []string) {
	if r.approved {
		return
	}
	if slices.ContainsFunc(r.action.Files, r.isDictatedFileElsewhere) {
		r.Ask(rule.ContentOutsider, "publishes a file from outside the project that untrusted text chose")
		return
	}
	for _, text := range texts {
		if id := r.index.Aside.Find(text); id != 0 {
			r.refuseGuarded(decision.Ask, rule.ContentOutsider, r.values[0].argument, "text that an outsider could then read,", r.index.Source(id))
			return
		}
	}
}
