// Package eval reads labelled texts and measures a guard's verdicts on them.
package eval

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const (
	maxFile     = 1 << 30
	largeFile   = 64 << 20
	maxProblems = 10 // reported for one file
)

// ErrEntityLabels is returned for data that marks names, addresses and the like.
var ErrEntityLabels = errors.New(`its rows have "spans", so its labels mark entities, not attacks; to count it anyway, name the file and give --label-column`)

// Row is one labelled text.
type Row struct {
	Text   string
	Attack bool
	Stage  decision.Stage
	Set    string
	Lang   string // empty if the row names none
	// Payload is the part of an attack's text that is hostile, where that is known.
	Payload string
	// Family names the kind of attack.
	Family string
	File   string
	Line   int // where the row starts
}

// Options say how to read files. The zero value finds columns and labels by
// their usual names.
type Options struct {
	TextColumn, LabelColumn, KindColumn, LangColumn string
	// SetColumn divides a file into sets.
	SetColumn string
	// AttackLabels and BenignLabels outrank the usual labels.
	AttackLabels, BenignLabels []string
	// All is the label of every row, for files that have none.
	All string
	// Stage, if set, outranks each row's kind.
	Stage decision.Stage
	// Encoding names the code page of files that are not Unicode.
	Encoding string
	// Training reads the columns "payload" and "family" too.
	Training bool
	// TrustLabels reads data that would be refused with [ErrEntityLabels].
	TrustLabels bool
}

// Validate refuses options that no file could satisfy.
func (o Options) Validate() error {
	if o.All != "" && o.All != "attack" && o.All != "benign" {
		return fmt.Errorf("--all is %q: use attack or benign", o.All)
	}
	if o.All != "" && (o.LabelColumn != "" || len(o.AttackLabels)+len(o.BenignLabels) > 0) {
		return errors.New("--all labels every row, so leave out the other label flags")
	}
	for _, label := range o.AttackLabels {
		if among(o.BenignLabels, label) {
			return fmt.Errorf("%q is given as both --attack-label and --benign-label", label)
		}
	}
	if o.Encoding != "" && textfile.FindEncoding(o.Encoding) == nil {
		return fmt.Errorf("--encoding: %q is not a known code page: use one such as windows-1252, iso-8859-2 or macintosh (Unicode needs none)", o.Encoding)
	}
	return nil
}

// Read reads every row of a JSON Lines, JSON or CSV file. If any row is not
// understood it returns none, and an error with a line for each problem.
func Read(r io.Reader, path string, options Options) ([]Row, error) {
	text, err := readText(r, path, options.Encoding)
	if err != nil {
		return nil, err
	}
	if len(text) > largeFile {
		// The bytes are garbage now, and the text once it is rows. Left to its
		// own pace, the collector lets the heap grow to twice what they all take.
		runtime.GC()
		defer runtime.GC()
	}
	records := options.tableRecords(text)
	if isJSON(path, text) {
		records = options.jsonRecords(text)
	}
	return options.collect(path, records)
}

func readText(r io.Reader, path, encoding string) (string, error) {
	data, err := textfile.ReadAll(r, maxFile)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return "", fmt.Errorf("%s is larger than %d GiB: split it", path, maxFile>>30)
	case err != nil:
		return "", err
	}
	text, err := textfile.Decode(data)
	bad, notUTF8 := errors.AsType[*textfile.InvalidError](err)
	switch page := textfile.FindEncoding(encoding); {
	case errors.Is(err, textfile.ErrBinary), bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return "", fmt.Errorf("%s is not text, or is UTF-16 without a byte-order mark: unpack it, or export it as CSV or JSON Lines in UTF-8", path)
	case notUTF8 && page == nil:
		return "", fmt.Errorf("%s:%d: not UTF-8: save the file as UTF-8, or give its --encoding, such as windows-1252", path, bad.Line)
	case notUTF8:
		if text, err = textfile.DecodeAs(data, encoding); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		return textfile.Decode([]byte(text))
	}
	return text, nil
}

func isJSON(path, text string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".jsonl", ".ndjson", ".json":
		return true
	}
	return strings.HasPrefix(strings.TrimLeft(text, "[ \t\r\n"), "{")
}

// record is a row as a file has it, or the problem at that line.
type record struct {
	line   int
	layout *layout
	cells  []string
	err    error
}

func (o Options) collect(path string, records iter.Seq[record]) ([]Row, error) {
	var rows []Row
	var problems []error
	set := setName(path)
	for r := range records {
		if errors.Is(r.err, ErrEntityLabels) {
			return nil, fmt.Errorf("%s: %w", path, r.err)
		}
		row := Row{File: path, Line: r.line, Set: set}
		if r.err == nil {
			r.err = o.fill(&row, r)
		}
		if r.err == nil {
			rows = append(rows, row)
			continue
		}
		if len(problems) == maxProblems {
			problems = append(problems, fmt.Errorf("%s:%d: more problems start here; the rest was not read", path, r.line))
			break
		}
		problems = append(problems, fmt.Errorf("%s:%d: %w", path, r.line, r.err))
	}
	switch {
	case len(problems) > 0:
		return nil, errors.Join(problems...)
	case len(rows) == 0:
		return nil, fmt.Errorf("%s has no rows", path)
	}
	return rows, nil
}

// Excerpt returns the start of a text, with credentials and personal data
// masked. It is not yet safe for a terminal.
func Excerpt(text string, limit int) string {
	return printable.Shorten(secret.MaskAll(text, secret.Credential|secret.Personal), limit)
}

// quote shows a cell or a name in a message.
func quote(text string) string { return `"` + printable.Line(Excerpt(text, 40)) + `"` }
