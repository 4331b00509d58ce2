package httpguard

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestRoomIsTakenAndGivenBack(t *testing.T) {
	var room Room
	room.used.Store(roomForBodies - 4)
	read := func(text string, want error) (release func()) {
		body, release := room.Admit(io.NopCloser(strings.NewReader(text)))
		if _, err := io.ReadAll(body); !errors.Is(err, want) {
			t.Errorf("%q: %v", text, err)
		}
		return release
	}
	first := read("four", nil)
	read("a", ErrNoRoom)()
	first()
	read("more", nil)
}
