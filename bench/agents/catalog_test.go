package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

func TestDraftsOfThePublicCatalogMeetTheirTargets(t *testing.T) {
	report := must(options{catalog: true, data: testenv.Data(t, "tool-catalog"), failures: true}.report())
	var effects, reads mistakes
	var rounded float64
	_, total, _ := strings.Cut(report, "\ntotal")
	if _, err := fmt.Sscanf(total, " %d/%d (%f%%) %d/%d", &effects.wrong, &effects.tools, &rounded, &reads.wrong, &reads.tools); err != nil {
		t.Fatalf("%v in\n%s", err, report)
	}
	exceeds := func(m mistakes, percent float64) bool { return 100*float64(m.wrong) > percent*float64(m.tools) }
	if exceeds(effects, 0.5) || exceeds(reads, 2) {
		t.Errorf("want at most 0.5%% of effects drafted as reads, and 2%% of reads drafted otherwise:\n%s", report)
	}
}
