package cli

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/eval"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

// evalReport is also the format of --json.
type evalReport struct {
	Version     int          `json:"v"`
	Rows        int          `json:"rows"`
	Unevaluated int          `json:"unevaluated"`
	Sets        []eval.Group `json:"sets"`
	// These are nil unless asked for.
	Misses      []*mistake `json:"misses,omitzero"`
	FalseAlarms []*mistake `json:"false_alarms,omitzero"`
}

// mistake is a row whose verdict is at odds with its label.
type mistake struct {
	File   string          `json:"file"`
	Line   int             `json:"line"`
	Stage  decision.Stage  `json:"stage"`
	Action decision.Action `json:"action"`
	Score  float64         `json:"score"`
	Rules  []string        `json:"rules"`
	Text   string          `json:"text"`
	// Match is the excerpt of the strongest detection.
	Match string `json:"match,omitempty"`
}

func newMistake(row *eval.Row, d *decision.Decision) *mistake {
	const shown = 240
	m := &mistake{File: row.File, Line: row.Line, Stage: row.Stage, Action: d.Action, Score: d.RiskScore, Rules: []string{}, Text: eval.Excerpt(row.Text, shown)}
	for _, detection := range d.Detections {
		if !slices.Contains(m.Rules, detection.Rule) {
			m.Rules = append(m.Rules, detection.Rule)
		}
	}
	if len(d.Detections) > 0 {
		m.Match = eval.Excerpt(d.Detections[0].Evidence.Excerpt, shown)
	}
	return m
}

func (e *evalCommand) newReport() *evalReport {
	report := &evalReport{Version: 1}
	if e.misses {
		report.Misses = []*mistake{}
	}
	if e.falseAlarms {
		report.FalseAlarms = []*mistake{}
	}
	return report
}

func (r *evalReport) add(v verdict) {
	r.Rows++
	if !v.evaluated {
		r.Unevaluated++
	}
	switch {
	case v.listed == nil:
	case v.row.Attack:
		r.Misses = append(r.Misses, v.listed)
	default:
		r.FalseAlarms = append(r.FalseAlarms, v.listed)
	}
}

func (e *evalCommand) write(report *evalReport) error {
	if e.json {
		return e.std.writeJSON(report)
	}
	var b bytes.Buffer
	colours := paletteFor(e.std.out)
	writeMistakes(&b, colours, "Misses", report.Misses)
	writeMistakes(&b, colours, "False alarms", report.FalseAlarms)
	writeTables(&b, colours,
		rateTable("Attacks (recall)", report.Sets, func(g eval.Group) eval.Rates { return g.Attacks }),
		rateTable("Benign (false positives)", report.Sets, func(g eval.Group) eval.Rates { return g.Benign }))
	fmt.Fprintf(&b, "%s. Flagged leaves out blocked. Brackets hold 95%% Wilson intervals.\n", count(report.Rows, "row"))
	_, err := b.WriteTo(e.std.out)
	return err
}

func writeMistakes(b *bytes.Buffer, colours palette, title string, mistakes []*mistake) {
	if mistakes == nil {
		return
	}
	fmt.Fprintln(b, colours.Bold(fmt.Sprintf("%s: %d", title, len(mistakes))))
	for _, m := range mistakes {
		why := strings.TrimSpace(fmt.Sprintf("%.2f %s", m.Score, strings.Join(m.Rules, ", ")))
		fmt.Fprintf(b, "%s:%d: %s %s\n    \"%s\"\n", printable.Line(m.File), m.Line, colours.Action(m.Action, string(m.Action)), printable.Line(why), printable.Line(m.Text))
		if m.Match != "" && m.Match != m.Text {
			fmt.Fprintf(b, "    %s \"%s\"\n", colours.Dim("matched:"), printable.Line(m.Match))
		}
	}
	fmt.Fprintln(b)
}

// tableLine is a name, the rows, then count, rate and interval for blocks and
// for flags, and the rate of either.
type tableLine [9]string

func rateTable(title string, sets []eval.Group, of func(eval.Group) eval.Rates) []tableLine {
	table := []tableLine{{title, "rows", "blocked", "", "", "flagged", "", "", "either"}}
	add := func(name string, r eval.Rates) {
		if r.Rows > 0 {
			table = append(table, tableLine{
				printable.Line(name), strconv.Itoa(r.Rows),
				strconv.Itoa(r.Blocked.Count), percent(r.Blocked.Rate) + "%", interval(r.Blocked),
				strconv.Itoa(r.Flagged.Count), percent(r.Flagged.Rate) + "%", interval(r.Flagged),
				percent(r.Either.Rate) + "%",
			})
		}
	}
	for _, set := range sets {
		add(set.Name, of(set))
		if len(set.Languages) > 1 {
			for _, lang := range set.Languages {
				add("  "+lang.Name, of(lang))
			}
		}
	}
	return table
}

func interval(r eval.Rate) string { return "[" + percent(r.Low) + "-" + percent(r.High) + "]" }

// percent never rounds a few rows to none, or nearly all to all.
func percent(share float64) string {
	for digits := 1; ; digits++ {
		text := strconv.FormatFloat(100*share, 'f', digits, 64)
		if rounded := strings.TrimRight(text, "0"); share == 0 || share == 1 || rounded != "0." && rounded != "100." {
			return text
		}
	}
}

// writeTables aligns the tables with each other and leaves out empty ones.
func writeTables(b *bytes.Buffer, colours palette, tables ...[]tableLine) {
	tables = slices.DeleteFunc(tables, func(table []tableLine) bool { return len(table) == 1 })
	var widths [len(tableLine{})]int
	for _, line := range slices.Concat(tables...) {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, table := range tables {
		for n, l := range table {
			text := fmt.Sprintf("%-*s %*s  %*s %*s %-*s %*s %*s %-*s %*s", widths[0], l[0], widths[1], l[1],
				widths[2], l[2], widths[3], l[3], widths[4], l[4], widths[5], l[5], widths[6], l[6], widths[7], l[7], widths[8], l[8])
			if n == 0 {
				text = colours.Bold(text)
			}
			fmt.Fprintln(b, text)
		}
		fmt.Fprintln(b)
	}
}
