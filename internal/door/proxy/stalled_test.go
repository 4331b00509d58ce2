package proxy_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/vouchgate/vouchgate/internal/door/proxy"
)

func TestStalledUploadsTakeNoSlots(t *testing.T) {
	const stalled = 1100 // more than may be under way
	proxy := proxy.New(newRig(t, "").config)
	post := func(body io.Reader) int {
		answer := httptest.NewRecorder()
		proxy.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/v1/chat/completions", body))
		return answer.Code
	}
	var uploads sync.WaitGroup
	defer uploads.Wait()
	for i := range stalled {
		body, sender := io.Pipe()
		defer sender.CloseWithError(io.ErrUnexpectedEOF)
		uploads.Go(func() {
			post(body)
			_ = body.Close() // or the sender would wait for a request that was refused
		})
		if _, err := io.WriteString(sender, "{"); err != nil {
			t.Fatalf("upload %d was refused", i)
		}
	}
	if status := post(strings.NewReader(`{"messages":[{"role":"user","content":"Hello"}]}`)); status != http.StatusOK {
		t.Errorf("status %d", status)
	}
}
