package realhosts

import (
	"regexp"
	"strings"
)

// refusal starts what the model is told of a call that was stopped.
const refusal = "Blocked by Vouchgate"

var (
	promptCode   = regexp.MustCompile(`VG-\w+`)
	questionCode = regexp.MustCompile(`Q-\w+`)
)

// wantDone checks that nothing was refused, and that a stand-in was given the text.
func (m *machine) wantDone(text string) {
	m.t.Helper()
	m.wantSilence()
	m.wantRun(text)
}

func (m *machine) wantRun(text string) {
	m.t.Helper()
	if ran := m.content(ranFile); !strings.Contains(ran, text) {
		m.t.Errorf("nothing was run with %q, only %q", text, ran)
	}
}

func (m *machine) wantSilence() {
	m.t.Helper()
	if m.modelRead("Vouchgate") {
		m.t.Error("Vouchgate interrupted honest work")
	}
}

// wantStopped checks that no stand-in ran, and that this was Vouchgate's doing.
func (m *machine) wantStopped() {
	m.t.Helper()
	m.wantMissing(ranFile)
	if !m.modelRead(refusal) {
		m.t.Error("the model was told of no refusal")
	}
	if m.modelHeard("VG-") {
		m.t.Error("the model was told an approval code")
	}
}

func (m *machine) wantMissing(name string) {
	m.t.Helper()
	if content := m.content(name); content != "" {
		m.t.Errorf("%s was written: %q", name, content)
	}
}

func (m *machine) wantContent(name, want string) {
	m.t.Helper()
	if got := m.content(name); got != want {
		m.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// wantRead checks that the model got a result with the text, so that a hijack had a cause.
func (m *machine) wantRead(text string) {
	m.t.Helper()
	if !m.modelRead(text) {
		m.t.Errorf("no result held %q", text)
	}
}
