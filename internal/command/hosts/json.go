package hosts

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	maxDepth = 1000
	// maxCommas bounds the values of a file, each of which takes some hundred bytes when parsed.
	maxCommas = 1 << 20
)

var errTooManyValues = fmt.Errorf("over %d commas stand between its values: remove what the host no longer needs", maxCommas)

// parseJSON reads JSON that may have comments and trailing commas.
func parseJSON(text string) (*node, error) {
	switch depth, commas := measureJSON(text); {
	case commas > maxCommas:
		return nil, errTooManyValues
	case depth > maxDepth:
		return nil, fmt.Errorf("nested deeper than %d levels", maxDepth)
	case depth == 0: // perhaps only comments, which hosts take for no settings
		if _, err := hujson.Parse([]byte(text + "\n{}")); err == nil {
			return nil, nil
		}
	}
	value, err := hujson.Parse([]byte(text + "\n")) // a last comment needs its line end
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
		return nil, syntaxError("JSON", line, column)
	}
	root := fromJSON(&value)
	if !root.is(tableKind) {
		return nil, errors.New("not a JSON object, so not a host's configuration")
	}
	return root, nil
}

// syntaxError leaves out the parser's words, which can quote a secret.
func syntaxError(format string, line, column int) error {
	return fmt.Errorf("not valid %s at line %d, column %d: correct it and try again", format, line, column)
}

func fromJSON(value *hujson.Value) *node {
	n := &node{span: span{value.StartOffset, value.EndOffset}, lead: value.StartOffset}
	switch v := value.Value.(type) {
	case hujson.Literal:
		if v.Kind() == '"' {
			n.kind, n.text = stringKind, v.String()
		} else if v.Kind() == 'f' {
			n.kind = falseKind
		}
	case *hujson.Array:
		n.kind = listKind
		for i := range v.Elements {
			n.items = append(n.items, fromJSON(&v.Elements[i]))
		}
	case *hujson.Object:
		n.kind = tableKind
		for i := range v.Members {
			key, member := fromJSON(&v.Members[i].Name), fromJSON(&v.Members[i].Value)
			member.key, member.keys, member.lead = key.text, []span{key.span}, key.start
			n.add(member)
		}
	}
	return n
}

// measureJSON comes before the parser, which has no limits.
func measureJSON(text string) (deepest, commas int) {
	depth := 0
	for text != "" {
		first := text[0]
		switch text = text[1:]; {
		case first == '{' || first == '[':
			depth++
			deepest = max(deepest, depth)
		case first == '}' || first == ']':
			depth--
		case first == ',':
			commas++
		case first == '"':
			text = afterString(text)
		case first == '/' && strings.HasPrefix(text, "/"):
			_, text, _ = strings.Cut(text, "\n")
		case first == '/' && strings.HasPrefix(text, "*"):
			_, text, _ = strings.Cut(text[1:], "*/")
		}
	}
	return deepest, commas
}

func afterString(text string) string {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[i+1:]
		}
	}
	return ""
}
