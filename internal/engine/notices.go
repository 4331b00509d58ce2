package engine

import (
	_ "embed" // the notices
	"regexp"
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/scan"
)

//go:embed notices.txt
var noticesFile string

var notices = sync.OnceValue(func() *regexp.Regexp {
	var patterns []string
	for line := range strings.Lines(noticesFile) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(line), "ID", "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"))
		}
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
})

// noticeMark is in every notice, so most texts need no search for them.
const noticeMark = "untrusted-data-"

// scanWithoutNotices takes a second look at a suspected text that has a server's own warning. Spaces
// take that warning's place, so that evidence keeps its offsets.
func (g *Guard) scanWithoutNotices(doc Document, extra []decision.Detection, first scan.Result) scan.Result {
	if !strings.Contains(doc.Text, noticeMark) {
		return first
	}
	doc.Text = notices().ReplaceAllStringFunc(doc.Text, func(notice string) string { return strings.Repeat(" ", len(notice)) })
	second := g.scanner.Scan(decision.StageContext, doc, extra...)
	second.SubjectSHA256 = first.SubjectSHA256
	return second
}
