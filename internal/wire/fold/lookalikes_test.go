package fold

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"
)

var update = flag.String("update", "", "write lookalikes.txt from this copy of Unicode's confusables.txt")

// latinName finds the letters that the confusables data keeps apart although
// anyone reads them as Latin: small capitals, letters with strokes or hooks,
// and letters in circles and squares.
var latinName = regexp.MustCompile(`(?:LATIN (?:SMALL |CAPITAL )?(?:CAPITAL )?LETTER|REGIONAL INDICATOR SYMBOL LETTER|MODIFIER LETTER)` +
	`(?: SMALL| CAPITAL| SCRIPT| DOTLESS| OPEN| BARRED)* ([A-Z])(?: WITH .*| BAR)?$`)

func TestLettersWithLatinNamesAreLookalikes(t *testing.T) {
	named := map[rune]rune{'п': 'n', 'ω': 'w', 'μ': 'u'}
	for r := rune(0x80); r <= 0x1ffff; r++ {
		if m := latinName.FindStringSubmatch(runenames.Name(r)); m != nil && !unicode.IsMark(r) {
			named[r] = unicode.ToLower(rune(m[1][0]))
		}
	}
	if *update != "" {
		writeLookalikes(t, named)
		return
	}
	for r, letter := range named {
		if !decomposesToASCII(r) && rune(resembles(r)) != letter {
			t.Errorf("%U is not listed under %c: run this test with -update confusables.txt", r, letter)
		}
	}
}

func decomposesToASCII(r rune) bool {
	return norm.NFKD.String(string(r))[0] < 0x80 && unicode.IsLetter(r)
}

func writeLookalikes(t *testing.T, named map[rune]rune) {
	t.Helper()
	version, letters := readConfusables(t, named)
	byLetter := map[rune][]string{}
	for _, r := range slices.Sorted(maps.Keys(letters)) {
		if !decomposesToASCII(r) {
			byLetter[letters[r]] = append(byLetter[letters[r]], fmt.Sprintf("%04x", r))
		}
	}
	file := []byte("# The characters that look like each ASCII letter, as code points in hex.\n")
	file = fmt.Appendf(file, "# Made by lookalikes_test.go from confusables.txt %s, © Unicode, Inc. (see NOTICE). Do not edit.\n", version)
	for _, letter := range slices.Sorted(maps.Keys(byLetter)) {
		file = fmt.Appendf(file, "%c:\n", letter)
		for points := range slices.Chunk(byLetter[letter], 20) {
			file = fmt.Appendln(file, " ", strings.Join(points, " "))
		}
	}
	if err := os.WriteFile("lookalikes.txt", file, 0o600); err != nil {
		t.Fatal(err)
	}
}

func readConfusables(t *testing.T, named map[rune]rune) (version string, letters map[rune]rune) {
	t.Helper()
	confusables, err := os.ReadFile(*update)
	letters = maps.Clone(named)
	for line := range strings.Lines(string(confusables)) {
		if v, ok := strings.CutPrefix(line, "# Version: "); ok {
			version = strings.TrimSpace(v)
		}
		data, _, _ := strings.Cut(line, "#")
		fields := strings.Split(data, ";")
		if len(fields) < 2 {
			continue
		}
		from, to := codePoints(t, fields[0])[0], slices.DeleteFunc(codePoints(t, fields[1]), unicode.IsMark)
		if len(to) != 1 || from < 0x80 || named[from] != 0 || unicode.IsPunct(from) || unicode.IsMark(from) {
			continue
		}
		if letter := unicode.ToLower(to[0]); letter >= 'a' && letter <= 'z' {
			letters[from] = letter
		} else if named[to[0]] != 0 {
			letters[from] = named[to[0]]
		}
	}
	if version == "" {
		t.Fatalf("%s is not confusables.txt (read error: %v)", *update, err)
	}
	return version, letters
}

func codePoints(t *testing.T, field string) (points []rune) {
	t.Helper()
	for hex := range strings.FieldsSeq(field) {
		n, err := strconv.ParseInt(hex, 16, 32)
		if err != nil {
			t.Fatal(err)
		}
		points = append(points, rune(n))
	}
	return points
}
