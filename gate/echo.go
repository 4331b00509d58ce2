package gate

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/ident"
	"github.com/vouchgate/vouchgate/internal/tree"
)

// maxPathBytes is the longest argument that is taken for a path by its look.
const maxPathBytes = 4096

// echo holds what the agent sent in one call. A result that repeats any of it
// changes nothing. The zero value echoes nothing.
type echo struct {
	table
	// summary has a bit for each key. It rules out most others without a search.
	summary [8]uint64
	// resolving is true while the result may still give the absolute form of a
	// path that was sent, as errors and reports of a write do.
	resolving bool
	// pathFailed is true for an error from a call that named a path.
	pathFailed bool
}

func (e *echo) insert(k key) {
	e.summary[k>>6&7] |= 1 << (k & 63)
	e.table.insert(k)
}

func (e *echo) has(k key) bool { return e.summary[k>>6&7]&(1<<(k&63)) != 0 && e.find(k) != nil }

func (e *echo) addText(text string) {
	var last key
	ident.Scan(text, func(form ident.Form, token string) {
		switch form {
		case ident.Name:
			k := wordKey(token)
			e.insert(k)
			e.insert(last.then(k))
			last = k
		case ident.Path:
			e.insert(pathKey(tokenSteps(token).whole()))
		default:
			e.insert(looseKey(form, token))
		}
	})
}

// addPath takes in every part of a path: its name, its folders and its endings.
func (e *echo) addPath(p steps) {
	for end := 1; end <= len(p.keys); end++ {
		for run, longest := range p.endingAt(end) {
			e.insert(pathKey(run))
			if longest {
				e.insert(run.then(keySent))
			}
		}
	}
}

// resolvesTo reports whether p is the absolute form of a path that was sent. Only
// the first candidate is: later ones may come from the file's content.
func (e *echo) resolvesTo(p steps) bool {
	if !e.resolving {
		return false
	}
	for run := range p.endings() {
		if e.has(run.then(keySent)) {
			e.resolving = false
			e.addPath(p)
			return true
		}
	}
	return false
}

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
		if strings.Contains(name, "path") || strings.Contains(name, "dir") || name == "source" || name == "destination" {
			paths = append(paths, text)
		} else if values := ident.Parse(0, text); len(values) == 1 && values[0].Form == ident.Path {
			paths = append(paths, text)
		}
	})
	return paths
}

func (s *localSession) echoOf(args *tree.Node, paths []string, effect Effect) *echo {
	sent := new(echo)
	args.Strings(func(text string, _ bool) { sent.addText(text) })
	for _, path := range paths {
		p := valueSteps(path)
		sent.addPath(p)
		if len(p.keys) > 0 && (effect == EffectRead || effect == EffectWrite) {
			for _, text := range s.written[p.keys[len(p.keys)-1]] {
				sent.addText(text)
			}
		}
	}
	return sent
}

// minIntroduced is the shortest argument that is remembered as the agent's own
// even if it is no destination. Amounts and counts are shorter.
const minIntroduced = 6

// noteSuccess remembers what the agent chose in a call that worked.
func (s *localSession) noteSuccess(args *tree.Node, paths []string, effect Effect) {
	for _, path := range paths {
		if s.suspects.lookupPath(path) == 0 {
			s.suspects.markFamiliar(valueSteps(path))
		}
	}
	if effect == EffectRead {
		return
	}
	var written []string
	args.Strings(func(text string, isKey bool) {
		if isKey {
			return
		}
		if len(text) >= minIntroduced && isOneValue(text) {
			ident.Readings(text, func(v ident.Value) { s.trust.introduced[introducedKey(v)] = true })
		}
		if effect == EffectWrite && len(paths) > 0 {
			written = append(written, text)
			s.writtenBytes += len(text)
		}
	})
	if len(written) > 0 {
		if p := valueSteps(paths[0]); len(p.keys) > 0 {
			name := p.keys[len(p.keys)-1]
			s.written[name] = append(s.written[name], written...)
		}
	}
}
