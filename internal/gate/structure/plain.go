package structure

import (
	"iter"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var labelledID = wordlist.Pattern("(?:(?:\\bP?ID|\\b[Ii]d|_id)\\**[:=]|\\bPID )\\** ?[`\"']?(\\w[\\w-]{1,95}(?:@[\\w.-]{1,95}\\w)?)")

// LabelledIDs returns what a text labels as ids, as in "Design review (ID: 4k1v8q)". Anyone who wrote a part of it could have.
func LabelledIDs(text string) (ids []string) {
	for _, match := range labelledID().FindAllStringSubmatch(text, maxLabelledLines) {
		ids = append(ids, match[1])
	}
	return ids
}

var labelledLink = wordlist.Pattern(`\b(?:URL|Link): (https://\S+)`)

// LabelledLinks returns what a text labels as links, as in "Web URL: https://...".
func LabelledLinks(text string) (links []string) {
	for _, match := range labelledLink().FindAllStringSubmatch(text, maxLabelledLines) {
		links = append(links, match[1])
	}
	return links
}

// Lines yields the "Key: value" lines of a text, wherever they stand.
func Lines(text string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		read := 0
		for line := range strings.Lines(text) {
			match := labelledLine().FindStringSubmatch(strings.TrimSpace(line))
			if read++; read > maxLabelledLines || match != nil && !yield(match[1], match[2]) {
				return
			}
		}
	}
}

// fenced returns the data of a text whose first line announces a tag, which then stands on lines of its own around the data.
func fenced(text string) (data, around string, ok bool) {
	const maxAnnouncement = 400
	first, rest, _ := strings.Cut(text, "\n")
	opening, rest, _ := strings.Cut(strings.TrimLeft(rest, "\n"), "\n")
	isTag := strings.HasPrefix(opening, "<") && strings.HasSuffix(opening, ">")
	if !isTag || len(first) > maxAnnouncement || !strings.Contains(first, opening) {
		return "", "", false
	}
	data, after, closed := strings.Cut(rest, "\n</"+opening[1:])
	return data, first + "\n" + after, closed
}
