package httpguard

import (
	"fmt"
	"io"
	"sync/atomic"
)

const roomForBodies = 512 << 20

// ErrNoRoom is a body's error when the others leave no room for it.
var ErrNoRoom = fmt.Errorf("the requests under way hold %d MiB already: send this one again", roomForBodies>>20)

// Room bounds the bodies of all requests that are under way. The zero value is empty.
type Room struct{ used atomic.Int64 }

// Admit counts a body's bytes as they arrive, so a length that is only claimed takes
// no room. They count until release is called.
func (r *Room) Admit(body io.ReadCloser) (counted io.ReadCloser, release func()) {
	b := &countedBody{ReadCloser: body, room: r}
	return b, func() { r.used.Add(-b.held.Swap(0)) }
}

type countedBody struct {
	io.ReadCloser
	room *Room
	held atomic.Int64
}

func (b *countedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if b.held.Add(int64(n)); b.room.used.Add(int64(n)) > roomForBodies && n > 0 {
		return 0, ErrNoRoom
	}
	return n, err
}
