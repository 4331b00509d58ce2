package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
)

const (
	// maxRecord leaves room in a line for what the ledger adds.
	maxRecord = maxLine - 4*lineOverhead
	// A record that is too long keeps this much of each string and list.
	keptBytes   = 2 << 10
	keptEntries = 16
)

// fit returns a record as it goes into a line: safe to show in a terminal, and cut
// down if it is too long. A name, a path or a reason can be as long as a message.
func fit(record []byte) ([]byte, error) {
	if record = printable.JSON(record); len(record) <= maxRecord {
		return record, nil
	}
	digest := sha256.Sum256(record)
	original := originalRecord{Bytes: len(record), SHA256: hex.EncodeToString(digest[:])}
	cutter := stringCutter{room: 2 * len(record)}
	_, err := cutter.Write(record)
	short := cutter.out
	if err == nil && bytes.HasPrefix(short, []byte(`{"type":"decision",`)) {
		short, original.DecisionID, err = shortenDecision(short)
	}
	if err != nil {
		return nil, fmt.Errorf("cutting down a record of %d bytes: %w", len(record), err)
	}
	short = fmt.Appendf(short[:len(short)-1], `,"shortened_from":%s}`, jsonx.Encode(original))
	if len(short) > maxRecord {
		return nil, fmt.Errorf("a record of %d bytes cannot be cut down to a line of %d MiB", len(record), maxLine>>20)
	}
	return short, nil
}

// originalRecord describes a record as it was before it was cut down.
type originalRecord struct {
	Bytes      int    `json:"bytes"`
	SHA256     string `json:"sha256"`
	DecisionID string `json:"decision_id,omitempty"`
}

// shortenDecision cuts a decision's lists, and gives it the id of what is left.
func shortenDecision(record []byte) (short []byte, formerID string, err error) {
	var d decision.Decision
	if err := d.UnmarshalJSON(record); err != nil {
		return nil, "", err
	}
	d.Arguments, d.Layers = nil, firstEntries(d.Layers)
	d.Remedies = nil // a command that was cut would allow something else
	d.Detections, d.Provenance = firstEntries(d.Detections), firstEntries(d.Provenance)
	for i := range d.Detections {
		d.Detections[i].Evidence.Disguises = nil
	}
	formerID = d.ID
	d.Seal(d.Claims.SubjectSHA256, d.Claims.PolicySHA256)
	short, err = d.MarshalJSON()
	return printable.JSON(short), formerID, err
}

func firstEntries[T any](list []T) []T { return list[:min(len(list), keptEntries)] }

// Shortened returns a line that is small enough to parse. One of over 1 MiB gets
// [Line.Long]. The lines of a [File] need none of this, nor those of [Read] and [Verify].
func (line Line) Shortened() (Line, error) {
	if len(line.Text) <= maxLine {
		return line, nil
	}
	if line.Long == nil {
		line.Long = io.NewSectionReader(bytes.NewReader(line.Text), 0, line.length())
	}
	cutter := stringCutter{room: maxLine}
	err := line.copyTo(&cutter, line.length())
	if line.Text = cutter.out; errors.Is(err, errNoRoom) {
		line.Text, err = line.Text[:lineOverhead], nil // its link, which is no JSON
	}
	return line, err
}

// shortening passes lines on to visit with a Text of at most maxLine bytes.
func shortening(visit func(Line) error) func(Line) error {
	return func(line Line) error {
		line, err := line.Shortened()
		if err != nil {
			return err
		}
		return visit(line)
	}
}

var errNoRoom = errors.New("it is too long even with its strings cut")

// stringCutter copies JSON text, and cuts each string after keptBytes. A decoder would
// hold a whole string in memory.
type stringCutter struct {
	out  []byte
	room int

	inString, cutting bool
	kept              int // bytes of the present string
	afterBackslash    bool
	hexDigitsLeft     int
}

func (s *stringCutter) Write(p []byte) (int, error) {
	for _, c := range p {
		if s.step(c); !s.cutting {
			s.out = append(s.out, c)
			s.kept++
		}
	}
	if len(s.out) >= s.room {
		return 0, errNoRoom
	}
	return len(p), nil
}

func (s *stringCutter) step(c byte) {
	switch {
	case !s.inString:
		s.inString, s.kept, s.hexDigitsLeft = c == '"', 0, 0
	case s.afterBackslash:
		if s.afterBackslash = false; c == 'u' {
			s.hexDigitsLeft = 4
		}
	case c == '"':
		if s.cutting {
			s.out = append(s.out, "…"...)
		}
		s.inString, s.cutting = false, false
	case s.hexDigitsLeft > 0:
		s.hexDigitsLeft--
	default:
		s.afterBackslash = c == '\\'
		s.cutting = s.cutting || s.kept > keptBytes && utf8.RuneStart(c)
	}
}
