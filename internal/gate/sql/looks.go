package sql

import (
	"slices"
	"strings"
)

// maxGap is how many tokens "..." stands for in a shape.
const maxGap = 8

// Looks reports whether a text starts like an SQL statement, and not like a phrase that
// begins with the same verb.
func Looks(text string) bool {
	for _, d := range dialects[:4] {
		l := lexer{dialect: d, text: text}
		var tokens []token
		for l.at < len(text) && l.doubt < unclosedDoubt {
			tokens = l.tokens // an open quote later on does not change how the text starts
			if l.next(text[l.at:]); len(l.tokens) > len(tokens) {
				tokens = l.tokens
			}
			if len(tokens) == 1 && tokens[0].kind == word && lists().Shapes[tokens[0].key] == nil {
				break
			}
		}
		if startsStatement(text, tokens) {
			return true
		}
		if !mayDiffer(text) {
			break
		}
	}
	return false
}

func startsStatement(text string, tokens []token) bool {
	for len(tokens) > 0 && (tokens[0].key == "(" || tokens[0].key == ";") {
		tokens = tokens[1:]
	}
	if len(tokens) == 0 {
		return false
	}
	if tokens[0].kind == unclear && strings.HasPrefix(text[tokens[0].start:], "/*") {
		return true
	}
	return tokens[0].key == "select" && hasFrom(tokens[1:]) ||
		slices.ContainsFunc(lists().Shapes[tokens[0].key], func(shape string) bool {
			return fits(tokens[1:], strings.Split(shape, "+"))
		})
}

// hasFrom reports a FROM with a table, and no run of three plain words before it.
func hasFrom(tokens []token) bool {
	w, run := lists(), 0
	for i, t := range tokens {
		switch {
		case t.key == "from":
			return i > 0 && (fits(tokens[i+1:], []string{"NAME"}) || fits(tokens[i+1:], []string{"(|TEXT"}))
		case t.kind != word || w.Reserved.Has(t.key) || w.BeforeParenthesis.Has(t.key):
			run = 0
		case run == 2, i == 0 && w.Articles.Has(t.key) && !fits(tokens, []string{"NAME"}):
			return false
		default:
			run++
		}
	}
	return false
}

// fits reports whether the tokens start with a shape of words.txt.
func fits(tokens []token, shape []string) bool {
	if len(shape) == 0 {
		return true
	}
	if shape[0] == "..." {
		for gap := range min(maxGap, len(tokens)) + 1 {
			if fits(tokens[gap:], shape[1:]) {
				return true
			}
		}
		return false
	}
	for choice := range strings.SplitSeq(shape[0], "|") {
		if size, found := fitsOne(tokens, choice); found && fits(tokens[size:], shape[1:]) {
			return true
		}
	}
	return false
}

func fitsOne(tokens []token, choice string) (size int, found bool) {
	if len(tokens) == 0 {
		return 0, choice == "END"
	}
	switch t := tokens[0]; choice {
	case "END":
		return 1, t.key == ";"
	case "TEXT":
		return 1, t.kind == str
	case "NUMBER":
		return 1, t.kind == number
	case "VARIABLE":
		return 1, strings.HasPrefix(t.key, "@")
	case "VERB":
		return 1, lists().MidVerbs.Has(t.key) && fits(tokens[1:], []string{"NAME|*|NUMBER|("})
	case "CALL":
		return 2, t.isName() && len(tokens) > 1 && tokens[1].key == "(" && tokens[1].start == t.end
	case "NAME":
		for size = 1; size+1 < len(tokens) && tokens[size].key == "."; {
			size += 2
		}
		isArticle := lists().Articles.Has(t.key) && size == 1 && len(tokens) > 1 &&
			tokens[1].kind == word && !lists().Reserved.Has(tokens[1].key)
		return size, t.isName() && !isArticle
	}
	if list, named := lists().Choices[choice]; named {
		return 1, list.Has(tokens[0].key)
	}
	return 1, tokens[0].key == choice
}
