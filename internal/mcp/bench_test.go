package mcp

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/ledger"
)

// BenchmarkCall measures a call and its result through the relay, with the
// audit file on. The text comes twice, as the filesystem server sends it.
func BenchmarkCall(b *testing.B) {
	const sentence = "The committee met on Tuesday and agreed to move the review to the spring.\n"
	for name, size := range map[string]int{"small": len(sentence), "1MB": 1 << 20} {
		b.Run(name, func(b *testing.B) {
			b.Setenv("VOUCHGATE_HOME", b.TempDir())
			audit, err := ledger.Open(filepath.Join(b.TempDir(), "audit.jsonl"), nil, ledger.Config{})
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = audit.Close() }()
			s := newScript(b, vouchgate.WithAudit(audit))
			text := strings.Repeat(sentence, size/len(sentence))
			call := []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read_note","arguments":{"path":"notes/a.md"}}}`)
			answer := fmt.Appendf(nil, `{"result":{"content":[{"type":"text","text":%[1]q}],"structuredContent":{"content":%[1]q}},"jsonrpc":"2.0","id":1}`, text)
			b.ReportAllocs()
			for b.Loop() {
				s.decisions = s.decisions[:0]
				if s.FromClient(b.Context(), call).Forward == nil || s.FromServer(b.Context(), answer).Forward == nil {
					b.Fatal("refused")
				}
			}
		})
	}
}
