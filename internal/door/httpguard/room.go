package httpguard

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	roomForBodies = 512 << 20
	// A body is read in pieces. One that ends within its first piece takes no room, so
	// usual requests pass however full the room is.
	pieceBytes = 64 << 10
	// A body has stalled once it is patience behind the pace at which its size would
	// arrive again in paceTime. The more room one holds, the faster one must send.
	patience, paceTime = time.Second, 32 * time.Second
)

// ErrNoRoom is a body's error when the others leave no room for it.
var ErrNoRoom = fmt.Errorf("too many large requests are under way (the room is %d MiB): send this one again", roomForBodies>>20)

// Room bounds the bodies of all requests that are under way. Bytes count once they have
// arrived. When it is full, stalled bodies are dropped, and then the newest, so that
// some always finish. The zero value is empty.
type Room struct {
	size int64 // 0 stands for roomForBodies

	mu       sync.Mutex
	used     int64
	byCaller map[string]int64
	arriving []*upload // oldest first
}

// NewRoom returns a room in which one caller can send a body of the given size.
func NewRoom(largestBody int64) *Room { return &Room{size: max(roomForBodies, 2*largestBody)} }

// upload is one body. The room keeps its pieces, and so can free them while the
// request still waits for its sender.
type upload struct {
	caller  string
	pieces  [][]byte
	held    int64
	dropped bool
	// onPaceUntil is the moment up to which its bytes have kept the pace.
	onPaceUntil time.Time
}

func (u *upload) stalled() bool { return time.Since(u.onPaceUntil) >= patience }

// Receive reads a body to its end. The bytes count until release is called, which is
// needed after an error too. A caller may fill half of the room; "" is no one caller.
func (r *Room) Receive(caller string, body io.Reader) (data []byte, release func(), err error) {
	piece, err := io.ReadAll(io.LimitReader(body, pieceBytes))
	if err != nil || len(piece) < pieceBytes {
		return piece, func() {}, err
	}
	u := r.begin(caller)
	release = func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.drop(u)
	}
	for err == nil && len(piece) > 0 {
		if err = r.keep(u, piece); err == nil {
			piece, err = nextPiece(body)
		}
	}
	if err == nil {
		data, err = r.finish(u)
	}
	if err != nil {
		release()
	}
	return data, release, err
}

// nextPiece returns an empty piece at the end of the body. It leaves the spare bytes without which a buffer would grow.
func nextPiece(body io.Reader) ([]byte, error) {
	piece := bytes.NewBuffer(make([]byte, 0, pieceBytes))
	_, err := piece.ReadFrom(io.LimitReader(body, pieceBytes-bytes.MinRead))
	return piece.Bytes(), err
}

func (r *Room) begin(caller string) *upload {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byCaller == nil {
		r.byCaller = map[string]int64{}
	}
	u := &upload{caller: caller, onPaceUntil: time.Now()}
	r.arriving = append(r.arriving, u)
	return u
}

// keep waits once for room, which is long enough to see whether the others have stalled.
func (r *Room) keep(u *upload, piece []byte) error {
	if r.add(u, piece) {
		return nil
	}
	time.Sleep(patience)
	if r.add(u, piece) {
		return nil
	}
	return ErrNoRoom
}

func (r *Room) add(u *upload, piece []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	size := int64(len(piece))
	if u.dropped || !r.makeRoom(u, size) {
		return false
	}
	u.pieces = append(u.pieces, piece)
	u.held, r.used = u.held+size, r.used+size
	r.byCaller[u.caller] += size
	earned := paceTime * time.Duration(size) / time.Duration(u.held)
	u.onPaceUntil = u.onPaceUntil.Add(min(earned, time.Since(u.onPaceUntil))) // nothing is saved up
	return true
}

// makeRoom drops other bodies until u can grow by size, and reports whether it can.
func (r *Room) makeRoom(u *upload, size int64) bool {
	capacity := cmp.Or(r.size, roomForBodies)
	for {
		overShare := u.caller != "" && r.byCaller[u.caller]+size > capacity/2
		if !overShare && r.used+size <= capacity {
			return true
		}
		other := r.firstToGo(u, overShare)
		if other == nil {
			return false
		}
		r.drop(other)
	}
}

// firstToGo returns the body that gives way to u: a stalled one, or else, if u
// keeps its own pace, the newest of those that began after it.
func (r *Room) firstToGo(u *upload, sameCaller bool) (newest *upload) {
	outranks := false
	for _, other := range r.arriving {
		switch {
		case other == u:
			outranks = !u.stalled()
		case other.held == 0, sameCaller && other.caller != u.caller:
		case other.stalled():
			return other
		case outranks:
			newest = other
		}
	}
	return newest
}

// finish hands over a whole body, which can no longer be dropped.
func (r *Room) finish(u *upload) ([]byte, error) {
	r.mu.Lock()
	pieces, dropped := u.pieces, u.dropped
	r.leave(u)
	r.mu.Unlock()
	if dropped {
		return nil, ErrNoRoom
	}
	return bytes.Join(pieces, nil), nil
}

func (r *Room) leave(u *upload) {
	u.pieces = nil
	r.arriving = slices.DeleteFunc(r.arriving, func(other *upload) bool { return other == u })
}

func (r *Room) drop(u *upload) {
	r.leave(u)
	r.used -= u.held
	if r.byCaller[u.caller] -= u.held; r.byCaller[u.caller] == 0 {
		delete(r.byCaller, u.caller)
	}
	u.held, u.dropped = 0, true
}
