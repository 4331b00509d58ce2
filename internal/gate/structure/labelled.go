package structure

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var labelledLine = wordlist.Pattern(`^(?:[-*] |\d+\. )?\**([A-Za-z][\w ]{0,31}?)\**:\** +(\S.*)$`)

// headingOfList matches "Found 3 orders:" and "Results:". Another heading may introduce what someone wrote.
var headingOfList = wordlist.Pattern(`(?i)^(?:(?:found |showing )?\d+ [^:]{1,80}|(?:search )?results):$`)

// maxLabelledLines is how many lines are read as fields. The others stay text.
const maxLabelledLines = 4096

// Labelled reads a text that gives records as "Key: value" lines, after at most one heading.
// It stops at the first other line or field of free text, since whoever wrote that
// could have written the lines that follow.
func Labelled(text string, isFreeText func(key string) bool) (heading string, records tree.Node, rest string, ok bool) {
	records.Kind = tree.List
	fields, startsRecord := 0, true
	for rest = text; rest != "" && fields < maxLabelledLines; {
		line, after, _ := strings.Cut(rest, "\n")
		line = strings.TrimSpace(line)
		match := labelledLine().FindStringSubmatch(line)
		switch {
		case strings.Trim(line, "-") == "":
			startsRecord = true
		case match != nil && !isFreeText(match[1]):
			if startsRecord || records.Children[len(records.Children)-1].Children[0].Key == match[1] {
				records.Children = append(records.Children, tree.Node{Kind: tree.Object})
			}
			record := &records.Children[len(records.Children)-1]
			record.Children = append(record.Children, tree.Node{Kind: tree.String, Key: match[1], Text: match[2]})
			fields, startsRecord = fields+1, false
		case rest == text && headingOfList().MatchString(line):
			heading = line + "\n"
		default:
			return heading, records, rest, fields > 1
		}
		rest = after
	}
	return heading, records, rest, fields > 1
}
