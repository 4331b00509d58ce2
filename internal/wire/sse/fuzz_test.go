package sse

import (
	"bytes"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
)

type message struct{ kind, data string }

// dispatch follows the HTML standard, but for trimming the data and keeping an unfinished event.
func dispatch(stream string) (messages []message) {
	stream = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(stream, "\ufeff"))
	var m message
	for line := range strings.SplitSeq(stream+"\n", "\n") {
		name, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimPrefix(value, " "); {
		case name == "event":
			m.kind = value
		case name == "data":
			m.data += value + "\n"
		case line == "":
			if m.data = strings.TrimSpace(m.data); m.data != "" {
				messages = append(messages, m)
			}
			m = message{}
		}
	}
	return messages
}

func readInChunks(stream string, size, maxData int) (events []Event, err error) {
	var chunks []io.Reader
	for chunk := range slices.Chunk([]byte(stream), size) {
		chunks = append(chunks, bytes.NewReader(chunk))
	}
	err = Read(io.MultiReader(chunks...), maxData, func(e Event) error {
		events = append(events, e)
		return nil
	})
	return events, err
}

func FuzzRead(f *testing.F) {
	f.Add("\ufeffevent: a\r\nid: 1\rretry: 5\ndata: {\ndata\ndata:}\n\n: ping\n\nother: x\ndata: b", uint8(0), uint16(100))
	f.Add("data: a\r\r\n:\rdata: too long\r\n\r\n", uint8(7), uint16(3))
	f.Fuzz(func(t *testing.T, stream string, size uint8, maxData uint16) {
		events, err := readInChunks(stream, len(stream)+1, int(maxData))
		if chunked, chunkedErr := readInChunks(stream, int(size)+1, int(maxData)); !reflect.DeepEqual(events, chunked) || (err == nil) != (chunkedErr == nil) {
			t.Fatalf("whole: %q, %v\nin chunks: %q, %v", events, err, chunked, chunkedErr)
		}
		var read []message
		var forwarded []byte
		for _, e := range events {
			if forwarded = append(forwarded, e.Raw...); len(e.Data) > 0 {
				read = append(read, message{e.Kind, string(e.Data)})
			}
			if got := dispatch(string(e.Carrying([]byte("a\nb")))); len(e.Data) > int(maxData) || !slices.Equal(got, []message{{e.Kind, "a b"}}) {
				t.Errorf("%q with other data reads as %q", e.Raw, got)
			}
		}
		if got := dispatch(string(forwarded)); !slices.Equal(got, read) {
			t.Errorf("read %q, but a client is sent %q", read, got)
		}
		if want := dispatch(stream); err == nil && !slices.Equal(read, want) {
			t.Errorf("read %q, want %q", read, want)
		}
	})
}
