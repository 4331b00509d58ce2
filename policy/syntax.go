package policy

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const (
	maxDepth    = 32
	maxKeyBytes = 256
)

type nodeKind uint8

const (
	scalar nodeKind = iota
	sequence
	mapping
)

// node is a value of a YAML or JSON file. A scalar keeps its spelling, and the
// field that it is decoded into decides its type, so 007 can be an account.
type node struct {
	kind     nodeKind
	at       position
	key      string // in the mapping that holds it
	keyAt    position
	text     string
	quoted   bool
	lines    []position // where each line of a YAML "|" block starts
	children []*node
}

func (n *node) child(key string) *node {
	if n == nil {
		return nil
	}
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key }); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *node) isPlain() bool { return n.kind == scalar && !n.quoted }

func (n *node) isNull() bool {
	return n.isPlain() && (n.text == "" || n.text == "~" || strings.EqualFold(n.text, "null"))
}

func (n *node) boolean() (value, ok bool) {
	value = strings.EqualFold(n.text, "true")
	return value, n.isPlain() && (value || strings.EqualFold(n.text, "false"))
}

func (n *node) float() (float64, bool) {
	value, err := strconv.ParseFloat(n.text, 64)
	return value, n.isPlain() && err == nil && strings.Trim(n.text, "0123456789+-.eE") == ""
}

// String describes the node in a message.
func (n *node) String() string {
	switch {
	case n.kind == mapping:
		return "keys and values"
	case n.kind == sequence:
		return "a list"
	case n.isNull():
		return "an empty value"
	}
	return quote(n.text)
}

// jsonStart takes in JSON with comments, so that the refusal names them.
var jsonStart = regexp.MustCompile(`^\s*(//|/\*|\{\s*["/])`)

func parseSyntax(text string) (*node, error) {
	for offset, r := range text {
		invalid := r == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError))
		if invalid || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return nil, faultAt(locate(text, offset), "the byte %#02x is not text: remove it, or save the file as UTF-8", text[offset])
		}
	}
	read := parseYAML
	if jsonStart.MatchString(text) {
		read = parseJSON
	}
	root, err := read(text)
	if err != nil {
		return nil, err
	}
	return root, checkKeys(root)
}

func locate(text string, offset int) position {
	return textfile.Locate(text, []int{min(offset, len(text))})[0]
}

func checkKeys(n *node) error {
	seen := map[string]position{}
	for _, c := range n.children {
		if first, repeated := seen[c.key]; repeated && n.kind == mapping {
			return faultAt(c.keyAt, "the key %s is already on line %d: merge the two", quote(c.key), first.Line)
		}
		seen[c.key] = c.keyAt
		if err := checkKeys(c); err != nil {
			return err
		}
	}
	return nil
}

func tooDeep(at position) error {
	return faultAt(at, "values are nested more than %d deep: look for a bracket that is not closed", maxDepth)
}

type jsonReader struct {
	*jsontext.Decoder
	text string
	// offset and at are the start of the latest token.
	offset int
	at     position
}

func parseJSON(text string) (*node, error) {
	r := jsonReader{Decoder: jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true)), text: text, at: fileStart}
	root, err := r.value()
	if err != nil {
		return nil, err
	}
	if rest := strings.TrimSpace(text[r.InputOffset():]); rest != "" {
		return nil, faultAt(locate(text, strings.LastIndex(text, rest)), "there is more after the policy's closing brace: a file holds one policy")
	}
	return root, nil
}

func (r *jsonReader) token() (jsontext.Token, error) {
	start := len(r.text) - len(strings.TrimLeft(r.text[r.InputOffset():], " \t\n,:"))
	for _, c := range r.text[r.offset:start] {
		if r.at.Column++; c == '\n' {
			r.at = position{Line: r.at.Line + 1, Column: 1}
		}
	}
	r.offset = start
	token, err := r.ReadToken()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return token, faultAt(r.at, "the JSON ends too early: close every quotation mark and bracket")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return token, faultAt(locate(r.text, int(syntax.ByteOffset)),
			"not valid JSON: %v; check the commas and quotation marks, and use YAML for comments", syntax.Err)
	}
	return token, err
}

func (r *jsonReader) value() (*node, error) {
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	n := &node{at: r.at, kind: sequence}
	switch kind := token.Kind(); {
	case r.StackDepth() > maxDepth:
		return nil, tooDeep(r.at)
	case kind == '{':
		n.kind = mapping
	case kind != '[':
		return &node{at: r.at, text: token.String(), quoted: kind == '"'}, nil
	}
	for r.PeekKind() != '}' && r.PeekKind() != ']' {
		key := &node{}
		if n.kind == mapping {
			if key, err = r.value(); err != nil {
				return nil, err
			}
		}
		child, err := r.value()
		if err != nil {
			return nil, err
		}
		child.key, child.keyAt = key.text, key.at
		n.children = append(n.children, child)
	}
	_, err = r.token()
	return n, err
}
