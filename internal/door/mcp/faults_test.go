package mcp

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

func TestAFloodOfFaultsIsCountedAndHidesNoOther(t *testing.T) {
	s := newScript(t)
	for range 10 * maxRecordedFaults {
		contains(t, s.refused(`{"id":1,"id":2`), string(rule.MCPUnreadable))
		s.FromServer(t.Context(), []byte(`{"id":9,"result":{}}`))
		s.FromServer(t.Context(), []byte(`Server started`))
	}
	s.refused(`{"method":"tools/call"}`)
	if len(s.decisions) != 2*maxRecordedFaults+1 {
		t.Errorf("%d records", len(s.decisions))
	}
	s.decisions = nil
	s.recordFaultsLeftOut(t.Context())
	if len(s.decisions) != 2 || !strings.HasPrefix(s.decisions[0].Detections[0].Reason, "288 more") {
		t.Errorf("at the end: %+v", s.decisions)
	}
}

func TestFaultsAreRecordedAgainInTheNextPeriod(t *testing.T) {
	var counts faultCounts
	kind, start := faultKind{stage: decision.StageTool}, time.Now()
	for range maxRecordedFaults + 3 {
		counts.admit(kind, start)
	}
	if record, leftOut := counts.admit(kind, start.Add(faultPeriod)); !record || leftOut != 3 {
		t.Errorf("recorded %v, after %d left out", record, leftOut)
	}
}

func TestRefusedRequestsReachTheLedgerAndCannotFillIt(t *testing.T) {
	g := listeningGateway(t, "--", os.Args[0], serveArgument)
	c := caller{t, g.url}
	for range maxRecordedFaults + 5 {
		c.post(http.StatusForbidden, initialize, "Origin", "https://page.example")
	}
	c.post(http.StatusUnsupportedMediaType, initialize, "Content-Type", "text/plain")
	g.stop()
	ledger := readFile(t, filepath.Join(g.home, "audit.jsonl"))
	contains(t, ledger, string(rule.MCPTransport), "status 403: ", "status 415: ")
	if records := len(g.toolDecisions(t)); runtime.GOOS != "windows" && (records != maxRecordedFaults+2 || !strings.Contains(ledger, "5 more like this")) {
		t.Errorf("%d records", records) // on Windows the gateway was killed, and wrote no sum
	}
}

func TestARefusedResponseReachesTheLedger(t *testing.T) {
	url := mockServer(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) })
	g := newGateway(t, "--url", url+"?key=not-for-the-record")
	g.Stdin, g.Stdout = strings.NewReader(initialize+"\n"), io.Discard
	must(t, g.Run())
	ledger := readFile(t, filepath.Join(g.home, "audit.jsonl"))
	contains(t, ledger, string(rule.MCPTransport), "redirects")
	if strings.Contains(ledger, "not-for-the-record") {
		t.Errorf("the address is in %s", ledger)
	}
}
