package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const mostArguments = 6 // named on one line

// otherArguments lists the arguments of a call that have no line for their origin.
func otherArguments(d *decision.Decision) string {
	arguments := jsonx.ParseShallow(jsonx.Canonical(d.Arguments))
	if arguments.Err != nil {
		return short(string(d.Arguments))
	}
	var parts []string
	for name, value := range arguments.All() {
		hasLine := func(p decision.Provenance) bool { return p.Argument == name && p.Value == jsonx.Unquote(value) }
		if !slices.ContainsFunc(d.Provenance, hasLine) {
			parts = append(parts, short(name)+" "+short(string(value)))
		}
	}
	if more := len(parts) - mostArguments; more > 0 {
		parts = append(parts[:mostArguments], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}
