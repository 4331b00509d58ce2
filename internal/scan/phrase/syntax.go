package phrase

import (
	"fmt"
	"strconv"
	"strings"
)

// step is an element as it is written.
type step struct {
	element
	text    string
	members []string
}

func parse(source string) ([]step, error) {
	steps := make([]step, 0, 8)
	gap := 0
	for source = strings.TrimSpace(source); source != ""; {
		var field string
		field, source = cutField(source)
		if number, ok := strings.CutPrefix(field, "~"); ok {
			words, err := strconv.Atoi(number)
			if err != nil || words < 1 || gap+words*wordWidth > maxGap*wordWidth || len(steps) == 0 || source == "" {
				return nil, fmt.Errorf("%q: a gap is ~1 to ~%d and stands between two elements", field, maxGap)
			}
			gap += words * wordWidth
			continue
		}
		var s step
		s.text, s.optional = strings.CutSuffix(field, "?")
		s.text, s.before, s.after = cutBoundaries(s.text)
		inner, listed := strings.CutPrefix(s.text, "(")
		inner, closed := strings.CutSuffix(inner, ")")
		if listed != closed {
			return nil, fmt.Errorf("%q: the parenthesis is not closed", field)
		}
		s.members = strings.Split(inner, "|")
		s.gap, gap = gap, 0
		steps = append(steps, s)
	}
	if n := len(steps); n == 0 || n > maxElements || steps[0].optional || steps[n-1].optional {
		return nil, fmt.Errorf("a pattern has 1 to %d elements, and its first and last are not optional", maxElements)
	}
	return steps, nil
}

// cutField splits at the first space outside parentheses.
func cutField(source string) (field, rest string) {
	open := false
	for i := range len(source) {
		switch c := source[i]; {
		case c == '(' || c == ')':
			open = c == '('
		case (c == ' ' || c == '\t') && !open:
			return source[:i], strings.TrimSpace(source[i:])
		}
	}
	return source, ""
}
