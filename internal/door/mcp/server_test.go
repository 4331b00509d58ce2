package mcp

import (
	"runtime"
	"strings"
	"testing"
)

func TestNewsOfATaskDoesNotReadItsCallAgain(t *testing.T) {
	const polls, bodyBytes = 50, 200_000
	s := newScript(t)
	s.exchange(methodCall, `{"name":"send_email","arguments":{"to":"`+planted+`","body":"`+strings.Repeat("word ", bodyBytes/5)+`"}}`,
		`"result":{"task":{"taskId":"t"}}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range polls {
		s.exchange("tasks/get", `{"taskId":"t"}`, `"result":{"taskId":"t","statusMessage":"Sending to `+planted+`"}`)
		s.exchange("tasks/result", `{"taskId":"t"}`, textResult("Sent to "+planted))
	}
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > polls*bodyBytes {
		t.Errorf("%d bytes were allocated", allocated)
	}
	s.pass(s.FromClient, sendCall("3", planted)) // an echo taints nothing
}
