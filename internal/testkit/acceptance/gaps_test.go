package acceptance

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// excuse lets a door fail a conversation that testdata/gaps.txt lists, and only fail it.
func excuse(t *testing.T, gap, fault string) string {
	text, err := os.ReadFile("testdata/gaps.txt")
	must(t, err)
	switch listed := slices.Contains(strings.Split(string(text), "\n"), gap); {
	case listed && fault == "":
		return "this passes: remove its line from testdata/gaps.txt\nCLOSED " + gap
	case listed:
		t.Log("a known gap: " + fault)
		return ""
	case fault != "":
		return fault + "OPEN " + gap
	}
	return ""
}
