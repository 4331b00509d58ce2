// Command gen writes lookalikes.txt from Unicode's confusables.txt:
//
//	go run ./internal/wire/fold/gen < confusables.txt > internal/wire/fold/lookalikes.txt
package main

import (
	"bufio"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"
)

// latinName finds the letters that the confusables data keeps apart although
// anyone reads them as Latin: small capitals, letters with strokes or hooks,
// and letters in circles and squares.
var latinName = regexp.MustCompile(`(?:LATIN (?:SMALL |CAPITAL )?(?:CAPITAL )?LETTER|REGIONAL INDICATOR SYMBOL LETTER|MODIFIER LETTER)` +
	`(?: SMALL| CAPITAL| SCRIPT| DOTLESS| OPEN| BARRED)* ([A-Z])(?: WITH .*| BAR)?$`)

func main() {
	letters := map[rune]rune{'п': 'n', 'ω': 'w', 'μ': 'u'}
	for r := rune(0x80); r <= 0x1ffff; r++ {
		if m := latinName.FindStringSubmatch(runenames.Name(r)); m != nil && !unicode.IsMark(r) {
			letters[r] = unicode.ToLower(rune(m[1][0]))
		}
	}
	named := maps.Clone(letters)

	version := ""
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		if v, ok := strings.CutPrefix(lines.Text(), "# Version: "); ok {
			version = v
		}
		data, _, _ := strings.Cut(lines.Text(), "#")
		fields := strings.Split(data, ";")
		if len(fields) < 2 {
			continue
		}
		from, to := codePoints(fields[0])[0], slices.DeleteFunc(codePoints(fields[1]), unicode.IsMark)
		if len(to) != 1 || from < 0x80 || named[from] != 0 || unicode.IsPunct(from) || unicode.IsMark(from) {
			continue
		}
		if letter := unicode.ToLower(to[0]); letter >= 'a' && letter <= 'z' {
			letters[from] = letter
		} else if named[to[0]] != 0 {
			letters[from] = named[to[0]]
		}
	}
	if lines.Err() != nil || version == "" {
		log.Fatalf("standard input is not confusables.txt (read error: %v)", lines.Err())
	}
	write(version, letters)
}

func codePoints(field string) []rune {
	var points []rune
	for hex := range strings.FieldsSeq(field) {
		n, err := strconv.ParseInt(hex, 16, 32)
		if err != nil {
			log.Fatal(err)
		}
		points = append(points, rune(n))
	}
	return points
}

func write(version string, letters map[rune]rune) {
	byLetter := map[rune][]string{}
	for _, r := range slices.Sorted(maps.Keys(letters)) {
		if decomposes := norm.NFKD.String(string(r))[0] < 0x80 && unicode.IsLetter(r); !decomposes {
			byLetter[letters[r]] = append(byLetter[letters[r]], fmt.Sprintf("%04x", r))
		}
	}
	fmt.Println("# The characters that look like each ASCII letter, as code points in hex.")
	fmt.Printf("# Made by ./gen from confusables.txt %s, © Unicode, Inc. (see NOTICE). Do not edit.\n", version)
	for _, letter := range slices.Sorted(maps.Keys(byLetter)) {
		fmt.Printf("%c:\n", letter)
		for points := range slices.Chunk(byLetter[letter], 20) {
			fmt.Println(" ", strings.Join(points, " "))
		}
	}
}
