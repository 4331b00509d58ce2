package cli

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/command/eval"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

//go:embed reports/rates.tmpl
var ratesReport string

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
	tables := rateTables("Attacks (recall)", "Benign (false positives)", report.Sets)
	return e.std.report(ratesReport, map[string]any{"Misses": report.Misses, "FalseAlarms": report.FalseAlarms, "Tables": tables, "Rows": report.Rows})
}

// tableLine is a name, the rows, then count, rate and interval for blocks and
// for flags, and the rate of either.
type tableLine [9]string

// rateTables returns the lines of two tables with these titles.
func rateTables(attacks, benign string, sets []eval.Group) [][]string {
	return alignTables(
		rateTable(attacks, sets, func(g eval.Group) eval.Rates { return g.Attacks }),
		rateTable(benign, sets, func(g eval.Group) eval.Rates { return g.Benign }))
}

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

// alignTables returns the lines of each table, aligned with the others. It leaves out empty ones.
func alignTables(tables ...[]tableLine) (aligned [][]string) {
	tables = slices.DeleteFunc(tables, func(table []tableLine) bool { return len(table) == 1 })
	var widths [len(tableLine{})]int
	for _, line := range slices.Concat(tables...) {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, table := range tables {
		var lines []string
		for _, l := range table {
			lines = append(lines, fmt.Sprintf("%-*s %*s  %*s %*s %-*s %*s %*s %-*s %*s", widths[0], l[0], widths[1], l[1],
				widths[2], l[2], widths[3], l[3], widths[4], l[4], widths[5], l[5], widths[6], l[6], widths[7], l[7], widths[8], l[8]))
		}
		aligned = append(aligned, lines)
	}
	return aligned
}
