package secret

const (
	// A prefix of up to chancePrefix bytes turns up in a few megabytes of base64.
	chancePrefix = 5
	// Base64 is wrapped at 60 to 80 columns. In a longer run, blobContext bytes show that it is data.
	narrowestLine, widestLine, blobContext = 60, 80, 512
	// leastRest is how much of a wrapped line must be no part of the token.
	leastRest = 16
)

// byChance reports whether the token at text[start:end] is a stretch of base64 data, such as
// a picture, that happens to start with a format's short prefix.
func (s *search) byChance(f *format, start, body, end int) bool {
	isUnlikely := body-start > chancePrefix || f.body&alnum != alnum
	if isUnlikely || f.check != nil && f.check(s.text[body:end]) == confirmed {
		return false
	}
	end = min(end, body+f.longest)
	return s.inData(base64Std, start, end) || s.inData(base64URL, start, end)
}

func (s *search) inData(alphabet charset, start, end int) bool {
	text := s.text
	if alphabet.skipAtMost(text, start, end-start) < min(end, start+chancePrefix) {
		return false
	}
	first, last := alphabet.skipBack(text, start, blobContext), alphabet.skipAtMost(text, end, blobContext)
	before, after := text[first:start], text[end:last]
	isLine := !tokenChar.has(s.at(first-1)) && !(tokenChar &^ equals).has(s.at(last)) && last-first >= narrowestLine && last-first <= widestLine
	if isLine {
		return len(before)+len(after) >= leastRest && bothCases(before, after)
	}
	// A token that starts or ends a run is no accident, whatever stands beside it.
	return before != "" && after != "" && len(before)+len(after) >= blobContext && bothCases(before, after)
}

// bothCases tells base64 from a path, a name or a hash.
func bothCases(before, after string) bool {
	a, b := measure(before), measure(after)
	return min(a.lower+b.lower, a.upper+b.upper)*8 >= a.length+b.length && (a.switches+b.switches)*6 >= a.length+b.length
}
