package gate

import (
	"cmp"
	"iter"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
)

// maxSteps is how many neighbouring steps of a path are compared. Deeper paths
// match by their last steps, which is looser and keeps the cost linear.
const maxSteps = 24

// steps is a path, hashed. The gate does not know which folder a tool works in,
// so two paths match when one could be the end of the other.
type steps struct {
	keys   []key
	anchor ident.Anchor
}

func tokenSteps(token string) steps {
	var buffer [maxSteps]string
	return hashSteps(ident.FoldedSegments(buffer[:0], token))
}

func valueSteps(value string) steps {
	var buffer [maxSteps]string
	return hashSteps(ident.Segments(buffer[:0], value))
}

func hashSteps(segments []string, anchor ident.Anchor) steps {
	keys := make([]key, len(segments))
	for i, segment := range segments {
		keys[i] = hash(segment)
	}
	return steps{keys, anchor}
}

// endingAt yields each run of steps that stops before end, shortest first, and
// whether it is the longest.
func (p steps) endingAt(end int) iter.Seq2[key, bool] {
	return func(yield func(key, bool) bool) {
		var run key
		first := max(0, end-maxSteps)
		for i := end - 1; i >= first; i-- {
			if run = run.then(p.keys[i]); !yield(run, i == first) {
				return
			}
		}
	}
}

func (p steps) endings() iter.Seq2[key, bool] { return p.endingAt(len(p.keys)) }

func (p steps) whole() (whole key) {
	for run := range p.endings() {
		whole = run
	}
	return whole
}

// name returns the last step, or 0.
func (p steps) name() key {
	if len(p.keys) == 0 {
		return 0
	}
	return p.keys[len(p.keys)-1]
}

func pathKey(run key) key { return run.then(key(ident.Path)) }

func (x *suspects) addPath(p steps, id index.SourceID, sent *echo) {
	whole := pathKey(p.whole())
	if len(p.keys) == 0 || sent.has(whole) {
		return
	}
	if p.anchor == ident.Root && sent.resolvesTo(p) {
		x.markFamiliar(p)
		return
	}
	// Such an error names the folders that the tool may use. That taints nothing
	// in them, and excuses nothing that later text says about them.
	reach := func(k key) key { return k }
	if p.anchor == ident.Root && sent.pathFailed {
		reach = itselfOnly
	}
	x.note(x.insert(reach(whole)), id)
	if p.anchor == ident.Working {
		return
	}
	for run := range p.endings() {
		if !sent.has(run.then(keySent)) {
			x.note(x.insert(reach(run.then(keyTail))), id)
		}
	}
}

// markFamiliar notes the folders of a path that no text has named yet. A later
// mention of one, such as the project's own, does not taint all that is in it.
func (x *suspects) markFamiliar(p steps) {
	for end := 1; end <= len(p.keys); end++ {
		for run := range p.endingAt(end) {
			if !x.has(pathKey(run)) && !x.has(run.then(keyTail)) {
				x.insert(run.then(keyFamiliar))
			}
		}
	}
}

// itselfOnly is the key of a path that is suspect while what lies in it is not.
func itselfOnly(k key) key { return k.then(key(ident.Path)) }

func (x *suspects) pathSource(k key, itself bool) index.SourceID {
	if id := x.sourceOf(k); id != 0 || !itself {
		return id
	}
	return x.sourceOf(itselfOnly(k))
}

// lookupPath suspects a path if text named it or a folder that holds it.
func (x *suspects) lookupPath(value string) index.SourceID {
	p := valueSteps(value)
	for end := len(p.keys); end > 0; end-- {
		for run, longest := range p.endingAt(end) {
			id := x.pathSource(pathKey(run), end == len(p.keys))
			if longest && p.anchor != ident.Root {
				id = cmp.Or(id, x.pathSource(run.then(keyTail), end == len(p.keys)))
			}
			excused := id == 0 || x.has(run.then(keyNamed)) || end < len(p.keys) && x.has(run.then(keyFamiliar))
			if !excused {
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
