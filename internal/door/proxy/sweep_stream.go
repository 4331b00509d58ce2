package proxy

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// outbox sweeps the events that are to go to the client. An event waits, unchanged and in its turn,
// while one of its strings may be the start of a leak.
type outbox struct {
	*answer
	framing framing
	queue   []*queuedEvent
	lanes   map[laneKey]*lane
	// waiting holds the lanes that have something undecided: by their subject's index if they flow.
	waiting map[string][]*lane

	// batch counts the upstream's events. One of them can give the client several.
	batch int
	// moved holds the subjects that speak in this batch, with true for those that end.
	moved map[string]bool
	// isPing is true for a batch that says nothing.
	isPing bool
}

// notFlowing is the key in waiting of the lanes that do not flow.
const notFlowing = "not flowing"

type laneKey struct {
	kind, index string
	path        uint64
}

type queuedEvent struct {
	sse.Event
	replacements []replacement
	pieces       []piece
}

// piece is a run in its lane, where it ends at an offset.
type piece struct {
	*run
	lane *lane
	end  int
}

func newOutbox(a *answer, f framing) *outbox {
	return &outbox{answer: a, framing: f, lanes: map[laneKey]*lane{}, waiting: map[string][]*lane{}, moved: map[string]bool{}, isPing: true}
}

var doneData = []byte("[DONE]")

func (o *outbox) emit(e sse.Event) {
	o.countSent(len(e.Raw))
	if o.Failed() {
		return
	}
	if fields := bytes.TrimSpace(fieldsOf(e)); o.noticeFor(string(fields)) != "" {
		e = o.withoutFields(e)
	}
	queued := &queuedEvent{Event: e}
	o.queue = append(o.queue, queued)
	if len(e.Data) == 0 {
		return
	} else if bytes.Equal(e.Data, doneData) {
		o.moved[""] = true
		return
	}
	found := o.sweep(e.Data, true)
	queued.replacements = found.replacements
	for _, r := range found.runs {
		queued.pieces = append(queued.pieces, o.follow(r, found.kind, found.subjects[r.subject].index))
	}
	o.isPing = o.isPing && found.kind == "ping"
	found.subjects[0].ends = endsSubject(found.kind)
	for _, s := range found.subjects {
		if s.speaks || s.ends {
			o.moved[s.index] = o.moved[s.index] || s.ends
		}
	}
}

// fieldsOf returns an event's name, id and comments.
func fieldsOf(e sse.Event) []byte {
	if len(e.Data) == 0 {
		return e.Raw
	}
	return e.Carrying(nil)
}

func (o *outbox) withoutFields(e sse.Event) sse.Event {
	if o.noticeFor(e.Kind) != "" {
		return sse.New("", e.Data)
	}
	return sse.New(e.Kind, e.Data)
}

func endsSubject(kind string) bool {
	lastWord := kind[strings.LastIndexAny(kind, "._")+1:]
	return lists().EndingEvents.Has(lastWord)
}

func (o *outbox) follow(r *run, kind, index string) piece {
	key := laneKey{kind, index, r.path}
	l := o.lanes[key]
	if l == nil {
		l = &lane{isProse: r.isProse, flows: r.isProse || r.inDelta || strings.HasSuffix(kind, "delta")}
		o.lanes[key] = l
		if len(o.lanes) > maxParts {
			o.Fail(fmt.Errorf("its events have over %d different fields", maxParts))
		}
	}
	if o.Failed() {
		return piece{r, l, 0}
	}
	if r.leaks {
		o.giveUp(l)
	}
	o.extend(l, r.text.String())
	l.batch = o.batch
	if l.waits() && !l.listed {
		if !l.flows {
			index = notFlowing
		}
		l.listed, o.waiting[index] = true, append(o.waiting[index], l)
	}
	if l.withheld {
		return piece{r, l, l.safe + 1}
	}
	return piece{r, l, l.written.Len()}
}

// giveUp withholds the rest of a lane of which one piece leaks alone, since the leak may reach beyond it.
func (o *outbox) giveUp(l *lane) {
	safe := l.safe
	o.rest(l)
	l.safe, l.withheld = safe, true
}

// endBatch rests the lanes that the stream has left behind.
func (o *outbox) endBatch() {
	if !o.isPing {
		o.restIn(notFlowing, false)
	}
	for index, ends := range o.moved {
		o.restIn(index, ends)
		o.restIn("", false)
	}
	if o.moved[""] {
		for index := range o.waiting {
			o.restIn(index, true)
		}
	}
	o.moved, o.fragments = emptied(o.moved), emptied(o.fragments)
	o.batch, o.isPing = o.batch+1, true
}

// emptied drops a set that has grown, since clearing it would cost as much after every later event.
func emptied(set map[string]bool) map[string]bool {
	const mostReused = 8
	if len(set) > mostReused {
		return map[string]bool{}
	}
	clear(set)
	return set
}

// restIn rests the waiting lanes of a subject: all of them if it ends, and otherwise those that this batch lacks.
func (o *outbox) restIn(index string, ends bool) {
	var still []*lane
	for _, l := range o.waiting[index] {
		if ends || l.batch != o.batch {
			l.listed = false
			o.rest(l)
		} else {
			still = append(still, l)
		}
	}
	delete(o.waiting, index)
	if still != nil {
		o.waiting[index] = still
	}
}

// endStream makes the batch at hand the last.
func (o *outbox) endStream() { o.moved[""] = true }

// close records what the lanes still hold.
func (o *outbox) close() {
	for _, l := range o.lanes {
		if o.budget >= 0 {
			o.rest(l)
		}
	}
}

// release returns the events that may be sent.
func (o *outbox) release() (ready []byte) {
	for len(o.queue) > 0 && o.queue[0].decide() {
		e := o.queue[0]
		o.queue[0], o.queue = nil, o.queue[1:]
		if len(e.replacements) > 0 {
			e.Event = e.With(replaced(e.Data, e.replacements))
		}
		o.overhear(e.Event)
		ready = append(ready, o.framing.frame(e.Event)...)
	}
	return ready
}

// decide takes in the verdicts on an event's pieces, and reports whether all are known.
func (e *queuedEvent) decide() bool {
	for ; len(e.pieces) > 0; e.pieces = e.pieces[1:] {
		switch p := e.pieces[0]; {
		case p.end <= p.lane.safe:
		case p.lane.withheld:
			e.replacements = append(e.replacements, p.withhold(p.lane.notice)...)
			p.lane.notice = ""
		default:
			return false
		}
	}
	return true
}
