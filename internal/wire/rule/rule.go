// Package rule names the reasons for a verdict that are Vouchgate's own. The scanner's
// detections, and an operator's conditions, bring their ids with them.
package rule

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
)

// ID is a rule's id as a record gives it. Programs branch on it, so it never changes.
type ID string

// Group is the part of an id before its dot.
type Group string

// The groups that code branches on.
const (
	Destinations Group = "destination"
	Intents      Group = "intent"
	Errors       Group = "error"
)

// Of returns a detection's id.
func Of(found decision.Detection) ID { return ID(found.Rule) }

// Group returns the group that the id belongs to.
func (id ID) Group() Group {
	group, _, _ := strings.Cut(string(id), ".")
	return Group(group)
}

// In reports whether a decision has a detection under this id.
func (id ID) In(d *decision.Decision) bool {
	return slices.ContainsFunc(d.Detections, func(found decision.Detection) bool { return Of(found) == id })
}
