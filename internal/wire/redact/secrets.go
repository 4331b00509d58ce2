package redact

import (
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

const (
	// pieceLength is the least that is recognised as part of a secret.
	pieceLength = 5
	// mostRemembered bounds the secrets of one call, in bytes. Past it, every part is masked.
	mostRemembered = 64 << 10
	// Only this many secrets, of a password's length, are searched for in the rest of a call.
	mostRepeated, shortestRepeated, longestRepeated = 16, 6, 128
	// mostShown is how much of the masked arguments is searched for a value that looks like part of a secret.
	mostShown = 2 << 10
)

// Secrets holds what was masked in one call. A record also shows values that were cut out of
// the arguments, and those no longer stand in the place that gave them away.
type Secrets struct {
	// Changed reports whether anything was masked.
	Changed bool

	// pieces maps each short secret, and each piece of a longer one, to its kind. It is in lower case.
	pieces   map[string]string
	size     int
	repeated []repeated
	// shown is the start of what the masked arguments still show, in lower case.
	shown string
}

type repeated struct{ text, kind string }

func (s *Secrets) add(text, kind string) {
	if s.size += len(text); s.size > mostRemembered {
		return
	}
	if s.pieces == nil {
		s.pieces = map[string]string{}
	}
	isPhrase := strings.ContainsAny(text, " \n")
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		// A command that was made to look like a secret must not hide where it goes.
		if isPhrase && isPlace(word) && !strings.Contains(word, "=") {
			continue
		}
		for i := range max(1, len(word)-pieceLength+1) {
			s.pieces[word[i:min(len(word), i+pieceLength)]] = kind
		}
	}
	// A password that is a plain word, such as "postgres", would take that word out of the whole call.
	fits := len(text) >= shortestRepeated && len(text) <= longestRepeated
	if fits && len(s.repeated) < mostRepeated && unlikeAWord(text) {
		s.repeated = append(s.repeated, repeated{text, kind})
	}
}

// maskRepeats masks each secret where it stands again with nothing to announce it.
func (s *Secrets) maskRepeats(root *tree.Node) {
	if s.size == 0 {
		return
	}
	var shown []byte
	var visit func(node *tree.Node)
	visit = func(node *tree.Node) {
		if masked := s.WithoutRepeats(node.Text); masked != node.Text {
			node.Kind, node.Text = tree.String, masked
		}
		if room := mostShown - len(shown); room > 0 {
			shown = append(append(shown, node.Text[:min(len(node.Text), room)]...), '\n')
		}
		for i := range node.Children {
			visit(&node.Children[i])
		}
	}
	visit(root)
	s.shown = strings.ToLower(string(shown))
}

// WithoutRepeats masks the secrets that a text quotes whole.
func (s *Secrets) WithoutRepeats(text string) string {
	for _, secret := range s.repeated {
		text = strings.ReplaceAll(text, secret.text, maskOf(secret.kind))
	}
	return text
}

// Part returns a value that was cut out of the arguments, or a mask if it overlaps a secret.
func (s *Secrets) Part(value string) string {
	if s.size == 0 || value == "" || isMask(value) {
		return value
	}
	value = s.WithoutRepeats(value)
	lower := strings.ToLower(value)
	if strings.Contains(s.shown, strings.TrimSuffix(lower, "…")) {
		return value
	}
	if s.size > mostRemembered {
		return maskOf(kindSecret)
	}
	if kind, ok := s.pieces[lower]; ok {
		return maskOf(kind)
	}
	for stretch := range strings.SplitSeq(lower, maskOpening) {
		if len(stretch) < len(lower) { // a mask's own words are no part of a secret
			_, stretch, _ = strings.Cut(stretch+"]", "]")
		}
		for i := 0; i+pieceLength <= len(stretch); i++ {
			if kind, ok := s.pieces[stretch[i:i+pieceLength]]; ok {
				return maskOf(kind)
			}
		}
	}
	return value
}
