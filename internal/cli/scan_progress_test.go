package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestProgressFitsTheTerminalAndGivesWayToResults(t *testing.T) {
	var screen strings.Builder
	p := &progress{terminal: &screen, width: func() int { return 20 }}
	p.set("Reading %s", "a-very-long-name.csv")
	p.draw(2 * time.Second)
	fmt.Fprintln(p.around(&screen), "result")
	p.stop()
	if p.draw(3 * time.Second) {
		t.Error("it goes on after stop")
	}
	if want := "\r[2s] Reading a-v…\r" + strings.Repeat(" ", 19) + "\rresult\n"; screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
	if startProgress(&screen, true) != nil {
		t.Error("progress is shown where there is no terminal")
	}
}
