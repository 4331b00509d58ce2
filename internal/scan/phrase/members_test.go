package phrase

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// nested makes each class width copies of the one with a name one letter shorter.
func nested(width int) Classes {
	return func(name string) (string, []string, bool) {
		if name == "a" {
			return name, []string{"refund"}, true
		}
		return name, slices.Repeat([]string{"@" + name[1:]}, width), true
	}
}

func TestClassesWithinClassesAreBounded(t *testing.T) {
	// With a width of 3, "@aaa" counts 1+3+9 members, and its outline 9.
	for _, over := range []int{0, 1} {
		patterns, outlines := NewBuilder(), NewOutlineBuilder()
		patterns.members, outlines.builder.members = maxMembers-13+over, maxMembers-9+over
		for _, err := range []error{patterns.Add(0, 1, "@aaa", nested(3)), outlines.Add(0, 1, "@aaa", nested(3))} {
			if over == 0 && err != nil || over == 1 && !errors.Is(err, errTooManyMembers) {
				t.Errorf("%d over the limit: %v", over, err)
			}
		}
	}
	vast := "@" + strings.Repeat("a", maxElements)
	for _, err := range []error{NewBuilder().Add(0, 1, vast, nested(10)), NewOutlineBuilder().Add(0, 1, vast, nested(10))} {
		if !errors.Is(err, errTooManyMembers) {
			t.Error(err)
		}
	}
}
