package mcp

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/ledger"
)

// BenchmarkCall measures a call and its result through the relay, with the
// ledger on. The fastest run is reported too, as it varies least on a busy machine.
func BenchmarkCall(b *testing.B) {
	book := megabyteOf(b, "src/testdata/Isaac.Newton-Opticks.txt")
	var records []dict
	for line := range strings.Lines(book[:len(book)*2/3]) {
		records = append(records, dict{"id": len(records), "line": line})
	}
	data := jsonx.Encode(dict{"records": records})
	repeated := func(text string) dict {
		return dict{"content": []dict{textBlock(text)}, "structuredContent": dict{"content": text}}
	}
	for _, c := range []struct {
		name   string
		result dict
	}{
		{"small", repeated(book[:200])},
		{"1MB", dict{"content": []dict{textBlock(book)}}},
		{"1MB-repeated", repeated(book)},
		{"1MB-html", repeated(megabyteOf(b, "doc/go_spec.html"))},
		{"1MB-records", dict{"content": []dict{textBlock(string(data))}, "structuredContent": json.RawMessage(data)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			benchmarkCall(b, fmt.Appendf(nil, `{"result":%s,"jsonrpc":"2.0","id":1}`, jsonx.Encode(c.result)))
		})
	}
}

func benchmarkCall(b *testing.B, answer []byte) {
	b.Setenv("VOUCHGATE_HOME", b.TempDir())
	audit, err := ledger.Open(filepath.Join(b.TempDir(), "audit.jsonl"), nil, ledger.Config{})
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = audit.Close() }()
	s := newScript(b, vouchgate.WithAudit(audit))
	call := []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_note","arguments":{"path":"notes/a.md"}}}`)
	fastest := time.Hour
	b.ReportAllocs()
	for b.Loop() {
		if s.decisions = s.decisions[:0]; len(answer) > 16<<10 {
			s.Relay = NewRelay(s.guard, s.guard.NewSession(), s) // in which all the text is new
			s.exchange("tools/list", `{}`, `"result":{"tools":[`+readTool+`]}`)
		}
		start := time.Now()
		if s.FromClient(b.Context(), call).Forward == nil || len(s.FromServer(b.Context(), answer).Forward) != len(answer) {
			b.Fatal("the call was refused or its result changed")
		}
		fastest = min(fastest, time.Since(start))
	}
	b.ReportMetric(float64(fastest), "min-ns")
}

// megabyteOf repeats a file that comes with Go.
func megabyteOf(b *testing.B, name string) string {
	root, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), name))
	if err != nil {
		testenv.Missing(b, "this installation of Go lacks %s", name)
	}
	return strings.ToValidUTF8(strings.Repeat(string(text), 1<<20/len(text)+1)[:1<<20], "")
}
