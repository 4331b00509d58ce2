package httpguard

import (
	"bytes"
	"io"
)

// maxAdmitted is one byte more than the longest body that a user of [Room.Admit] takes.
const maxAdmitted = 64<<20 + 1

// Admit is [Room.Receive] as a reader, which receives the body when it is first read.
func (r *Room) Admit(body io.ReadCloser) (counted io.ReadCloser, release func()) {
	b := &admitted{ReadCloser: body, room: r, release: func() {}}
	return b, func() { b.release() }
}

type admitted struct {
	io.ReadCloser
	room     *Room
	release  func()
	received io.Reader
	err      error
}

func (b *admitted) Read(into []byte) (int, error) {
	if b.received == nil {
		var data []byte
		data, b.release, b.err = b.room.Receive("", io.LimitReader(b.ReadCloser, maxAdmitted))
		b.received = io.MultiReader(bytes.NewReader(data), b.ReadCloser)
	}
	if b.err != nil {
		return 0, b.err
	}
	return b.received.Read(into)
}
