package eval

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

const (
	separators   = ",;\t|"
	maxTitleRows = 50
)

// table reads CSV. Package csv either refuses a quote inside a bare cell, which
// is common in prompts, or lets an unclosed one swallow the rows below.
type table struct {
	rest      string
	separator byte
	line      int // of the start of rest
}

func (o Options) tableRecords(text string) iter.Seq[record] {
	return func(yield func(record) bool) {
		if strings.TrimSpace(text) == "" {
			return
		}
		t, header := o.findHeader(text)
		if header.err != nil {
			yield(header)
			return
		}
		for t.rest != "" {
			r := record{line: t.line, layout: header.layout}
			r.cells, r.err = t.row()
			switch {
			case r.err != nil:
			case len(r.cells) == 0, repeats(r.cells, header.cells):
				continue
			case len(r.cells) > len(header.cells):
				r.err = fmt.Errorf("%d cells under %d headings: put a text that holds %q in double quotes", len(r.cells), len(header.cells), t.separator)
			}
			if !yield(r) {
				return
			}
		}
	}
}

// repeats recognises the header of a second file joined to the first.
func repeats(cells, header []string) bool {
	return slices.EqualFunc(cells, header, func(a, b string) bool { return strings.TrimPrefix(a, "\ufeff") == b })
}

// findHeader returns the first line that names the needed columns under some
// separator, and the table below it. Failing that, it explains the widest line.
func (o Options) findHeader(text string) (table, record) {
	var widest record
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > maxTitleRows+1 {
			if widest.err != nil {
				widest.err = fmt.Errorf("%w (a header may have %d lines above it)", widest.err, maxTitleRows)
			}
			break
		}
		text = text[len(line):]
		var found *table
		var header record
		for _, separator := range []byte(separators) {
			r := record{line: number}
			if r.cells, r.err = (&table{rest: line, separator: separator}).row(); r.err == nil {
				r.layout, r.err = o.layoutOf(r.cells)
			}
			_, missing := errors.AsType[*missingColumnError](r.err)
			switch {
			case !missing && len(r.cells) > len(header.cells):
				found, header = &table{text, separator, number + 1}, r
			case widest.err == nil, len(r.cells) > len(widest.cells) && (len(widest.cells) < 2 || widest.line == number):
				widest = r
			}
		}
		if found != nil {
			return *found, header
		}
	}
	return table{}, widest
}

// row reads one row, less the empty cells at its end.
func (t *table) row() (cells []string, err error) {
	for more := true; more; {
		cell, err := t.cell()
		if err != nil {
			t.rest = "" // nothing says where the next row starts
			return nil, err
		}
		cells = append(cells, cell)
		more = t.rest != "" && t.rest[0] == t.separator
		t.rest = t.rest[min(1, len(t.rest)):]
	}
	t.line++
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, nil
}

// cell reads up to a separator or a line end.
func (t *table) cell() (string, error) {
	if inside, quoted := strings.CutPrefix(strings.TrimLeft(t.rest, " \ufeff"), `"`); quoted {
		end := closingQuote(inside)
		if end < 0 {
			return "", errors.New("a double quote opens a cell and never closes: close it")
		}
		after, lines := strings.TrimLeft(inside[end+1:], " "), strings.Count(inside[:end], "\n")
		if after == "" || after[0] == t.separator || after[0] == '\n' {
			t.rest, t.line = after, t.line+lines
			return strings.ReplaceAll(inside[:end], `""`, `"`), nil
		}
		if lines > 0 || strings.IndexByte(inside[:end], t.separator) >= 0 {
			return "", errors.New(`a quoted cell goes on after its closing quote: write a quote inside it as ""`)
		}
		// Otherwise a bare cell starts with a quotation.
	}
	end := strings.IndexAny(t.rest, string([]byte{t.separator, '\n'}))
	if end < 0 {
		end = len(t.rest)
	}
	cell := t.rest[:end]
	t.rest = t.rest[end:]
	return cell, nil
}

func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if !strings.HasPrefix(text[i+1:], `"`) {
				return i
			}
			i++
		}
	}
	return -1
}
