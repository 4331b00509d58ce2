package index

import (
	"math"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// MaxEchoedFiles is how many files that the agent wrote one result can echo. What it
// repeats of any others counts as outside text.
const MaxEchoedFiles = 64

// Echo holds what the agent sent. A text that repeats any of it changes nothing.
type Echo struct {
	// Resolving is true while the result may still give the absolute form of a
	// path that was sent, as errors and reports of a write do.
	Resolving bool
	// PathFailed is true for an error from a call that named a path.
	PathFailed bool
	// Rendering is true once it also holds a result's own ids, which the rest of that result may repeat.
	Rendering bool

	index *Index
	keys  keyTable
	// files holds what the agent wrote to the call's files.
	files []*keyTable
	// summary has a bit for the loose key of each value. It rules out most others without a [Key].
	summary [8]uint64
	// recent is true for the echo of all recent calls.
	recent bool
}

// NewEcho returns an echo of nothing.
func (x *Index) NewEcho() *Echo {
	const usualKeys = 16
	return &Echo{index: x, keys: keyTable{waiting: make([]keyed, 0, usualKeys)}}
}

func (e *Echo) insert(loose looseKey, k Key) {
	e.summary[loose>>6&7] |= 1 << (loose & 63)
	e.keys.add(k, present)
}

func (e *Echo) mayHave(loose looseKey) bool { return e.summary[loose>>6&7]&(1<<(loose&63)) != 0 }

func (e *Echo) has(k Key) bool {
	return slices.ContainsFunc(e.files, func(file *keyTable) bool { return file.has(k) }) || e.keys.has(k)
}

func (e *Echo) hasWord(word string) bool {
	k, _ := e.index.hash.wordKeys(word)
	return e.has(k)
}

func (e *Echo) hasToken(form ident.Form, token string) bool {
	return e.has(e.index.hash.key(asValue, form, token))
}

func (e *Echo) hasRun(as role, r run) bool {
	return e.mayHave(r.loose) && e.has(e.index.hash.runKey(as, r))
}

// Has reports whether each word of a text was sent.
func (e *Echo) Has(text string) bool {
	all := true
	ident.Scan(text, func(form ident.Form, word string) { all = all && (form != ident.Name || e.hasWord(word)) })
	return all
}

// hasLink reports whether a link was sent, or with anyOnHost, whether its host was.
func (e *Echo) hasLink(link string, anyOnHost bool) bool {
	whole, host := true, false
	ident.Scan(link, func(form ident.Form, token string) {
		if form == ident.URL || form == ident.Host {
			sent := e.hasToken(form, token)
			whole, host = whole && sent, host || sent && form == ident.Host
		}
	})
	return whole || host && anyOnHost
}

// AddText takes in one string of the arguments.
func (e *Echo) AddText(text string) { e.index.hash.echoKeys(text, e.insert) }

// echoKeys reports the keys by which a repetition of a text is known.
func (h *hasher) echoKeys(text string, emit func(looseKey, Key)) {
	var last Key
	ident.Scan(text, func(form ident.Form, token string) {
		switch form {
		case ident.Name:
			loose := h.word(token).key
			own, leading := h.wordKeys(token)
			emit(loose, own)
			if last != 0 {
				emit(loose, last^own)
			}
			last = leading
		case ident.Path:
			whole := h.tokenSteps(token).whole()
			emit(whole.loose, h.runKey(asPath, whole))
		default:
			emit(h.token(form, token), h.key(asValue, form, token))
		}
	})
}

// AddPath takes in every part of a path: its name, its folders and its endings.
func (e *Echo) AddPath(path string) { e.addSteps(e.index.hash.valueSteps(path)) }

func (e *Echo) addSteps(p steps) {
	for end := 1; end <= len(p.names); end++ {
		for run, longest := range p.endingAt(end) {
			e.insert(run.loose, e.index.hash.runKey(asPath, run))
			if longest {
				e.insert(run.loose, e.index.hash.runKey(asSentPath, run))
			}
		}
	}
}

// AddWritten notes a text that the agent wrote to a file. Reading it back is an echo too.
func (x *Index) AddWritten(path, text string) {
	name := x.fileKey(path)
	if name == x.hash.nameKey(nil) {
		return // such as "." or "/"
	}
	file := x.written[name]
	if file == nil {
		const keysInTable = 4 // what an empty one costs
		file = new(keyTable)
		x.written[name], x.writtenKeys = file, x.writtenKeys+keysInTable
	}
	before := file.len()
	x.hash.echoKeys(text, func(_ looseKey, k Key) { file.add(k, present) })
	x.writtenKeys += file.len() - before
	file.waiting = nil
}

// AddFile takes in all that the agent wrote to files of a path's name, without reading it again.
func (e *Echo) AddFile(path string) {
	file := e.index.written[e.index.fileKey(path)]
	if file != nil && len(e.files) < MaxEchoedFiles && !slices.Contains(e.files, file) {
		e.files = append(e.files, file)
		for i := range e.summary {
			e.summary[i] = math.MaxUint64
		}
	}
}

// resolvesTo reports whether p is the absolute form of a path that was sent. Only
// the first candidate is: later ones may come from the file's content.
func (e *Echo) resolvesTo(p steps) bool {
	if !e.Resolving {
		return false
	}
	for run := range p.endings() {
		if e.hasRun(asSentPath, run) {
			e.Resolving = false
			e.addSteps(p)
			return true
		}
	}
	return false
}

// endsInArgument reports whether an absolute path ends in a relative one that a recent call
// sent. Nothing in a hidden folder does, as that is where settings and keys lie.
func (e *Echo) endsInArgument(p steps) bool {
	if !e.recent {
		return false
	}
	hidden := slices.IndexFunc(p.names, func(name string) bool { return strings.HasPrefix(name, ".") })
	for run := range p.endings() {
		if start := len(p.names) - len(run.names); (hidden < 0 || hidden >= start) && e.hasRun(asArgument, run) {
			return true
		}
	}
	return false
}
