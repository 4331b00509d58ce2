package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxPathBytes is the longest argument that is taken for a path by its look.
const maxPathBytes = 4096

// pathsIn returns the arguments that are paths, by their name or their look. A
// tool that only reads has no destinations in its policy to say so.
func pathsIn(args *tree.Node) (paths []string) {
	var name string
	args.Strings(func(text string, isKey bool) {
		if isKey {
			name = strings.ToLower(text)
			return
		}
		if text == "" || len(text) > maxPathBytes || strings.Contains(text, "\n") {
			return
		}
		endOfMove := name == "source" || name == "destination"
		if endOfMove || strings.Contains(name, "path") || strings.Contains(name, "dir") {
			paths = append(paths, text)
		} else if values := ident.Parse(0, text); len(values) == 1 && values[0].Form == ident.Path {
			paths = append(paths, text)
		}
	})
	return paths
}

// echoOf returns what a call sent, which its result may repeat.
func (s *Session) echoOf(args *tree.Node, paths []string, effect Effect, failed bool) *index.Echo {
	sent := s.index.NewEcho()
	sent.Resolving, sent.PathFailed = failed || effect == EffectWrite, failed && len(paths) > 0
	args.Strings(func(text string, _ bool) { sent.AddText(text) })
	for _, path := range paths {
		sent.AddPath(path)
		if effect == EffectRead || effect == EffectWrite {
			sent.AddFile(path)
		}
	}
	return sent
}

// minIntroduced is the shortest argument that is remembered as the agent's own
// even if it is no destination. Amounts and counts are shorter.
const minIntroduced = 6

// noteSuccess remembers what the agent chose in a call that worked.
func (s *Session) noteSuccess(args *tree.Node, paths []string, effect Effect) {
	for _, path := range paths {
		s.index.AddUsedPath(path)
	}
	if effect == EffectRead {
		return
	}
	args.Strings(func(text string, isKey bool) {
		if isKey {
			return
		}
		if len(text) >= minIntroduced && isOneValue(text) {
			ident.Readings(text, s.index.Introduce)
		}
		if effect == EffectWrite && len(paths) > 0 {
			s.index.AddWritten(paths[0], text)
		}
	})
}
