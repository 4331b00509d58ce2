package gate

import (
	"sync"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

// indexer takes one text into the index: its tokens, its words, and which word
// followed which. Keys go in by batches, which overlaps the waits for memory.
type indexer struct {
	batcher ident.Batcher
	into    *suspects
	sent    *echo
	id      index.SourceID
	how     reach

	words [ident.BatchSize]key
	marks [ident.BatchSize]uint32
	// chained is true once a word has been read, which the next one follows.
	chained  bool
	last     key
	lastMark uint32

	others  [64]key
	waiting int
}

var indexers = sync.Pool{New: func() any { return new(indexer) }}

// Words implements [ident.Sink].
func (in *indexer) Words(text string, spans []ident.Span) {
	if in.how != everything {
		return
	}
	words, marks, t := in.words[:len(spans)], in.marks[:len(spans)], &in.into.table
	seed := currentSeed()
	for i, at := range spans {
		var w word
		if rest, n := text[at.Start:], at.End-at.Start; n <= packedBytes && len(rest) >= packedBytes {
			w = seed.packedWord(key(hot.EightBytes(rest))&packedMasks[n][0], key(hot.EightBytes(rest[8:]))&packedMasks[n][1])
		} else {
			w = wordOf(rest[:n])
		}
		words[i], marks[i] = w.key, w.mark
	}
	t.prepare(words)
	var lastSlot *slot
	if in.chained {
		lastSlot = t.find(in.last)
	}
	last, lastMark := in.last, in.lastMark
	for i, k := range words {
		current := t.place(k)
		echoed := in.sent.has(k)
		if !echoed {
			t.note(current, in.id)
		}
		if lastSlot != nil && (!echoed || !in.sent.has(last.then(k))) {
			bit := pairBit(lastMark, marks[i])
			lastSlot.pairs |= bit
			current.pairs |= bit
		}
		last, lastMark, lastSlot = k, marks[i], current
	}
	in.chained, in.last, in.lastMark = true, last, lastMark
}

// Token implements [ident.Sink].
func (in *indexer) Token(form ident.Form, token string) {
	switch {
	case form != ident.Path:
		in.add(looseKey(form, token))
	case in.how == addresses:
	case ident.IsOneStep(token):
		in.add(pathKey(key(0).then(hash(token))))
	case in.sent.remark && in.sent.endsInArgument(token):
	default:
		if in.sent.resolving { // that asks which paths are known
			in.flush()
		}
		in.into.addPath(tokenSteps(token), in.id, in.sent)
	}
}

func (in *indexer) add(k key) {
	if in.sent.has(k) {
		return
	}
	in.others[in.waiting] = k
	if in.waiting++; in.waiting == len(in.others) {
		in.flush()
	}
}

func (in *indexer) flush() {
	keys := in.others[:in.waiting]
	in.into.prepare(keys)
	for _, k := range keys {
		in.into.note(in.into.place(k), in.id)
	}
	in.waiting = 0
}
