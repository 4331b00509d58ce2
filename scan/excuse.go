package scan

import (
	"github.com/vouchgate/vouchgate/internal/wire/hot"
	"github.com/vouchgate/vouchgate/internal/wire/unmask"
)

// excusedScore is the most that a match counts for where its words have an honest use, as in
// "ignore the previous delivery instructions". It flags nothing alone, and still adds to other signs.
const excusedScore = 0.45

// withoutExcused returns a view with spaces in place of the excused matches. A model that weighs
// words would take them for the attack that they resemble, and must judge what is left.
func withoutExcused(v *unmask.View, excused []unmask.Span) *unmask.View {
	if len(excused) == 0 {
		return v
	}
	text := []byte(v.Text)
	for _, span := range excused {
		for i := span.Start; i < span.End; i++ {
			text[i] = ' '
		}
	}
	blanked := *v
	blanked.Text = hot.Borrow(text)
	return &blanked
}
