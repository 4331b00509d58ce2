// Package choice checks a setting that takes one of a few words.
package choice

import (
	"fmt"
	"slices"
	"strings"
)

// Error refuses a value. Whoever reports it can suggest the nearest of its Choices.
type Error struct {
	Message string
	Choices []string
}

func (e *Error) Error() string { return e.Message }

// Check accepts one of at least two known values, or the empty one that selects a default.
func Check[T ~string](setting string, value T, known ...T) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	choices, last := make([]string, len(known)), len(known)-1
	for i, choice := range known {
		choices[i] = string(choice)
	}
	return &Error{fmt.Sprintf("%s is %.40q: use %s or %s", setting, value, strings.Join(choices[:last], ", "), choices[last]), choices}
}
