package index

import (
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// indexer takes one text into the index: its tokens, its words, and which word
// followed which. Keys go in by batches, which overlaps the waits for memory.
type indexer struct {
	batcher ident.Batcher
	into    *Index
	sent    *Echo
	id      SourceID
	how     Reach

	words     [ident.BatchSize]looseKey
	marks     [ident.BatchSize]uint32
	marked    [ident.BatchSize]markedWord
	sentence  sentence
	quotation [maxQuoted]byte
	// lastCue and lastEnd are the cue of the last word, and where it ends.
	lastCue cue
	lastEnd int
	// chained is true once a word has been read, which the next one follows.
	chained  bool
	last     looseKey
	lastMark uint32
	// lastLeading is from [hasher.wordKeys], or zero if the last word cannot be an echo.
	lastLeading Key

	names [maxSteps]string

	others  [64]looseKey
	waiting int
}

var indexers = sync.Pool{New: func() any { return new(indexer) }}

func (x *Index) addSuspects(text string, id SourceID, how Reach, sent *Echo) {
	if x.skipsSuspects {
		return
	}
	x.suspects.textBytes += len(text)
	x.recent.count(len(text))
	in, _ := indexers.Get().(*indexer)
	in.into, in.sent, in.id, in.how, in.chained = x, sent, id, how, false
	in.lastCue, in.lastEnd, in.sentence = 0, 0, sentence{}
	in.batcher.Scan(text, in)
	in.endSentence()
	if how == Everything && len(text) <= maxQuoted && strings.Contains(text, " ") {
		in.storeMarks([]looseKey{x.quotedKey(ident.Squeeze(text))}, anyVerb)
	}
	in.flush()
	in.into, in.sent = nil, nil
	indexers.Put(in)
}

// Words implements [ident.Sink].
func (in *indexer) Words(text string, spans []ident.Span) {
	if in.how != Everything {
		return
	}
	words, marks, t, hash := in.words[:len(spans)], in.marks[:len(spans)], &in.into.suspects, &in.into.hash
	for i, at := range spans {
		var w word
		if rest, n := text[at.Start:], at.End-at.Start; n <= packedBytes && len(rest) >= packedBytes {
			w = hash.packedWord(eightBytes(rest)&packedMasks[n][0], eightBytes(rest[8:])&packedMasks[n][1])
		} else {
			w = hash.word(rest[:n])
		}
		words[i], marks[i] = w.key, w.mark
	}
	t.prepare(words)
	var lastSlot *slot
	if in.chained {
		lastSlot = t.find(in.last)
	}
	last, lastMark, lastLeading, lastEchoed := in.last, in.lastMark, in.lastLeading, false
	cueOf, marked := cues(), in.marked[:0]
	lastCue, lastEnd := in.lastCue, in.lastEnd
	for i, k := range words {
		current := t.place(k)
		var own, leading Key
		echoed := in.sent.mayHave(k)
		if echoed {
			own, leading = hash.wordKeys(text[spans[i].Start:spans[i].End])
			echoed = in.sent.has(own)
		}
		if !echoed {
			t.note(current, in.id)
		}
		pairEchoed := echoed && lastLeading != 0 && in.sent.has(lastLeading^own) || in.sent.Rendering && (echoed || lastEchoed)
		paired, currentCue, start := lastSlot != nil && !pairEchoed, *cueOf.at(marks[i]), spans[i].Start
		if paired {
			bit := pairBit(lastMark, marks[i])
			lastSlot.addPair(bit)
			current.addPair(bit)
		}
		if ascii.IsDigit(text[start]) && spans[i].End-start <= maxSmallNumber {
			currentCue |= cueCommon
		}
		if currentCue|lastCue&cueCommon != 0 || start != lastEnd+1 || text[lastEnd] != ' ' {
			marked = append(marked, markedWord{spans[i], lastEnd, last, k, lastCue, currentCue, paired, echoed})
		}
		lastEnd = spans[i].End
		last, lastMark, lastLeading, lastEchoed, lastCue, lastSlot = k, marks[i], leading, echoed, currentCue, current
	}
	in.chained, in.last, in.lastMark, in.lastLeading = true, last, lastMark, lastLeading
	in.lastCue, in.lastEnd = lastCue, lastEnd
	for i := range marked { // only now, since a new key may move the slots
		in.noteMarked(text, &marked[i])
	}
}

// Token implements [ident.Sink].
func (in *indexer) Token(form ident.Form, token string) {
	hash := &in.into.hash
	switch {
	case form != ident.Path:
		if k := hash.token(form, token); !in.sent.mayHave(k) || !in.sent.hasToken(form, token) {
			in.add(k)
		}
	case in.how == Addresses:
	case in.how == Identifiers && ident.IsOneStep(token) && !strings.ContainsAny(token, "./\\~_-"): // "move it to another project"
	case in.how == Identifiers && isTopFolder(token): // to mention /home chooses none of the user's files
	case ident.IsOneStep(token):
		if step := (run{[]string{token}, looseKey(0).then(hash.loose(token))}); !in.sent.hasRun(asPath, step) {
			in.add(step.pathKey())
		}
	default:
		if in.sent.Resolving { // that asks which paths are known
			in.flush()
		}
		in.into.addPath(hash.steps(ident.FoldedSegments(in.names[:0], token)), in.id, in.sent)
	}
}

func (in *indexer) add(k looseKey) {
	in.others[in.waiting] = k
	in.waiting++
	if in.waiting == len(in.others) {
		in.flush()
	}
}

func (in *indexer) flush() {
	keys, t := in.others[:in.waiting], &in.into.suspects
	t.prepare(keys)
	for _, k := range keys {
		t.note(t.place(k), in.id)
	}
	in.waiting = 0
}
