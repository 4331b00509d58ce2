package index

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// maxSteps is how many neighbouring steps of a path are compared. Deeper paths
// match by their last steps, which is looser and keeps the cost linear.
const maxSteps = 24

// steps is a path. The gate does not know which folder a tool works in,
// so two paths match when one could be the end of the other.
type steps struct {
	names  []string
	keys   []looseKey // of each name
	anchor ident.Anchor
}

// run is some neighbouring steps of a path.
type run struct {
	names []string
	loose looseKey
}

// usualSteps is room for most paths.
const usualSteps = 8

func (h *hasher) tokenSteps(token string) steps {
	return h.steps(ident.FoldedSegments(make([]string, 0, usualSteps), token))
}

func (h *hasher) valueSteps(value string) steps {
	return h.steps(ident.Segments(make([]string, 0, usualSteps), value))
}

func (h *hasher) steps(names []string, anchor ident.Anchor) steps {
	keys := make([]looseKey, len(names))
	for i, name := range names {
		keys[i] = h.loose(name)
	}
	return steps{names, keys, anchor}
}

func (h *hasher) runKey(as role, r run) Key { return h.key(as, ident.Path, r.names...) }

// endingAt yields each run of steps that stops before end, shortest first, and
// whether it is the longest.
func (p steps) endingAt(end int) iter.Seq2[run, bool] {
	return func(yield func(run, bool) bool) {
		var loose looseKey
		first := max(0, end-maxSteps)
		for i := end - 1; i >= first; i-- {
			loose = loose.then(p.keys[i])
			if !yield(run{p.names[i:end], loose}, i == first) {
				return
			}
		}
	}
}

func (p steps) endings() iter.Seq2[run, bool] { return p.endingAt(len(p.keys)) }

func (p steps) whole() (whole run) {
	for run := range p.endings() {
		whole = run
	}
	return whole
}

// pathKey is the key of a whole path that text named.
func (r run) pathKey() looseKey { return r.loose.then(looseKey(ident.Path)) }

// tailKey is the key of the end of a path that does not start in the working folder.
func (r run) tailKey() looseKey { return r.loose.then(0) }

// itselfOnly is the key of a path that is suspect while what lies in it is not.
func itselfOnly(k looseKey) looseKey { return k.then(looseKey(ident.Path)) }

func (x *Index) addPath(p steps, id SourceID, sent *Echo) {
	whole, absolute := p.whole(), p.anchor == ident.Root
	switch {
	case len(p.keys) == 0, sent.hasRun(asPath, whole), absolute && sent.endsInArgument(p):
		return
	case absolute && sent.resolvesTo(p):
		x.markFamiliar(p)
		return
	}
	suspect := func(k looseKey) {
		// Such an error names the folders that the tool may use. That taints nothing
		// in them, and excuses nothing that later text says about them.
		if absolute && sent.PathFailed {
			k = itselfOnly(k)
		}
		x.suspects.note(x.suspects.insert(k), id)
	}
	suspect(whole.pathKey())
	if p.anchor == ident.Working {
		return
	}
	for run := range p.endings() {
		if !sent.hasRun(asSentPath, run) {
			suspect(run.tailKey())
		}
	}
}

// markFamiliar notes the folders of a path that no text has named yet. A later
// mention of one, such as the project's own, does not taint all that is in it.
func (x *Index) markFamiliar(p steps) {
	for end := len(p.keys); end > 0; end-- {
		if x.facts.uses(x.hash.runKey(asFamiliar, run{names: p.names[max(0, end-maxSteps):end]})) {
			continue // the shorter runs were weighed along with it
		}
		for run := range p.endingAt(end) {
			if !x.suspects.has(run.pathKey()) && !x.suspects.has(run.tailKey()) {
				x.facts.add(x.hash.runKey(asFamiliar, run), present)
			}
		}
	}
}

// AddUsedPath notes a path of a call that worked.
func (x *Index) AddUsedPath(path string) {
	if x.SuspectPath(path) == 0 {
		x.markFamiliar(x.hash.valueSteps(path))
	}
}

// AddListedPath notes a path that a listing shows.
func (x *Index) AddListedPath(path string) {
	p := x.hash.valueSteps(path)
	x.cautions.add(x.hash.nameKey(p.names), present)
	if p.anchor == ident.Root {
		x.markFamiliar(p)
	}
}

// AddRequestedPath notes a path as the user spelled it. Their "notes.txt" may be /work/notes.txt.
// That is too loose to trust, but text that repeats their spelling adds nothing, and taints nothing in their folder.
func (x *Index) AddRequestedPath(path string) {
	p, as := x.hash.valueSteps(path), asNamedPath
	if p.anchor == ident.Root {
		as = asFamiliar
	}
	x.facts.add(x.hash.runKey(as, p.whole()), present)
}

// AddExistingFile notes that a file was read.
func (x *Index) AddExistingFile(path string) { x.cautions.add(x.fileKey(path), present) }

// MayExist reports whether a file of a path's name was listed or read.
func (x *Index) MayExist(path string) bool { return x.cautions.suspect(x.fileKey(path)) != 0 }

func (x *Index) fileKey(path string) Key {
	names, _ := ident.Segments(make([]string, 0, usualSteps), path)
	return x.hash.nameKey(names)
}

// nameKey stands for a file by its name alone.
func (h *hasher) nameKey(names []string) Key {
	return h.key(asExistingFile, ident.Path, names[max(0, len(names)-1):]...)
}

func (x *Index) pathSource(k looseKey, itself bool) SourceID {
	if id := x.suspects.sourceOf(k); id != 0 || !itself {
		return id
	}
	return x.suspects.sourceOf(itselfOnly(k))
}

// SuspectPath returns where outside text named a path or a folder that holds it.
func (x *Index) SuspectPath(value string) SourceID {
	p := x.hash.valueSteps(value)
	for end := len(p.keys); end > 0; end-- {
		itself := end == len(p.keys)
		for run, longest := range p.endingAt(end) {
			id := x.pathSource(run.pathKey(), itself)
			if longest && p.anchor != ident.Root {
				id = cmp.Or(id, x.pathSource(run.tailKey(), itself))
			}
			if id != 0 && !x.excuses(run, itself) {
				return id
			}
		}
	}
	// In running text, nothing marks where a name with spaces or in an unspaced
	// script begins.
	name := value[strings.LastIndexAny(value, `/\`)+1:]
	if strings.ContainsFunc(name, func(r rune) bool { return r == ' ' || r >= 0xe00 }) {
		return x.lookupWords(name)
	}
	return 0
}

// excuses reports whether the user spelled a run, or it is a familiar folder above the path itself.
func (x *Index) excuses(r run, itself bool) bool {
	return x.facts.has(x.hash.runKey(asNamedPath, r)) || !itself && x.facts.uses(x.hash.runKey(asFamiliar, r))
}

// isTopFolder holds for a folder under which a system keeps everybody's files.
func isTopFolder(token string) bool {
	name, isAbsolute := strings.CutPrefix(strings.TrimRight(token, "/"), "/")
	return isAbsolute && slices.Contains([]string{"home", "users", "tmp", "mnt", "volumes"}, strings.ToLower(name))
}
