package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
)

const mostArguments = 6 // named on one line

// otherArguments lists the arguments of a call that have no line for their origin.
func otherArguments(d *decision.Decision) string {
	var arguments map[string]any
	decoder := json.NewDecoder(bytes.NewReader(d.Arguments))
	decoder.UseNumber()
	if decoder.Decode(&arguments) != nil {
		return short(string(d.Arguments))
	}
	for _, p := range d.Provenance {
		if arguments[p.Argument] == p.Value {
			delete(arguments, p.Argument)
		}
	}
	var parts []string
	for i, name := range slices.Sorted(maps.Keys(arguments)) {
		if i == mostArguments {
			parts = append(parts, fmt.Sprintf("and %d more", len(arguments)-i))
			break
		}
		var value strings.Builder
		encoder := json.NewEncoder(&value)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(arguments[name]) // it was JSON
		parts = append(parts, short(name)+" "+short(strings.TrimSpace(value.String())))
	}
	return strings.Join(parts, ", ")
}
