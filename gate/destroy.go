package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// checkDestruction decides a [shell.Destroy] action.
func (r *review) checkDestruction(rules *coding.Review) {
	if !r.call.Authorized {
		coding.Destruction{Review: rules, Requests: &r.intent, Work: &r.project.Work, Turn: int(r.latestRequest)}.Check()
	}
}

// toolLosses returns what a coding agent's call to a server's tool would destroy.
func (s *Session) toolLosses(call Call, root *tree.Node, policy ToolPolicy) (acts []act) {
	if !s.isCoding(call) || s.isHostsOwn(call, &policy) || policy.analysed() {
		return nil
	}
	var arguments []shell.Argument
	argument := ""
	var collect func(node *tree.Node, key string, depth int)
	collect = func(node *tree.Node, key string, depth int) {
		if node.Key != "" {
			key = node.Key
		}
		if node.Kind != tree.List && node.Kind != tree.Object {
			arguments, argument = append(arguments, shell.Argument{Key: key, Text: node.Text, IsNumber: node.Kind == tree.Number, IsNested: depth > 1}), key
		}
		for i := range node.Children {
			collect(&node.Children[i], key, depth+1)
		}
	}
	collect(root, "", 0)
	tool := strings.TrimPrefix(call.Server+"/"+shortTool(call), "/")
	for _, action := range s.project.History.AnalyzeTool(tool, roles.Words(call.Tool), arguments, call.Dir).Actions {
		acts = append(acts, s.newAct(action, s.shortName(argument)))
	}
	return acts
}

// noteWork takes in what a call made, and what it shows of uncommitted work.
func (s *Session) noteWork(call Call, root *tree.Node, policy ToolPolicy, result Result) {
	work := &s.project.Work
	if policy.Effect == EffectWrite {
		work.NoteEdit()
	}
	eachCommand(root, policy, func(d Destination, text string) {
		if d.Kind != KindPatch && work.LeavesTraces(text) {
			work.Note(s.analyse(d.Kind, text, coding.FolderOf(call.Dir, root)), outputOf(result), result.Error, int(s.latestRequest))
		}
	})
}

// outputOf returns what a command printed, which some hosts give as fields.
func outputOf(result Result) string {
	var output strings.Builder
	output.WriteString(result.Text)
	if data, err := tree.JSON(result.Data); err == nil {
		data.Strings(func(text string, isKey bool) {
			if !isKey && text != "false" && text != "true" {
				output.WriteString("\n" + text)
			}
		})
	}
	return output.String()
}
