package ident

import "strings"

// minSpelled is the fewest single characters in a row that are read as one word.
const minSpelled = 6

// spell joins "eve at example dot com", with or without brackets, and
// "e v e @ …". It is called with every chunk in turn.
func (s *scanner) spell(chunk string) {
	if len(chunk) == 1 {
		s.letters = append(s.letters, chunk[0])
	} else if len(s.letters) > 0 {
		s.endLetters()
	}
	switch {
	case chunk == "at" || chunk == "@":
		s.await("@")
	case chunk == "dot" || chunk == ".":
		s.await(".")
	case chunk[0] == '@':
		s.await("@")
		s.join(chunk[1:])
	case chunk[len(chunk)-1] == '@':
		s.spelled, s.joiner = chunk[:len(chunk)-1], "@"
	case s.joiner != "":
		s.join(chunk)
	case s.spelled != "":
		s.spelled = ""
	}
	s.previous = chunk
}

func (s *scanner) await(joiner string) {
	if s.spelled == "" || joiner == "@" && strings.Contains(s.spelled, "@") {
		s.spelled = s.previous
	}
	s.joiner = joiner
}

func (s *scanner) join(chunk string) {
	if len(s.spelled)+len(chunk) >= maxAddress {
		s.spelled, s.joiner = "", ""
		return
	}
	s.spelled, s.joiner = s.spelled+s.joiner+chunk, ""
	switch {
	case !strings.Contains(s.spelled, "@"):
		end := schemeEnd(s.spelled)
		s.link(s.spelled[end:], end > 0)
	case strings.Contains(s.spelled, "."):
		s.emails(s.spelled)
	}
}

func (s *scanner) endLetters() {
	if len(s.letters) >= minSpelled {
		word := string(s.letters)
		s.emails(word)
		s.link(word, false)
	}
	s.letters = s.letters[:0]
}

var spelledMarks = strings.NewReplacer("_at_", "@", "-at-", "@", "_dot_", ".", "-dot-", ".")

// spellInWord reads "eve_at_example_dot_com".
func (s *scanner) spellInWord(chunk string, seen class) {
	if seen&classDot == 0 && !strings.Contains(chunk, "dot") {
		return
	}
	if strings.Contains(chunk, "_at_") || strings.Contains(chunk, "-at-") {
		if address := spelledMarks.Replace(chunk); strings.Contains(address, ".") {
			s.emails(address)
		}
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '"' || c == '\n' }

// rejoin reads a chunk that has an @ with what a separator cut off before it: the
// start of a link, as in "https://a;b@host", or of an address with a comment.
func (s *scanner) rejoin(before, chunk string) {
	if strings.HasSuffix(before, ")") && chunk[0] == '@' {
		if open := strings.LastIndexByte(before, '('); open > 0 {
			for run := range strings.FieldsFuncSeq(before[strings.LastIndexByte(before[:open], '@')+1:open]+chunk, unspaced) {
				s.emails(run)
			}
		}
	}
	if before == "" || isBlank(before[len(before)-1]) {
		return
	}
	if slash := strings.LastIndexAny(before, "/ \t\n\"<>"); slash > 1 && before[slash-2:slash+1] == "://" {
		for run := range strings.FieldsFuncSeq(trimSentence(chunk), unspaced) {
			s.link(run, strings.Contains(run, "@"))
		}
	}
}
