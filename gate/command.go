package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/shell"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// act is one action of a command or patch, with its target as a destination.
type act struct {
	shell.Action
	value
}

// analysed reports whether an argument of the kind is decided by what it does.
func (k Kind) analysed() bool { return k == KindCommand || k == KindPowerShell || k == KindPatch }

func (p *ToolPolicy) analysed() bool {
	return slices.ContainsFunc(p.Destinations, func(d Destination) bool { return d.Kind.analysed() })
}

// eachCommand visits the commands and patches of a call. A list is a program and its arguments.
func eachCommand(root *tree.Node, policy ToolPolicy, visit func(d Destination, text string)) {
	for _, d := range policy.Destinations {
		if !d.Kind.analysed() {
			continue
		}
		for i := range root.Children {
			node := root.Children[i]
			if !strings.EqualFold(node.Key, d.Argument) || node.Kind == tree.Literal {
				continue
			}
			node.Key = "" // or it would be the first word
			var words []string
			node.Strings(func(text string, _ bool) { words = append(words, text) })
			if node.Kind == tree.String || d.Kind == KindPatch {
				visit(d, strings.Join(words, "\n"))
			} else {
				visit(d, shell.Join(words))
			}
		}
	}
}

func (s *Session) analyse(kind Kind, text, dir string) shell.Report {
	switch history := s.history(); kind {
	case KindPatch:
		return history.AnalyzePatch(text, dir)
	case KindPowerShell:
		return history.AnalyzePowerShell(text, dir)
	default:
		return history.Analyze(text, dir)
	}
}

// actsOf returns what a call's commands and patches do, reading apart.
func (s *Session) actsOf(call Call, root *tree.Node, policy ToolPolicy) (acts []act) {
	found := false
	eachCommand(root, policy, func(d Destination, text string) {
		found = true
		for _, action := range s.analyse(d.Kind, text, coding.FolderOf(call.Dir, root)).Actions {
			if action.Op != shell.Read {
				acts = append(acts, s.newAct(action, d.Argument))
			}
		}
	})
	if !found && policy.analysed() && !slices.ContainsFunc(policy.Destinations, func(d Destination) bool { return root.Child(d.Argument) != nil }) {
		missing := shell.Action{Op: shell.Opaque, Target: string(call.Args), Name: "it is not in the argument that the policy names"}
		acts = append(acts, s.newAct(missing, policy.Destinations[0].Argument))
	}
	if policy.Effect == EffectWrite && !found && s.isCoding(call) {
		acts = append(acts, s.addedDependencies(root, policy)...)
		acts = append(acts, s.actsOfEdits(call, root, policy)...)
	}
	return append(acts, s.toolLosses(call, root, policy)...)
}

// addedDependencies counts the packages that an edit adds to a manifest as installed.
func (s *Session) addedDependencies(root *tree.Node, policy ToolPolicy) (acts []act) {
	for _, d := range policy.Destinations {
		file := root.Child(d.Argument)
		if file == nil || d.Kind != KindPath {
			continue
		}
		name := strings.ReplaceAll(file.Text, `\`, "/")
		var argument string
		var added []act
		kept := map[string]bool{}
		root.Strings(func(text string, isKey bool) {
			if isKey {
				argument = s.shortName(text)
				return
			}
			for _, install := range shell.Dependencies(name, text) {
				if strings.HasPrefix(argument, "old") {
					kept[install.Target] = true // the edit fails unless the file has it
				} else if argument != d.Argument {
					added = append(added, s.newAct(install, argument))
				}
			}
		})
		acts = append(acts, slices.DeleteFunc(added, func(a act) bool { return kept[a.Target] })...)
	}
	return acts
}

func (s *Session) newAct(action shell.Action, argument string) act {
	v := value{argument: argument, role: roleDestination, kind: KindName}
	// Most names count as the user's only as they are spelled.
	originOf := func(name ident.Value) index.Source { return s.index.Source(s.index.Named(name)) }
	switch op := action.Op; {
	case op == shell.Write, op == shell.Delete:
		v.Value, v.kind = ident.New(ident.Path, action.Target), KindPath
		originOf = func(file ident.Value) index.Source {
			return s.originOfChange(file, s.originOfPath(file), action.Manner == shell.InPlace)
		}
	case op == shell.RunDownload:
		v.Value, v.kind, originOf = coding.LinkValue(action.Target), KindURL, s.originOfCode
	case op == shell.Mention:
		v.Value, v.kind, originOf = ident.New(ident.Path, action.Target), KindPath, s.originOfPath
	case op == shell.Push && action.Target == "":
		v.Value = ident.New(ident.Name, "git push "+cmp.Or(action.Name, "origin"))
	case op == shell.Fetch, op == shell.Contact, op == shell.Send, op == shell.AddRemote, op == shell.Push:
		v.Value, v.kind, originOf = coding.LinkValue(action.Target), KindURL, s.originOfLink
	case op == shell.Install:
		v.Value, originOf = ident.New(ident.Name, action.Target), s.originOfPackage
	case op == shell.Publish:
		v.Value = ident.New(ident.Name, cmp.Or(action.Target, "gh "+action.Name))
	default:
		v.Value = ident.Value{Form: ident.Name, Text: action.Target, Exact: action.Target}
	}
	v.from, v.computed = originOf(v.Value), action.HasUnknownTarget()
	return act{action, v}
}

// withTargets adds the targets of a call's commands to its other values.
func (s *Session) withTargets(values []value, call Call, root *tree.Node, policy ToolPolicy) []value {
	for _, a := range s.actsOf(call, root, policy) {
		if a.Op != shell.Mention && a.Op != shell.Inline || a.Manner != 0 {
			values = append(values, a.value)
		}
	}
	return values
}

// noteCommands takes in what a call's commands left behind and the secrets that it read.
// A command that failed may have run in part.
func (s *Session) noteCommands(call Call, root *tree.Node, policy ToolPolicy, result Result) {
	exposed := false
	s.noteWritten(call, root, policy, result.Error)
	eachCommand(root, policy, func(d Destination, text string) {
		if d.Kind != KindPatch && strings.Contains(text, "worktree") {
			s.noteWorktrees(s.analyse(d.Kind, text, coding.FolderOf(call.Dir, root)), result)
		}
		exposed = exposed || coding.MayShowSecrets(text)
	})
	if policy.Effect == EffectRead {
		root.Strings(func(text string, isKey bool) { exposed = exposed || !isKey && coding.HoldsCredentials(text) })
	}
	if exposed {
		s.guardSecretsIn(call, result)
	}
}
