package secret

import "strings"

const (
	maxKeyLabel    = 40
	minKeyLine     = 20  // a shorter run of base64 may be a word
	minKeyMaterial = 40  // less than this holds only the encoding's fixed header
	maxKeyHeaders  = 256 // between the BEGIN line and the material
	maxKeyGap      = 128 // between lines of material: indents, quotes, a short last line
	fullKeyLine    = 64
	fence          = "-----"
)

// privateKeys finds PEM, OpenSSH and PGP blocks. It has no limit on their length.
func (s *search) privateKeys() {
	const begin = "BEGIN "
	text := s.text
	for i := 0; ; {
		n := strings.Index(text[i:], begin)
		if n < 0 {
			return
		}
		start := i + n - len(fence)
		i += n + len(begin)
		if start < 0 || !strings.HasPrefix(text[start:], fence) {
			continue
		}
		labelEnd, end := s.keyLabel(i)
		s.tie(start, end+1)
		if end > labelEnd && strings.Contains(text[i:labelEnd], "PRIVATE KEY") {
			s.keyBlock(start, end)
		}
	}
}

// keyLabel returns the end of the label at i and of the dashes after it.
func (s *search) keyLabel(i int) (labelEnd, end int) {
	labelEnd = (upper | digit | blank).skipAtMost(s.text, i, maxKeyLabel)
	return labelEnd, dash.skipAtMost(s.text, labelEnd, len(fence))
}

// keyBlock follows lines of base64 from i, whatever joins them, to the END
// line or to where they stop.
func (s *search) keyBlock(start, i int) {
	text := s.text
	material, end, limit, afterFullLine := 0, i, i+maxKeyHeaders, false
	for i < min(limit, len(text)) && !strings.HasPrefix(text[i:], fence) {
		if text[i] == '\\' && letter.has(s.at(i+1)) {
			i += 2
			continue
		}
		lineEnd := (base64Std | equals).skip(text, i)
		n := lineEnd - i
		if n == 0 {
			i++
			continue
		}
		if n >= minKeyLine && (material > 0 || keyMaterial(text[i:lineEnd])) {
			material, end, limit = material+n, lineEnd, lineEnd+maxKeyGap
		} else if afterFullLine && i-end <= len(`\r\n`) && text[end] != ' ' && s.at(lineEnd) != ' ' {
			end = lineEnd // the line at which the block was cut off
		}
		i, afterFullLine = lineEnd, n >= fullKeyLine
	}
	if closing := fence + "END "; strings.HasPrefix(text[i:], closing) {
		_, end = s.keyLabel(i + len(closing))
		i = end
	}
	s.tie(start, i+1)
	if material >= minKeyMaterial {
		s.report(start, end, privateKey)
	}
}

func keyMaterial(line string) bool {
	m := measure(line)
	return m.upper > 0 && m.lower > 0 && m.mixed() && m.switches*8 >= m.length
}
