package tree

import (
	"slices"

	"github.com/goccy/go-yaml/token"
)

// These bound [parsingWork].
const workPerByte, spareWork = 64, 4 << 20

// openKey is a key whose value may go on.
type openKey struct {
	brackets, column int
	// pathBytes counts the keys above it too, and number those before it in its mapping.
	pathBytes, number int
}

// parsingWork estimates the bytes that the YAML parser copies. It copies the path of keys
// for each value, a block's members for each key, and the tokens for each empty value.
func parsingWork(tokens token.Tokens) (work int) {
	const pointerBytes, tokensInAByte = 8, 16 // moving tokens allocates nothing, and so counts less
	open, brackets := []openKey{{column: -1}}, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.SequenceStartType, t.Type == token.MappingStartType:
			brackets++
		case t.Type == token.SequenceEndType, t.Type == token.MappingEndType:
			brackets = max(0, brackets-1)
			open = slices.DeleteFunc(open, func(k openKey) bool { return k.brackets > brackets })
		case t.NextType() == token.MappingValueType, t.PreviousType() == token.MappingKeyType:
			if open = enterKey(open, t, brackets); brackets == 0 {
				work += pointerBytes * open[len(open)-1].number
			}
		}
		if work += open[len(open)-1].pathBytes; mayLackValue(t) {
			work += len(tokens) / tokensInAByte
		}
	}
	return work
}

// enterKey closes the keys that a key ends, and opens it.
func enterKey(open []openKey, key *token.Token, brackets int) []openKey {
	next := openKey{brackets: brackets}
	if brackets == 0 {
		next.column = key.Position.Column
		start := next.column
		if key.PreviousType() == token.SequenceEntryType { // a dash starts a new mapping
			start = key.Prev.Position.Column
		}
		open = slices.DeleteFunc(open, func(k openKey) bool { return k.column > start })
	}
	if last := open[len(open)-1]; last.brackets == brackets && last.column == next.column {
		open, next.number = open[:len(open)-1], last.number
	}
	next.pathBytes, next.number = open[len(open)-1].pathBytes+len(key.Value)+len("."), next.number+1
	return append(open, next)
}

// mayLackValue errs towards true.
func mayLackValue(t *token.Token) bool {
	switch t.Type {
	case token.CollectEntryType, token.MappingEndType, token.SequenceEndType:
		return t.PreviousType() != token.SequenceStartType && t.PreviousType() != token.MappingStartType
	case token.AnchorType, token.MappingKeyType:
		return true
	case token.SequenceEntryType:
		return t.Next == nil || t.Next.Position.Column <= t.Position.Column
	case token.MappingValueType:
		if t.Next == nil || t.Prev == nil {
			return true
		}
		indent := t.Next.Position.Column - t.Prev.Position.Column
		return indent < 0 || indent == 0 && t.Next.Type != token.SequenceEntryType
	default:
		return false
	}
}
