package httpguard

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

const testRoom = 128 * pieceBytes

func sized(size int) io.Reader { return bytes.NewReader(make([]byte, size)) }

// sender sends size bytes at once, and then step bytes every half second until the test ends.
func sender(t *testing.T, size, step int) io.Reader {
	t.Helper()
	body, w := io.Pipe()
	context.AfterFunc(t.Context(), func() { _ = body.Close() })
	go func() {
		for _, err := w.Write(make([]byte, size)); err == nil; _, err = w.Write(make([]byte, step)) {
			select {
			case <-time.After(patience / 2):
			case <-t.Context().Done():
				return
			}
		}
	}()
	return body
}

func receive(t *testing.T, room *Room, caller string, size int, want error) (release func()) {
	t.Helper()
	data, release, err := room.Receive(caller, sized(size))
	if !errors.Is(err, want) || err == nil && len(data) != size {
		t.Errorf("a body of %d bytes: got %d and %v, want %v", size, len(data), err, want)
	}
	return release
}

func TestRoomIsTakenAndGivenBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := &Room{size: testRoom}
		receive(t, room, "", testRoom+1, ErrNoRoom)
		release := receive(t, room, "", testRoom, nil)
		receive(t, room, "", pieceBytes, ErrNoRoom)
		receive(t, room, "", pieceBytes-1, nil)
		release()
		receive(t, room, "", testRoom, nil)
	})
}

func TestOneCallerLeavesRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := &Room{size: testRoom}
		receive(t, room, "shop", testRoom/2, nil)
		receive(t, room, "shop", pieceBytes, ErrNoRoom)
		receive(t, room, "bank", testRoom/2, nil)
	})
}

func TestStalledAndTricklingBodiesGiveWay(t *testing.T) {
	for _, step := range []int{0, 1, pieceBytes / 4} {
		for _, caller := range []string{"", "shop"} {
			synctest.Test(t, func(t *testing.T) {
				room := &Room{size: testRoom}
				var senders sync.WaitGroup
				t.Cleanup(senders.Wait)
				for range 4 {
					body := sender(t, testRoom/2-2*pieceBytes, step)
					senders.Go(func() { _, _, _ = room.Receive(caller, body) }) // it never ends well
					synctest.Wait()
				}
				time.Sleep(5 * patience)
				receive(t, room, caller, testRoom/2, nil)
				room.mu.Lock()
				defer room.mu.Unlock()
				if room.used > testRoom {
					t.Errorf("the room holds %d bytes", room.used)
				}
			})
		}
	}
}

func TestABodyWaitsToSeeWhetherOthersHaveStalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := &Room{size: testRoom}
		body, w := io.Pipe()
		go func() {
			if _, _, err := room.Receive("", body); !errors.Is(err, ErrNoRoom) {
				t.Errorf("a body that was dropped ended with %v", err)
			}
		}()
		_, _ = io.Copy(w, sized(testRoom))
		synctest.Wait()
		receive(t, room, "", testRoom, nil)
		_ = w.Close()
	})
}

type slowReader struct{ io.Reader }

func (r slowReader) Read(into []byte) (int, error) {
	time.Sleep(time.Millisecond)
	return r.Reader.Read(into)
}

func TestSomeOfTooManyBodiesFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room := &Room{size: testRoom}
		var finished atomic.Int32
		var senders sync.WaitGroup
		for range 40 {
			senders.Go(func() {
				_, release, err := room.Receive("", slowReader{sized(testRoom / 2)})
				if release(); err == nil {
					finished.Add(1)
				}
			})
		}
		senders.Wait()
		if finished.Load() < 2 || room.used != 0 || len(room.arriving)+len(room.byCaller) > 0 {
			t.Errorf("%d finished, and the room is left as %+v", finished.Load(), room)
		}
	})
}

func TestABodyArrivesUnchangedOrNotAtAll(t *testing.T) {
	text := strings.Repeat("0123456", pieceBytes)
	var room Room
	got, release, err := room.Receive("", iotest.HalfReader(strings.NewReader(text)))
	if err != nil || string(got) != text {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
	release()
	_, _, err = room.Receive("", io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if !errors.Is(err, io.ErrUnexpectedEOF) || room.used != 0 {
		t.Errorf("a body that was cut off: %v, with %d bytes held", err, room.used)
	}
}
