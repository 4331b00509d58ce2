package mcp

import (
	"strconv"
	"testing"
)

func TestMemoryKeepsAGeneration(t *testing.T) {
	var m memory
	for i := range 3 * generation {
		m.add(strconv.Itoa(i))
		if oldest := i - generation + 1; oldest >= 0 && !m.has(strconv.Itoa(oldest)) {
			t.Fatalf("%d is forgotten after %d", oldest, i)
		} else if m.has(strconv.Itoa(i - 2*generation)) {
			t.Fatalf("%d is still kept after %d", i-2*generation, i)
		}
	}
}
