package unmask

import (
	"strings"
	"unicode/utf8"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
)

// Pending returns an offset from which text could still become, or be part of,
// something that [Walk] undoes if more bytes were appended. It returns len(text)
// only if there is none. A lower offset may have something pending before it too.
func Pending(text string) int {
	return min(pendingWord(text), pendingCharacter(text), pendingRun(text), pendingNumbers(text), pendingTags(text), pendingQuoted(text))
}

// MayEndWord reports whether a text that ends with c can have nothing pending.
func MayEndWord(c byte) bool { return c <= ' ' || c == ',' || c >= utf8.RuneSelf }

// Continues reports whether bytes appended to the original text, which has the
// given size, could extend the span at the end of the view.
func (v *View) Continues(tail Span, size int) bool {
	for at := v; at.parent != nil; at = at.parent {
		if _, edited := at.mapping.(*rewrite); !edited {
			return false
		}
	}
	source, disguises := v.Original(tail)
	// The next escape would join this view even from beyond its end.
	return source.End == size || len(disguises) > 0 && size-source.End <= 3*context
}

func pendingWord(text string) int {
	for i := len(text); ; {
		for i > 0 && !MayEndWord(text[i-1]) {
			i--
		}
		before := len(strings.TrimRight(text[:i], zeroWidths+"\x1b"))
		if before == i || before == 0 || !inRun[text[before-1]] {
			return len(strings.TrimRight(text[:i], "\x1b")) // a terminal code stays whole
		}
		i = before
	}
}

// pendingCharacter covers half a character, and a run of those that carry hidden bytes.
func pendingCharacter(text string) int {
	i := len(text)
	for start := i - 1; start >= max(0, i-utf8.UTFMax); start-- {
		if utf8.RuneStart(text[start]) {
			if !utf8.FullRuneInString(text[start:]) {
				i = start
			}
			break
		}
	}
	for {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		if _, kind := hiddenByte(r); kind == "" {
			return i
		}
		i -= size
	}
}

// itemsBefore steps back over items, each followed by at most widest separators.
// item returns the start of the item that ends its argument, if there is one.
func itemsBefore(text, separators string, widest int, item func(string) (int, bool)) int {
	for i := len(text); ; {
		floor := max(0, i-widest)
		start, ok := item(text[:floor+len(strings.TrimRight(text[floor:i], separators))])
		if !ok {
			return i
		}
		i = start
	}
}

// pendingRun covers lines of base64 and the like that the next line may continue.
func pendingRun(text string) int {
	return itemsBefore(text, " \t\r\n>\"',\\", 24, func(s string) (int, bool) {
		i := inRun.SkipBack(s, len(s))
		return i, len(s)-i >= shortestRun
	})
}

func pendingNumbers(text string) int {
	return itemsBefore(text, separators, 4, func(s string) (int, bool) {
		i := hexDigits.SkipBack(s, len(s))
		isItem := len(s)-i >= 2 && (i == 0 || !ascii.IsAlphanumeric(s[i-1]) || strings.ContainsAny(s[i:], "0123456789"))
		return len(strings.TrimSuffix(s[:i], "0x")), isItem
	})
}

// longestTag is how long a stream waits for a tag to close.
const longestTag = 2048

// pendingTags covers an open tag, and closed ones that no word has followed yet.
func pendingTags(text string) int {
	for i := len(text); ; {
		before := strings.TrimRightFunc(text[:i], func(r rune) bool { return r <= ' ' })
		floor := max(0, len(before)-longestTag)
		start := strings.LastIndexByte(before[floor:], '<')
		if start < 0 {
			return i
		}
		tag := before[floor+start:]
		if size, _ := readTag(tag + ">"); size < len(tag) {
			return i
		}
		i = floor + start
	}
}

// pendingQuoted covers a soft line break, and an =XX that counts once another is near.
func pendingQuoted(text string) int {
	const nearby = 16
	for i := max(0, len(text)-nearby); i < len(text); i++ {
		if rest := text[i:]; isQuotedByte(rest) || rest == "=\r" || rest == "=\n" || rest == "=\r\n" {
			return i
		}
	}
	return len(text)
}
