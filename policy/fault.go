package policy

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

type position = textfile.Position

var fileStart = position{Line: 1, Column: 1}

// faultAt returns an error of one line that lacks only the file's name.
func faultAt(at position, format string, args ...any) error {
	const longest = 1000
	message := printable.Shorten(fmt.Errorf(format, args...).Error(), longest)
	return fmt.Errorf("%d:%d: %s", max(1, at.Line), max(1, at.Column), printable.Line(message))
}

func quote(text string) string { return strconv.Quote(printable.Shorten(text, 60)) }

// didYouMean ends a message with the choice that word was likeliest meant to
// be. It is empty if none is near.
func didYouMean(word string, choices []string) string {
	if word == "" || len(word) > maxKeyBytes {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", max(1, len(word)/3)+1
	for _, choice := range choices {
		distance := editDistance(word, choice)
		if min(len(word), len(choice)) >= 3 && (strings.HasPrefix(choice, word) || strings.HasPrefix(word, choice)) {
			distance = min(distance, max(1, len(word)/3))
		}
		if distance < least {
			best, least = choice, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// editDistance counts the swap of two neighbours as one edit.
func editDistance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(above[j+1], row[j], above[j]) + 1
			if a[i] == b[j] {
				row[j+1] = above[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
