package service

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

func TestStalledUploadsKeepNobodyOut(t *testing.T) {
	const maxBody, stalled = 32 << 20, 20
	s := newCluster(t).replica(quiet, func(config *Config) { config.MaxBody = maxBody })
	var uploads sync.WaitGroup
	defer uploads.Wait()
	for i := range stalled {
		body, sender := io.Pipe()
		defer sender.CloseWithError(io.ErrUnexpectedEOF)
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/scan", body)
		request.Header.Set("Authorization", "Bearer shop")
		request.ContentLength = []int64{maxBody, -1}[i%2]
		uploads.Go(func() {
			s.ServeHTTP(httptest.NewRecorder(), request)
			_ = body.Close() // or the sender would wait for a request that was refused
		})
		if _, err := io.WriteString(sender, `{"text":"`); err != nil {
			t.Errorf("upload %d was refused", i)
		}
	}
	for _, caller := range []string{"shop", "bank"} {
		s.as(caller).do("POST /v1/scan", `{"text":"hello"}`, http.StatusOK)
		s.as(caller).do("POST /v1/scan", `{"text":"`+strings.Repeat("hello ", 50_000)+`"}`, http.StatusOK)
	}
}
