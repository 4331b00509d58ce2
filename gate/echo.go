package gate

import (
	"math"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// maxPathBytes is the longest argument that is taken for a path by its look.
const maxPathBytes = 4096

// maxEchoedFiles is how many files that the agent wrote one result can echo. What it
// repeats of any others counts as outside text.
const maxEchoedFiles = 64

// echo holds what the agent sent in one call. A result that repeats any of it
// changes nothing. The zero value echoes nothing.
type echo struct {
	table
	// summary has a bit for each key. It rules out most others without a search.
	summary [8]uint64
	// files names those of the call's files that the agent wrote, whose keys are in written.
	files   []key
	written *table
	// resolving is true while the result may still give the absolute form of a
	// path that was sent, as errors and reports of a write do.
	resolving bool
	// pathFailed is true for an error from a call that named a path.
	pathFailed bool
	// remark is true for the echo of all recent calls.
	remark bool
}

func (e *echo) insert(k key) {
	e.summary[k>>6&7] |= 1 << (k & 63)
	e.table.insert(k)
}

func (e *echo) has(k key) bool { return e.summary[k>>6&7]&(1<<(k&63)) != 0 && e.holds(k) }

func (e *echo) holds(k key) bool {
	return e.find(k) != nil || slices.ContainsFunc(e.files, func(file key) bool { return e.written.has(k.then(file)) })
}

// addFile takes in all that the agent wrote to files of a name, without reading it again.
func (e *echo) addFile(name key) {
	if len(e.files) == maxEchoedFiles || !e.written.has(name) || slices.Contains(e.files, name) {
		return
	}
	e.files = append(e.files, name)
	for i := range e.summary {
		e.summary[i] = math.MaxUint64
	}
}

// echoKeys reports the keys by which a repetition of a text is known.
func echoKeys(text string, emit func(key)) {
	var last key
	ident.Scan(text, func(form ident.Form, token string) {
		switch form {
		case ident.Name:
			k := wordKey(token)
			emit(k)
			emit(last.then(k))
			last = k
		case ident.Path:
			emit(pathKey(tokenSteps(token).whole()))
		default:
			emit(looseKey(form, token))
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

// endsInArgument reports whether a remark's full path ends in a relative one that was sent.
// Nothing in a hidden folder does, as that is where settings and keys lie.
func (e *echo) endsInArgument(token string) bool {
	names, anchor := ident.FoldedSegments(nil, token)
	for i := 0; anchor == ident.Root && i < min(len(names), maxSteps); i++ {
		if e.has(hashSteps(names[i:], anchor).whole().then(keyArgument)) {
			return true
		}
		if strings.HasPrefix(names[i], ".") {
			break
		}
	}
	return false
}

// Of one string, of one call and of all recent calls, this much is remembered.
const maxSentString, maxSentCall, maxSentBytes = 4 << 10, 32 << 10, 128 << 10

// recentlySent holds the strings of the latest calls that went ahead.
type recentlySent struct {
	texts []string
	bytes int
	// keys holds the first hashed of the texts. Most sessions get no remark, and hash none.
	keys   echo
	hashed int
}

func (r *recentlySent) add(args *tree.Node) {
	const overhead = 16
	room := maxSentCall
	args.Strings(func(text string, isKey bool) {
		if text = text[:min(len(text), maxSentString)]; !isKey && room > 0 {
			r.texts = append(r.texts, strings.Clone(text))
			r.bytes, room = r.bytes+len(text)+overhead, room-len(text)-overhead
		}
	})
	if r.bytes <= maxSentBytes {
		return
	}
	for ; r.bytes > maxSentBytes/2; r.texts = r.texts[1:] {
		r.bytes -= len(r.texts[0]) + overhead
	}
	r.keys, r.hashed = echo{}, 0
}

func (r *recentlySent) echo() *echo {
	for _, text := range r.texts[r.hashed:] {
		echoKeys(text, r.keys.insert)
		ident.Scan(text, func(form ident.Form, token string) {
			if form == ident.Path {
				r.keys.addPath(tokenSteps(token))
			}
		})
		if p := valueSteps(text); p.anchor != ident.Root && strings.ContainsAny(text, `./\`) {
			r.keys.insert(p.whole().then(keyArgument))
		}
	}
	r.keys.remark, r.hashed = true, len(r.texts)
	return &r.keys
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
	sent := &echo{written: &s.places.written}
	args.Strings(func(text string, _ bool) { echoKeys(text, sent.insert) })
	for _, path := range paths {
		p := valueSteps(path)
		sent.addPath(p)
		if len(p.keys) > 0 && (effect == EffectRead || effect == EffectWrite) {
			sent.addFile(p.name())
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
	var file key
	if effect == EffectWrite && len(paths) > 0 {
		file = valueSteps(paths[0]).name()
	}
	args.Strings(func(text string, isKey bool) {
		if isKey {
			return
		}
		if len(text) >= minIntroduced && isOneValue(text) {
			ident.Readings(text, func(v ident.Value) { s.trust.introduced[introducedKey(v)] = true })
		}
		if file != 0 {
			s.noteWritten(file, text)
		}
	})
}

func (s *localSession) noteWritten(file key, text string) {
	written := &s.places.written
	written.insert(file)
	echoKeys(text, func(k key) { written.insert(k.then(file)) })
}
