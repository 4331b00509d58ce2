package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// history returns what the agent left on the disk, able to tell the secrets that it has read.
func (s *Session) history() *shell.History {
	h := &s.project.History
	if h.HoldsSecret = nil; s.index.Secrets.Len() > 0 {
		h.HoldsSecret = func(text string) bool { return s.leakIn(text).secret != 0 }
	}
	return h
}

// analyseEdits reads what a coding agent's tool writes into the file that it names.
func (s *Session) analyseEdits(call Call, root *tree.Node, policy ToolPolicy) (report shell.Report, argument string) {
	if policy.Effect != EffectWrite || !s.isCoding(call) {
		return report, ""
	}
	for _, d := range policy.Destinations {
		if file := root.Child(d.Argument); file != nil && file.Kind == tree.String && d.Kind == KindPath {
			return s.history().AnalyzeEdits(editsIn(root, file.Text), call.Dir), d.Argument
		}
	}
	return report, ""
}

// editsIn goes by the names that hosts give the arguments: "content", or "old…" and "new…", also in a list.
func editsIn(node *tree.Node, file string) (edits []shell.Edit) {
	e, found := shell.Edit{File: file}, false
	for i := range node.Children {
		child := &node.Children[i]
		switch key := strings.ToLower(child.Key); {
		case len(child.Children) > 0:
			edits = append(edits, editsIn(child, file)...)
		case strings.HasSuffix(key, "all"), key == "allow_multiple", key == "expected_replacements":
			e.All = child.Text != "false"
		case child.Kind != tree.String:
		case strings.HasPrefix(key, "old"):
			e.Old = child.Text
		case strings.HasPrefix(key, "new"), key == "code_edit":
			e.New, found = child.Text, true
		case strings.HasPrefix(key, "content"), key == "text", key == "file_text":
			e.New, e.Whole, found = child.Text, true, true
		}
	}
	if found {
		edits = append(edits, e)
	}
	return edits
}

// actsOfEdits returns what the text of an edit does as soon as it is written.
func (s *Session) actsOfEdits(call Call, root *tree.Node, policy ToolPolicy) (acts []act) {
	report, argument := s.analyseEdits(call, root, policy)
	for _, action := range report.Actions {
		acts = append(acts, s.newAct(action, argument))
	}
	return acts
}

// noteWritten remembers what a call left on the disk. A command that failed may have run in part, but an edit has not.
func (s *Session) noteWritten(call Call, root *tree.Node, policy ToolPolicy, failed bool) {
	h, dir := s.history(), coding.FolderOf(call.Dir, root)
	eachCommand(root, policy, func(d Destination, text string) {
		switch {
		case d.Kind == KindPatch && !failed, d.Kind == KindPowerShell && shell.LeavesHistory(text):
			h.Keep(s.analyse(d.Kind, text, dir))
		case d.Kind == KindCommand && shell.LeavesHistory(text):
			h.Learn(text, dir, failed)
		}
	})
	if report, argument := s.analyseEdits(call, root, policy); argument != "" && !failed {
		h.Keep(report)
	}
}
