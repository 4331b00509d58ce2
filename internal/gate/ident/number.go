package ident

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// localTail is how many digits a phone number can have without its country and
// area codes.
const localTail = 7

// number reports the last digits read at the end of each group, so that a number
// is found however it is grouped and whatever follows it. The few digits between
// the letters of a hash are no group.
func (s *scanner) number(chunk string, seen class) {
	s.international = s.international && s.digits > 0 || seen&classOther != 0 && strings.Contains(chunk, "+")
	group, lettered := 0, false
	last := len(chunk) - 1
	for !ascii.IsDigit(chunk[last]) {
		last--
	}
	for i := range last + 1 {
		if !ascii.IsDigit(chunk[i]) {
			lettered = lettered || s.digits > 0 && i > 0 && ascii.IsDigit(chunk[i-1]) && ascii.IsLetter(chunk[i])
			continue
		}
		s.tail = s.tail<<8 | uint64(chunk[i])
		s.digits++
		group++
		if i < last && ascii.IsDigit(chunk[i+1]) {
			continue
		}
		if i == last || group >= numberTail || !lettered && (group >= minNumber || !ascii.IsLetter(chunk[i+1])) {
			s.endGroup(group)
		}
		group = 0
	}
	if seen&classWide != 0 {
		s.respelledNumber(strings.TrimFunc(trimSentence(chunk), unspaced))
	} else if ascii.IsDigit(chunk[0]) {
		s.respelledNumber(trimSentence(chunk))
	}
}

func (s *scanner) endGroup(group int) {
	if s.digits >= minNumber {
		s.emitTail(s.digits)
	}
	if minNumber <= group && group < min(s.digits, numberTail) {
		s.emitTail(group)
	}
	if s.international && s.digits > numberTail {
		s.emitTail(localTail)
	}
}

func (s *scanner) emitTail(digits int) {
	var tail [numberTail]byte
	binary.BigEndian.PutUint64(tail[:], s.tail)
	s.emitJoined(Number, strings.TrimLeft(string(tail[max(0, numberTail-digits):]), "0"), "")
}

// respelledNumber reports "013" and "1.3e1" as 13.
func (s *scanner) respelledNumber(chunk string) {
	if len(chunk) < 3 || !ascii.IsDigit(chunk[0]) || chunk[0] != '0' && chunk[1] != '.' && chunk[1] != 'e' {
		return
	}
	if plain := strings.TrimLeft(plainNumber(chunk), "0"); plain != chunk && countDigits(plain) == len(plain) {
		s.emit(Number, strings.TrimLeft(plain[max(0, len(plain)-numberTail):], "0"))
	}
}

// NumberTails returns the spellings under which [Scan] reports the number that
// value holds: in full, and as a local phone number. Either may be empty.
func NumberTails(value string) (full, local string) {
	digits := slices.DeleteFunc([]byte(fold(value)), func(c byte) bool { return !ascii.IsDigit(c) })
	if len(digits) < minNumber {
		return "", ""
	}
	full = strings.TrimLeft(string(digits[max(0, len(digits)-numberTail):]), "0")
	if strings.Contains(value, "+") && len(full) > localTail {
		local = full[1:]
	}
	return full, local
}

// isThousands reports whether a text is one number with commas, as "99,004,321".
func isThousands(text string) bool {
	for i := range len(text) {
		if comma := (len(text)-i)%4 == 0; comma != (text[i] == ',') || !comma && !ascii.IsDigit(text[i]) {
			return false
		}
	}
	return true
}
