package proxy_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

func TestNothingWaitsInTheProxyWhileTheUpstreamIsSilent(t *testing.T) {
	r, goOn := newRig(t, ""), make(chan struct{})
	r.serve(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-goOn:
			fmt.Fprint(w, events(chunk(`{"role":"assistant"}`)))
			_ = http.NewResponseController(w).Flush()
			<-request.Context().Done()
		case <-request.Context().Done():
		}
	})
	client := http.Client{Timeout: time.Minute}
	response, err := client.Post(r.url+string(scripted.Chat), "application/json", strings.NewReader(conversation(scripted.Chat, true).User(task).Body()))
	if err != nil {
		t.Fatal("the headers were held back:", err)
	}
	defer func() { _ = response.Body.Close() }()
	close(goOn)
	if !reaches(response.Body, "assistant") {
		t.Error("an event without words was held back")
	}
}
