// Package cut takes the sentences that a scan has pointed at out of a text.
//
// A scan reads all the strings of a message as one text, with line breaks between them, and each
// door joins them in its own way. A [Plan] therefore knows lines, not offsets, and applies to
// the whole text as well as to any one string of it.
package cut

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// Notice stands in the place of what was cut. It needs no escape in JSON, and has no word that
// makes a scanner take the text around it for a discussion of attacks.
const Notice = "[suspect text removed by Vouchgate]"

// Plan holds what is to stand in the place of some lines.
type Plan map[string]string

// encodings are the disguises in which the ends of a sentence cannot be seen.
var encodings = []unmask.Disguise{
	unmask.Base64, unmask.Base32, unmask.Hex, unmask.CharacterCodes, unmask.Percent, unmask.QuotedPrintable, unmask.Rot13, unmask.Reversal,
}

// Sentences plans to cut each sentence that a detection touches. It reports false if one cannot be located.
func Sentences(text string, detections []decision.Detection) (Plan, bool) {
	var spans []unmask.Span
	for i := range detections {
		e := &detections[i].Evidence
		encoded := slices.ContainsFunc(e.Disguises, func(name string) bool { return slices.Contains(encodings, unmask.Disguise(name)) })
		if encoded || e.End <= e.Start {
			return nil, false
		}
		spans = append(spans, unmask.Span{Start: e.Start, End: e.End})
	}
	spans = joined(text, spans)
	finder := sentenceFinder{text: text}
	for i := range spans {
		var found bool
		if spans[i], found = finder.around(spans[i]); !found {
			return nil, false
		}
	}
	return planLines(text, joined(text, spans)), true
}

// joined sorts spans, and makes one of those that overlap or have only spaces between them.
func joined(text string, spans []unmask.Span) (all []unmask.Span) {
	slices.SortFunc(spans, func(a, b unmask.Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, s := range spans {
		last := len(all) - 1
		if last >= 0 && (s.Start <= all[last].End || strings.TrimLeft(text[all[last].End:s.Start], " ") == "") {
			all[last].End = max(all[last].End, s.End)
		} else {
			all = append(all, s)
		}
	}
	return all
}

// planLines takes spans that are in order and apart.
func planLines(text string, spans []unmask.Span) Plan {
	plan, start := Plan{}, 0
	for line := range strings.SplitSeq(text, "\n") {
		end, copied := start+len(line), start
		var edited strings.Builder
		for len(spans) > 0 && spans[0].Start <= end {
			from, to := max(spans[0].Start, start), min(spans[0].End, end)
			if part := strings.TrimSpace(text[from:to]); part != "" {
				from += strings.Index(text[from:to], part)
				edited.WriteString(text[copied:from] + Notice)
				copied = from + len(part)
			}
			if spans[0].End > end {
				break
			}
			spans = spans[1:]
		}
		if edited.Len() > 0 {
			plan[line] = edited.String() + text[copied:end]
		}
		start = end + 1
	}
	return plan
}

// Apply returns a text with the plan's lines changed. JSON that would lose its shape stays as it is.
func (p Plan) Apply(text string) string {
	var edited strings.Builder
	start, copied := 0, 0
	for line := range strings.SplitSeq(text, "\n") {
		if other, planned := p[line]; planned {
			edited.WriteString(text[copied:start] + other)
			copied = start + len(line)
		}
		start += len(line) + 1
	}
	if copied == 0 {
		return text
	}
	edited.WriteString(text[copied:])
	if shape := shapeOf(text); shape != "" && shape != shapeOf(edited.String()) {
		return text
	}
	return edited.String()
}

// shapeOf returns JSON with its strings emptied, or "" for any other text.
func shapeOf(text string) string {
	raw := hot.ReadOnly(text)
	if !jsonx.Valid(raw) {
		return ""
	}
	return string(jsonx.Rewrite(raw, func(_, _ string) string { return "" }))
}
