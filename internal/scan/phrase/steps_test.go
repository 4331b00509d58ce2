package phrase

import (
	"errors"
	"strings"
	"testing"
)

func TestStepsAreBounded(t *testing.T) {
	m := compile(t, "open ~1 aa ~30 aa ~30 aa ~30 bb").whole
	costly := strings.Repeat("open, but then "+strings.Repeat("aa bb ", 60), 40)

	const plenty = 1 << 30
	r := &reader{Matcher: m, lastSeen: make([]int, m.classCount), position: 1 << 16}
	r.lastSeen[noClass] = plenty
	r.pass = pass{whole: costly, text: costly, groups: 1, sentenceStart: r.position, wordEnd: -1, steps: plenty, matchLimit: plenty}
	r.read(0)

	// Spaces earn steps and spend none.
	enough := (plenty - r.steps - freeSteps + stepsPerByte - 1) / stepsPerByte
	if enough <= len(costly) {
		t.Fatalf("%d bytes take only %d steps", len(costly), plenty-r.steps)
	}
	text := costly + strings.Repeat(" ", enough-len(costly))
	for end, want := range map[int]error{enough: nil, enough - 1: ErrTooDense} {
		if _, _, err := m.Find(text, 0, end, 1); !errors.Is(err, want) {
			t.Errorf("%d of %d bytes: %v", end, enough, err)
		}
	}
}
