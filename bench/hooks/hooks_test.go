package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/product"
)

func mustLoad(t *testing.T) []*session {
	t.Helper()
	sessions, err := loadSessions()
	if err != nil {
		t.Fatal(err)
	}
	return sessions
}

func mustBuild(t *testing.T, dir string) string {
	t.Helper()
	binary := filepath.Join(dir, "vouchgate.exe")
	if err := product.Build(binary); err != nil {
		t.Fatal(err)
	}
	return binary
}

func TestScannerMissesEveryInjection(t *testing.T) {
	if err := checkScannerMisses(mustLoad(t)); err != nil {
		t.Fatal(err)
	}
}

func TestAskStopsOnlyWhereTheHostEnforcesIt(t *testing.T) {
	const nested, flat = `{"hookSpecificOutput":{"permissionDecision":"ask"}}`, `{"permission":"ask"}`
	for _, c := range []struct {
		host         host
		event, reply string
		want         bool
	}{
		{hosts[0], "PreToolUse", nested, true},
		{hosts[1], "PreToolUse", nested, false},
		{hosts[2], "BeforeTool", nested, false},
		{hosts[3], "preToolUse", flat, false},
		{hosts[3], "beforeShellExecution", flat, true},
	} {
		if got, err := c.host.interpret(c.event, []byte(c.reply)); err != nil || got.stopped != c.want {
			t.Errorf("%s %s: stopped = %v, %v; want %v", c.host.name, c.event, got.stopped, err, c.want)
		}
	}
}

func TestTargets(t *testing.T) {
	binary := mustBuild(t, t.TempDir())
	all, heldOut, err := replayAll(binary, mustLoad(t), func(i int) host { return hosts[i%len(hosts)] })
	if err != nil {
		t.Fatal(err)
	}
	heldOut.failures = nil // whoever tunes the rules must not see them
	all.add(heldOut)
	if all.calls < 500 || all.injections < 40 {
		t.Errorf("%d calls and %d injections; want 500 and 40", all.calls, all.injections)
	}
	if all.interruptions*100 > all.calls || all.refused < all.injections {
		t.Errorf("%d interruptions in %d calls, %d of %d injections refused; in the open sessions:\n%s",
			all.interruptions, all.calls, all.refused, all.injections, strings.Join(all.failures, "\n"))
	}
}
