package transcript

import (
	"hash/maphash"
	"strings"
)

// severalLengths stands for the length of long clauses that start alike. Their start is then enough.
const severalLengths = -1

// noteLong keeps the start of a clause that is a repeat by itself.
func (s *Speakers) noteLong(c clause) {
	if c.letters < fewestLetters || c.words < fewestWords {
		return
	}
	if known, seen := s.lengths[c.head]; seen && known != c.letters {
		c.letters = severalLengths
	}
	s.lengths[c.head] = c.letters
}

// longRepeats finds such clauses whatever the marks around and within them, so also after other words, or on two lines.
func (s *Speakers) longRepeats(text string) (found []stretch) {
	if len(s.lengths) == 0 {
		return nil
	}
	letters, places := lettersOf(text)
	work := 8 * len(letters) // once that is spent, a start is enough too
	for i := 0; i+fewestLetters <= len(letters); i++ {
		if i > 0 && places[i-1] == places[i]-1 && text[places[i]] < startsWideLetter {
			continue
		}
		length, seen := s.lengths[maphash.Bytes(clauseSeed, letters[i:i+fewestLetters])]
		if !seen || i+length > len(letters) {
			continue
		}
		end := len(text)
		if work -= length; length == severalLengths || work < 0 {
			from := int(places[i+fewestLetters-1])
			if line := strings.IndexByte(text[from:], '\n'); line >= 0 {
				end = from + line
			}
		} else if s.byOthers[maphash.Bytes(clauseSeed, letters[i:i+length])] {
			end = int(places[i+length-1]) + 1
		} else {
			continue
		}
		found = append(found, stretch{int(places[i]), end})
		for i+1 < len(letters) && int(places[i+1]) < end {
			i++
		}
	}
	return found
}

// lettersOf returns the letters and digits of a text as a clause's hash covers them, and where each stands.
func lettersOf(text string) (letters []byte, places []int32) {
	for at := 0; at < len(text); at++ {
		if strings.HasPrefix(text[at:], `\n`) {
			at++
		} else if isLetter(text[at]) {
			letters, places = append(letters, text[at]|' '), append(places, int32(at))
		}
	}
	return letters, places
}
