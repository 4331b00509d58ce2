package mcp

import (
	"errors"
	"io"

	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

const eventStream = "text/event-stream"

func readEvents(stream io.Reader, handle func(sse.Event) error) error {
	err := sse.Read(stream, maxMessage, handle)
	if errors.Is(err, sse.ErrTooLarge) {
		return errTooLarge
	}
	return err
}
