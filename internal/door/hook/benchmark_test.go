package hook

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/policy"
)

// BenchmarkCallAfterResults is for profiling the replay of a session. Whole processes are timed in bench/hooks.
func BenchmarkCallAfterResults(b *testing.B) {
	config := plainConfig(b)
	var p policy.Policy
	if err := p.UseProfiles(string(ClaudeCode)); err != nil {
		b.Fatal(err)
	}
	guard, err := vouchgate.New(vouchgate.WithPolicy(&p))
	if err != nil {
		b.Fatal(err)
	}
	config.Open = func(...string) (*vouchgate.Guard, error) { return guard, nil }
	payload := func(n int) *strings.Reader {
		return strings.NewReader(fmt.Sprintf(`{"session_id":"s","cwd":"/p","hook_event_name":"PreToolUse","tool_name":"Bash",`+
			`"tool_input":{"command":"grep -rn load pkg/part%d | head"},"tool_use_id":"t%[1]d"}`, n))
	}
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	h := &handler{Config: config}
	h.event, _ = readEvent(payload(0), "")
	h.fresh = true
	must(h.locate())
	h.journal, err = openJournal(h.sessionFile, h.load)
	must(err)
	must(h.join(guard))
	n := 0
	for ; n < 1000; n++ {
		var text strings.Builder
		for i := 0; text.Len() < 2048; i++ {
			fmt.Fprintf(&text, "pkg/part%d/file%d.go:%d: // load%d retries when the store is busy.\n", n, i, 7*i+n, 31*n+i)
		}
		h.event, _ = readEvent(payload(n), "")
		h.output.result.Data = encode(object{"stdout": text.String(), "stderr": ""})
		h.unread, err = markUnread(h.sessionFile)
		must(err)
		_, err = h.decide(b.Context())
		must(err)
		_, err = h.record()
		must(err)
	}
	must(h.journal.close())
	for b.Loop() {
		n++
		_, err := Run(b.Context(), payload(n), config)
		must(err)
	}
}
