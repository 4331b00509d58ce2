package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// isNewFile reports whether nothing suggests that the file which tool writes exists.
func (s *Session) isNewFile(tool string, v ident.Value) bool {
	return v.Form == ident.Path && !s.index.MayExist(v.Text) && !coding.EditsOnly(tool)
}

// noteFiles takes in what a call that worked shows about its paths.
func (s *Session) noteFiles(call Call, args *tree.Node, policy ToolPolicy, result Result) {
	switch policy.Effect {
	case EffectWrite:
		for _, v := range s.readArguments(call.Tool, args, policy).values {
			if v.role == roleDestination && !v.from.Suspect() && s.isNewFile(call.Tool, v.Value) {
				s.index.AddFact(index.OwnFile, v.Value, "")
			}
		}
	case EffectRead:
		failed := failedPaths(result.Text, policy)
		for _, path := range pathsIn(args) {
			s.index.AddExistingFile(path)
			if s.opens(call, args, policy, path, result) {
				s.index.AddFact(index.Opened, ident.New(ident.Path, path), "")
			}
		}
		for _, argument := range policy.Result.Confirms {
			if node := args.Child(argument); node != nil {
				node.Strings(func(path string, _ bool) {
					if !failed[path] {
						s.confirm(path, call, argument)
					}
				})
			}
		}
	}
}

// opens reports whether a call has read the text of a file on the disk, and no other.
func (s *Session) opens(call Call, args *tree.Node, policy ToolPolicy, path string, result Result) bool {
	at := s.spotOf(call, args, policy)
	isText := policy.Result.Label == "" && policy.Result.Format == ""
	return isText && at.file == path && at.repository == "" && !strings.HasPrefix(result.Text, "Error")
}

// inlineFailure follows the path where a tool that reads several files reports
// one failure among its results. A file's text can forge one, but not hide one.
const inlineFailure = ": Error"

func failedPaths(text string, policy ToolPolicy) map[string]bool {
	if len(policy.Result.Confirms) == 0 || !strings.Contains(text, inlineFailure) {
		return nil
	}
	failed := map[string]bool{}
	for line := range strings.Lines(text) {
		if path, _, found := strings.Cut(line, inlineFailure); found {
			failed[path] = true
		}
	}
	return failed
}

// confirm makes a path listed, if its spelling leaves no doubt which file was read.
func (s *Session) confirm(path string, call Call, argument string) {
	v := ident.New(ident.Path, path)
	doubtful := path == "" || v.Text != path || len(path) > maxPathBytes ||
		strings.Contains(path, "\n") || strings.Contains(path, inlineFailure) || strings.HasPrefix(path, "file:")
	if doubtful || s.places.Protects(path) || s.recordOf(v, KindPath) != 0 {
		return
	}
	s.index.AddRecord(v, string(KindPath), s.index.AddSource(index.Source{
		Origin: decision.OriginListed, Name: s.display("tool:" + call.Tool), CallID: call.ID, Field: argument,
	}))
}
