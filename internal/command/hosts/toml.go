package hosts

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// parseTOML reads TOML. Arrays of tables are checked but left out of the tree.
func parseTOML(text string) (*node, error) {
	if strings.Count(text, ",") > maxCommas {
		return nil, errTooManyValues
	}
	var checked map[string]any
	if err := toml.Unmarshal([]byte(text), &checked); err != nil {
		if place, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := place.Position()
			return nil, syntaxError("TOML", line, column)
		}
		return nil, err
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	root := &node{kind: tableKind}
	table := root
	for parser.NextExpression() {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.Table:
			table = descend(root, expression)
		case unstable.KeyValue:
			addPair(text, table, expression).ownLine = true
		default:
			table = &node{kind: tableKind}
		}
	}
	return root, parser.Error()
}

func spanOf(n *unstable.Node) span {
	return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)}
}

// descend follows a dotted key, and makes the tables on the way.
func descend(table *node, keyed *unstable.Node) *node {
	for keys := keyed.Key(); keys.Next(); {
		name := string(keys.Node().Data)
		if table.get(name) == nil {
			table.add(&node{kind: tableKind, key: name})
		}
		table = table.get(name)
		table.keys = append(table.keys, spanOf(keys.Node()))
	}
	return table
}

func addPair(text string, table *node, pair *unstable.Node) *node {
	n := descend(table, pair)
	n.lead, n.end = spanOf(pair).start, spanOf(pair).end
	n.start = len(text) - len(strings.TrimLeft(text[n.keys[0].end:], " \t="))
	fill(text, n, pair.Value())
	return n
}

func fill(text string, n *node, value *unstable.Node) {
	switch value.Kind {
	case unstable.String:
		n.kind, n.text = stringKind, string(value.Data)
	case unstable.Array:
		n.kind = listKind
		for items := value.Children(); items.Next(); {
			item := &node{span: spanOf(items.Node())}
			if items.Node().Kind == unstable.Array { // the parser gives it no place
				n.kind = otherKind
			}
			fill(text, item, items.Node())
			n.items = append(n.items, item)
		}
	case unstable.InlineTable:
		n.kind = tableKind
		for pairs := value.Children(); pairs.Next(); {
			addPair(text, n, pairs.Node())
		}
	default:
		n.kind = otherKind
	}
}
