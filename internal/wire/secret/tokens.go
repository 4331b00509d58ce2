package secret

import (
	"strings"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/ascii"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
)

const (
	minToken        = 20 // the shortest credential that is found by its shape
	awsSecretLength = 40
)

type prefix struct {
	text   string
	format uint8
}

// prefixIndex groups the formats' prefixes by their first two bytes.
type prefixIndex [1024][]prefix

func (x *prefixIndex) group(text string) *[]prefix {
	return &x[(uint(text[0])*67+uint(text[1]))%uint(len(x))]
}

var prefixes = sync.OnceValue(func() *prefixIndex {
	x := new(prefixIndex)
	for i, f := range formats() {
		for text := range strings.SplitSeq(f.prefixes, " ") {
			*x.group(text) = append(*x.group(text), prefix{text, uint8(i)})
		}
	}
	return x
})

// mutes holds, for each format, the end of its last rejected body. Not trying
// it again before there keeps a run of repeated prefixes linear.
type mutes [mostFormats]int

// tokens visits every run of at least minToken token bytes.
func (s *search) tokens() {
	text := s.text
	i := nextDense(text, 0)
	if i == len(text) {
		return
	}
	var muted mutes
	for i < len(text) {
		start, end := tokenChar.skipBack(text, i, i), tokenChar.skip(text, i)
		if end-start >= minToken {
			s.tokensIn(start, end, &muted)
		}
		i = nextDense(text, end+1)
	}
}

// nextDense returns the start of 12 bytes with no space, quote, bracket or
// non-ASCII among them, or len(text). At a stride of 8 it meets every run of 19.
func nextDense(text string, i int) int {
	for ; i+12 <= len(text); i += 8 {
		if atLeast(hot.EightBytes(text[i:i+8]), '+')&atLeast(hot.EightBytes(text[i+4:i+12]), '+') == hot.HighBits {
			return i
		}
	}
	return len(text)
}

// tokensIn tries the start of every word in a run.
func (s *search) tokensIn(start, end int, muted *mutes) {
	text, index := s.text, prefixes()
	if s.at(start-1) == ' ' && s.at(start-2)|0x20 == 'r' {
		s.bearer(start, end)
	}
	// A token may follow an escape such as \n or %3D.
	escaped := start
	switch s.at(start - 1) {
	case '\\':
		escaped++
	case '%':
		escaped += 2
	}
	for i := start; i+minToken <= end; {
		if end-i >= awsSecretLength && (i == start || !base64Std.has(text[i-1])) && !base64Std.has(s.at(i+awsSecretLength)) {
			s.namedAWSSecret(i)
		}
		next := i
		if candidates := *index.group(text[i:]); candidates != nil {
			next = s.prefixed(i, candidates, muted)
		}
		if next == i && i < escaped {
			i = escaped
		} else {
			i = alnum.skip(text, next) + 1
		}
	}
}

// prefixed reports a token that starts at i and returns its end, or else i.
func (s *search) prefixed(i int, candidates []prefix, muted *mutes) int {
	text := s.text
	for _, p := range candidates {
		if len(p.text) > 2 && text[i+2] != p.text[2] || i < muted[p.format] || !strings.HasPrefix(text[i:], p.text) {
			continue
		}
		f, from := &formats()[p.format], i+len(p.text)
		reach := f.body.skip(text, from)
		end := dot.skipBack(text, reach, reach-from) // a full stop is the sentence's
		if !f.accepts(text[from:end]) || s.byChance(f, i, from, end) {
			muted[p.format] = reach
			continue
		}
		end = alnum.skip(text, end)
		if f.ID == awsKeyID && signsURL(text[:i]) {
			return end
		}
		s.report(i, end, firstFormat+kindID(p.format))
		if f.ID == awsKeyID {
			s.pairedAWSSecret(i, end)
		}
		return end
	}
	return i
}

// signsURL reports whether text ends with the parameter in which a signed URL
// names its key. The id is public there.
func signsURL(text string) bool {
	for _, name := range [...]string{"X-Amz-Credential=", "AWSAccessKeyId="} {
		if before, ok := strings.CutSuffix(text, name); ok {
			return last(before) == '?' || last(before) == '&'
		}
	}
	return false
}

func (f *format) accepts(body string) bool {
	if len(body) < f.shortest {
		return false
	}
	if f.check != nil {
		if v := f.check(body); v != undecided {
			return v == confirmed
		}
	}
	if f.body&(lower|hexLetter) == 0 && len(body) <= f.longest {
		return !placeholder(body) // such a body is all capitals often enough
	}
	return generated(body)
}

// bearer reports a run that follows the word "Bearer".
func (s *search) bearer(start, end int) {
	const scheme = "bearer"
	if !ascii.HasSuffixFold(s.text[:start-1], scheme) {
		return
	}
	s.tie(start-1-len(scheme), end)
	end = dot.skipBack(s.text, end, end-start)
	if value := s.text[start:end]; len(value) >= minToken && LooksGenerated(value) {
		s.report(start, end, bearerToken)
	}
}

func (s *search) isAWSSecret(i int) bool {
	end := base64Std.skipAtMost(s.text, i, awsSecretLength+1)
	if end-i != awsSecretLength {
		return false
	}
	m := measure(s.text[i:end])
	return m.upper > 0 && m.lower > 0 && m.random() && !placeholder(s.text[i:end])
}

// namedAWSSecret reports a key that follows words such as "secret access key".
func (s *search) namedAWSSecret(i int) {
	if !s.isAWSSecret(i) {
		return
	}
	cue := s.secretBefore(i)
	if cue == i {
		return
	}
	start := s.awsBefore(cue)
	named := start < cue
	for j := cue; j < i && !named; j++ {
		named = ascii.HasPrefixFold(s.text[j:i], "access")
	}
	if named {
		s.tie(start, i+awsSecretLength)
		s.report(i, i+awsSecretLength, awsSecretKey)
	}
}

// awsBefore returns the start of an "AWS" and one separator before i, or else i.
func (s *search) awsBefore(i int) int {
	if end := (blank | dash | underscore).skipBack(s.text, i, 1); ascii.HasSuffixFold(s.text[:end], "aws") {
		return end - len("aws")
	}
	return i
}

// secretBefore returns the first "secret" within cueWindow before i, or else i.
func (s *search) secretBefore(i int) int {
	for j := max(0, i-cueWindow); j < i; j++ {
		if ascii.HasPrefixFold(s.text[j:i], "secret") {
			return j
		}
	}
	return i
}

// pairedAWSSecret reports a key that directly follows its id, as in the console's CSV file.
func (s *search) pairedAWSSecret(idStart, idEnd int) {
	const maxGap = 6
	i := idEnd
	for i < len(s.text) && i < idEnd+maxGap && !base64Std.has(s.text[i]) {
		i++
	}
	s.tie(idStart, base64Std.skipAtMost(s.text, i, awsSecretLength+1)+1)
	if s.isAWSSecret(i) {
		s.report(i, i+awsSecretLength, awsSecretKey)
	}
}
