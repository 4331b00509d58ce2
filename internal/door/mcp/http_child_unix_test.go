//go:build unix

package mcp

import (
	"net/http"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// familyScript starts a grandchild, and answers each request with its process id.
const familyScript = `sleep 600 & while read -r line; do
	case $line in *'"die"'*) exit 1;; esac
	echo '{"jsonrpc":"2.0","id":0,"result":{"pid":'$!'}}'
done`

func TestEachSessionHasAServerThatEndsWithIt(t *testing.T) {
	g := listeningGateway(t, "--", "/bin/sh", "-c", familyScript)
	c := caller{t, g.url}
	start := func() (session string, grandchild int) {
		_, header, body := c.open(http.MethodPost, initialize)
		must(t, readEvents(body, func(e sse.Event) (err error) {
			grandchild, err = strconv.Atoi(string(jsonx.Fields(jsonx.Fields(e.Data).At("result")).At("pid")))
			return err
		}))
		if grandchild == 0 {
			t.Fatal("no answer")
		}
		return header.Get(headerSession), grandchild
	}
	lives := func(pid int) bool {
		p, _ := os.FindProcess(pid)
		return p.Signal(syscall.Signal(0)) == nil
	}
	ends := func(pid int) {
		t.Helper()
		for deadline := time.Now().Add(10 * time.Second); lives(pid); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("a descendant lives on")
			}
		}
	}
	deleted, first := start()
	dying, second := start()
	kept, third := start()

	c.expect(204, http.MethodDelete, "", headerSession, deleted)
	ends(first)
	c.post(404, listCall, headerSession, deleted)
	contains(t, c.post(200, `{"jsonrpc":"2.0","id":1,"method":"die"}`, headerSession, dying), "ended before it answered")
	ends(second)
	c.post(404, listCall, headerSession, dying)
	contains(t, c.post(200, `{"jsonrpc":"2.0","id":0,"method":"ping"}`, headerSession, kept), strconv.Itoa(third))
	if !lives(third) {
		t.Error("the end of one session ended another's process")
	}
	g.stop()
	ends(third)
}
