package audit

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/ledger"
)

// Exporter writes entries in a format for other tools, as they come.
type Exporter interface {
	Write(*Entry) error
	// End finishes the output.
	End(ledger.Report) error
}

// NewExporter returns the exporter for "json", "csv" or "ocsf".
func NewExporter(format string, out io.Writer) (Exporter, error) {
	switch format {
	case "json":
		return &jsonExport{out: bufio.NewWriter(out)}, nil
	case "csv":
		w := csv.NewWriter(out)
		return csvExport{w}, w.Write(csvColumns)
	case "ocsf":
		return &ocsfExport{out: bufio.NewWriter(out)}, nil
	}
	return nil, fmt.Errorf("%q is not a format: use json, csv or ocsf", format)
}

// Verification is a report as the commands write it in JSON.
type Verification struct {
	Verified bool `json:"verified"`
	ledger.Report
}

// NewVerification wraps a report.
func NewVerification(report ledger.Report) Verification {
	return Verification{report.Fault == nil, report}
}

// jsonExport writes one object. The verification comes last, being known last.
type jsonExport struct {
	out     *bufio.Writer
	started bool
}

const jsonOpening = `{"type":"ledger_export","schema_version":"1.0","records":[`

func (j *jsonExport) Write(e *Entry) error {
	separator := ","
	if !j.started {
		separator, j.started = jsonOpening, true
	}
	if e.Long == nil {
		_, err := fmt.Fprintf(j.out, "%s\n%s", separator, printable.JSON(e.Line))
		return err
	}
	_, _ = fmt.Fprintln(j.out, separator) // the next write reports a failure
	pieces := bufio.NewScanner(io.NewSectionReader(e.Long, 0, e.Long.Size()))
	pieces.Split(wholeCharacters)
	for pieces.Scan() {
		if _, err := j.out.Write(printable.JSON(pieces.Bytes())); err != nil {
			return err
		}
	}
	return pieces.Err()
}

// wholeCharacters takes all that was read, but for a character that may be unfinished.
func wholeCharacters(data []byte, atEnd bool) (advance int, piece []byte, err error) {
	end := len(data)
	for at := max(0, end-utf8.UTFMax+1); at < end && !atEnd; at++ {
		if !utf8.FullRune(data[at:]) {
			end = at
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

func (j *jsonExport) End(report ledger.Report) error {
	if !j.started {
		_, _ = j.out.WriteString(jsonOpening) // Flush reports a failure
	}
	_, _ = fmt.Fprintf(j.out, "\n],\"verification\":%s}\n", printable.JSON(jsonx.Encode(NewVerification(report))))
	return j.out.Flush()
}

var csvColumns = []string{
	"seq", "timestamp", "type", "session_id", "call_id", "tool_name", "decision_id",
	"agent_id", "stage", "action", "enforced", "evaluated", "risk_score", "rules", "reason", "origins", "arguments",
	"answer", "result_bytes", "result_trust", "result_error", "duration_us", "caller",
}

type csvExport struct{ out *csv.Writer }

func (c csvExport) Write(e *Entry) error {
	row := []string{strconv.FormatInt(e.Seq, 10), e.Timestamp.UTC().Format(time.RFC3339Nano), e.Type, e.SessionID, e.CallID, e.ToolName, e.DecisionID}
	if d := e.Decision; d != nil {
		origins := make([]string, len(d.Provenance))
		for i, p := range d.Provenance {
			origins[i] = p.Argument + ": " + string(p.Origin)
		}
		row = append(row, d.AgentID, string(d.Stage), string(d.Action), strconv.FormatBool(!d.Observed), strconv.FormatBool(d.Evaluated),
			strconv.FormatFloat(d.RiskScore, 'f', -1, 64), strings.Join(d.Claims.Rules, " "), firstReason(e), strings.Join(origins, ", "), string(d.Arguments))
	} else {
		row = append(row, "", "", "", "", "", "", "", cmp.Or(e.Restart(), e.AllowanceChange()), "", "")
	}
	row = append(row, string(e.Answer))
	if e.Result != nil {
		row = append(row, strconv.Itoa(e.Result.Bytes), e.Result.Trust, strconv.FormatBool(e.Result.Error), strconv.FormatInt(e.Result.Microseconds, 10))
	}
	row = append(row, make([]string, len(csvColumns)-len(row))...)
	row[len(row)-1] = e.AnsweredBy
	if e.Decision != nil {
		row[len(row)-1] = e.Decision.Caller
	}
	for i, cell := range row {
		row[i] = inert(cell)
	}
	return c.out.Write(row)
}

// inert keeps a spreadsheet from running a cell as a formula, also where it splits
// the line at semicolons.
func inert(cell string) string {
	parts := strings.Split(printable.Line(cell), ";")
	for i, part := range parts {
		if start := strings.TrimLeft(part, ` "`); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start[:min(len(start), 3)])[0]) {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

func (c csvExport) End(ledger.Report) error {
	c.out.Flush()
	return c.out.Error()
}

func firstReason(e *Entry) string {
	if len(e.Decision.Detections) == 0 {
		return ""
	}
	return e.Decision.Detections[0].Reason
}
