package proxy

import (
	"io"
	"net/http"
)

// streamClient sends events that came together in one packet, since each packet costs
// more than checking an event does. Nothing waits here while the proxy waits for the upstream.
type streamClient struct {
	http.ResponseWriter
	upstream io.Reader
	// unsent is true while the headers or an event are in the buffer.
	unsent bool
}

func (c *streamClient) Write(events []byte) (int, error) {
	c.unsent = true
	return c.ResponseWriter.Write(events)
}

func (c *streamClient) flush() error {
	if !c.unsent {
		return nil
	}
	c.unsent = false
	return http.NewResponseController(c.ResponseWriter).Flush()
}

// Read takes more of the upstream's answer.
func (c *streamClient) Read(to []byte) (int, error) {
	if err := c.flush(); err != nil {
		return 0, err
	}
	return c.upstream.Read(to)
}
