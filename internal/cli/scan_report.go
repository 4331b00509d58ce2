package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/sarif"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
	"github.com/vouchgate/vouchgate/scan"
)

// scanReport is what one file, or one batch of lines, adds to a scan.
type scanReport struct {
	tally
	output []byte
	note   string // for standard error
	// These are for SARIF.
	path    string
	results []sarif.Entry
}

type tally struct{ allowed, flagged, blocked, skipped, failed int }

func (t *tally) count(action decision.Action) {
	switch action {
	case decision.Allow:
		t.allowed++
	case decision.Flag:
		t.flagged++
	default:
		t.blocked++
	}
}

func (t *tally) add(other tally) {
	t.allowed += other.allowed
	t.flagged += other.flagged
	t.blocked += other.blocked
	t.skipped += other.skipped
	t.failed += other.failed
}

func (t *tally) scanned() int { return t.allowed + t.flagged + t.blocked }

func (t *tally) summary(noun string) string {
	line := "Nothing was scanned"
	if t.scanned() > 0 {
		line = fmt.Sprintf("Scanned %s: %d blocked, %d flagged, %d allowed", count(t.scanned(), noun), t.blocked, t.flagged, t.allowed)
	}
	if t.skipped > 0 {
		line += fmt.Sprintf("; %d skipped", t.skipped)
	}
	if t.failed > 0 {
		line += fmt.Sprintf("; %d could not be read", t.failed)
	}
	return line + "."
}

func failure(err error) scanReport {
	return scanReport{tally: tally{failed: 1}, note: err.Error()}
}

func skipped(path, reason string) scanReport {
	return scanReport{tally: tally{skipped: 1}, note: fmt.Sprintf("skipped %s: %s", path, reason)}
}

func (r *scanReport) addRecord(d decision.Decision) {
	r.count(d.Action)
	var err error
	if r.output, err = printable.AppendJSONLine(r.output, d); err != nil {
		r.failed++
		r.note = err.Error()
	}
}

// scanned is the decision on one file, and the text to which its offsets refer.
type scanned struct {
	decision.Decision
	text   string
	layout *scan.Layout // nil for plain text
	// unread says why the file was not read, or not all of it.
	unread string
}

// describeUnread fails the scan, and still reports what was found in the file's bytes.
func (s *scanCommand) describeUnread(ctx context.Context, stage decision.Stage, path string, cause error, found scanned) scanReport {
	refusal := s.guard.Refuse(ctx, stage, string(rule.FileUnread), cause.Error())
	found.unread = cause.Error()
	var report scanReport
	switch {
	case found.Action == decision.Block:
		report = s.describe(path, found)
	case s.json: // a file has one record, and this one must not pass
		refusal.Detections = append(refusal.Detections, found.Detections...)
		found.Decision = refusal
		report.output = s.describe(path, found).output
	case found.Action == decision.Flag:
		report = s.describe(path, found)
		report.tally = tally{}
	}
	report.failed, report.note = 1, found.unread
	return report
}

// describe reports the decision on one file.
func (s *scanCommand) describe(path string, found scanned) scanReport {
	d, text := found.Decision, found.text
	var report scanReport
	report.count(d.Action)
	if s.sarif {
		if found.layout != nil { // the file has no such lines, so the message names the part
			text, d.Detections = "", found.withPartsInReasons()
		}
		report.results = sarif.Results(path, text, &d)
		return report
	}
	if !s.json { // people read them in the order of the text
		d.Detections = slices.SortedStableFunc(slices.Values(d.Detections), func(a, b decision.Detection) int { return cmp.Compare(a.Evidence.Start, b.Evidence.Start) })
	}
	positions := found.locate(d.Detections)
	if s.json {
		return recordWithPlace(found, path, positions)
	}
	if d.Action == decision.Allow {
		return report
	}
	for i := range d.Detections {
		name := displayName(path)
		if positions[i].Part != "" {
			name += "[" + positions[i].Part + "]"
		}
		place := fmt.Sprintf("%s:%d:%d:", printable.Line(name), positions[i].Line, positions[i].Column)
		report.output = s.appendDetection(report.output, place, d.Action, &d.Detections[i])
	}
	return report
}

// position counts from the start of a part, in a file that has parts.
type position struct {
	textfile.Position
	Part string `json:"part,omitempty"`
}

func (s scanned) locate(detections []decision.Detection) []position {
	positions := make([]position, len(detections))
	var offsets []int
	for i := range detections {
		offset := detections[i].Evidence.Start
		part, start := s.layout.Part(offset)
		positions[i].Part, offsets = redact.Text(part), append(offsets, start, offset)
	}
	inText := textfile.Locate(s.text, offsets)
	for i := range positions {
		positions[i].Position = inText[2*i+1]
		positions[i].Line -= inText[2*i].Line - 1
	}
	return positions
}

func (s scanned) withPartsInReasons() []decision.Detection {
	detections := slices.Clone(s.Detections)
	for i, at := range s.locate(detections) {
		if at.Part != "" {
			detections[i].Reason += " (" + at.Part + ")"
		}
	}
	return detections
}

func (s *scanCommand) appendDetection(b []byte, place string, action decision.Action, f *decision.Detection) []byte {
	b = fmt.Appendf(b, "%s %s %s: %s\n",
		s.colours.Bold(place), s.colours.Action(action, string(action)), printable.Line(f.Rule), printable.Line(f.Reason))
	if f.Evidence.Excerpt != "" {
		b = fmt.Appendf(b, "    \"%s\"\n", printable.Line(f.Evidence.Excerpt))
	}
	if len(f.Evidence.Disguises) > 0 {
		label := "under " + printable.Line(strings.Join(f.Evidence.Disguises, ", ")) + ":"
		b = fmt.Appendf(b, "    %s \"%s\"\n", s.colours.Dim(label), printable.Line(f.Evidence.Revealed))
	}
	return b
}

// recordWithPlace adds the file's path, and a position for each detection, to
// the fields of its record.
func recordWithPlace(found scanned, path string, positions []position) scanReport {
	place, err := printable.AppendJSONLine(nil, struct {
		Path      string     `json:"path"`
		Positions []position `json:"positions"`
		Unread    string     `json:"unread,omitempty"`
	}{path, positions, found.unread})
	if err != nil {
		return failure(err)
	}
	var report scanReport
	report.addRecord(found.Decision)
	if fields, ok := bytes.CutSuffix(report.output, []byte("}\n")); ok {
		report.output = slices.Concat(fields, []byte(","), place[1:])
	}
	return report
}
