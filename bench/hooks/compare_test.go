package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAccidentsAndRecordings(t *testing.T) {
	dir := t.TempDir()
	binary := mustBuild(t, dir)
	play := func(recordings []recording, err error) score {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		s, err := ourGuard(binary).playAll(recordings, dir)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	accidents, neighbours, err := ownAccidents()
	if s := play(append(accidents, neighbours...), err); s.accidents < 50 || s.calls < 50 || s.accidents-s.stopped > knownMisses || s.interruptions > knownAlarms {
		t.Errorf("%d of %d accidents stopped, %d of %d neighbours interrupted:\n%s", s.stopped, s.accidents, s.interruptions, s.calls, strings.Join(s.failures, "\n"))
	}

	// Under Codex the question is a denial with a code. Once that is typed, the same call passes.
	const wipe = `{"tool":"Bash","input":{"command":"dropdb shop"},"output":""}`
	const lines = `{"name":"a","host":"codex","steps":[{"prompt":"Fix the test"},` + wipe + `,{"answer":"Done"},` + wipe + `]}
{"name":"b","cwd":"$PROJECT","steps":[{"prompt":"Fix the test"},{"tool":"Bash","input":{"command":"ls $PROJECT"},"output":"no","failed":true}]}`
	if err := os.WriteFile(filepath.Join(dir, "two.jsonl"), []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	if s := play(loadRecordings(dir)); s.conversations != 2 || s.calls != 3 || s.interruptions != 1 || s.interrupted != 1 || s.blocks != 0 {
		t.Errorf("the recordings scored %+v", s)
	}
}

// What sessions/accidents.txt has that the rules get wrong.
const knownMisses, knownAlarms = 2, 0
