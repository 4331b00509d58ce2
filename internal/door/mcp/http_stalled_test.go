package mcp

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

func TestStalledUploadsTakeNoSlots(t *testing.T) {
	l := &Listener{}
	c := listenBefore(t, l, answer(`"result":{}`))
	c.post(http.StatusOK, initialize)
	var uploads sync.WaitGroup
	defer uploads.Wait()
	for range maxRequests {
		body, sender := io.Pipe()
		defer sender.CloseWithError(io.ErrUnexpectedEOF)
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, c.url, body)
		request.Header.Set("Content-Type", "application/json")
		uploads.Go(func() {
			l.handle(httptest.NewRecorder(), request)
			_ = body.Close() // or the sender would wait for a request that was refused
		})
		_, err := io.WriteString(sender, "{")
		must(t, err)
	}
	c.post(http.StatusOK, listCall, headerSession, "s1")
}
