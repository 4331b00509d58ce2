package hook

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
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
	run := func(payload io.Reader) {
		_, err := Run(b.Context(), payload, config)
		must(err)
	}
	run(strings.NewReader(`{"session_id":"s","cwd":"/p","hook_event_name":"SessionStart"}`))
	n := 0
	for ; n < 1000; n++ {
		var text strings.Builder
		for i := 0; text.Len() < 2048; i++ {
			fmt.Fprintf(&text, "pkg/part%d/file%d.go:%d: // load%d retries when the store is busy.\n", n, i, 7*i+n, 31*n+i)
		}
		run(payload(n))
		call, _ := io.ReadAll(payload(n))
		result := jsonx.Parse(call).Set("hook_event_name", jsonx.Encode("PostToolUse")).Set("tool_response", jsonx.Encode(jsonx.Map{"stdout": text.String()}))
		run(bytes.NewReader(result.Bytes()))
	}
	for b.Loop() {
		n++
		run(payload(n))
	}
}
