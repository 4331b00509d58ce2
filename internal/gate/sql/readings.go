package sql

import (
	"slices"
	"strings"
)

// dialect is one way to tell where strings, names and comments end.
type dialect struct {
	postgres, mysql, sqlite, tsql bool
	// backslash holds the quotes inside which a backslash escapes.
	backslash string
	// returnEnds says that a carriage return ends a line comment.
	returnEnds bool
}

// dialects has each server in its default mode, then the modes that move those ends.
var dialects = [...]dialect{
	{postgres: true, returnEnds: true},
	{mysql: true, backslash: `'"`},
	{sqlite: true},
	{tsql: true},
	{postgres: true, returnEnds: true, backslash: `'`}, // standard_conforming_strings off
	{mysql: true, backslash: `'`},                      // ANSI_QUOTES
	{mysql: true},                                      // NO_BACKSLASH_ESCAPES
	{tsql: true, returnEnds: true},
}

// unclosedDoubt outweighs any other sign that a text is in another dialect.
const unclosedDoubt = 2

// reading is a text as one dialect has it.
type reading struct {
	statements []*statement
	doubt      int
}

// readings returns the reading of each dialect that has tokens of its own.
func readings(text string) []reading {
	var all []reading
	var first *lexer
	for i, d := range dialects {
		if i == 1 && !mayDiffer(text) {
			break
		}
		l := lex(text, d)
		if i == 0 {
			first = l
		} else if l.doubt == first.doubt && slices.Equal(l.tokens, first.tokens) {
			continue
		}
		all = append(all, reading{parse(l), l.doubt})
	}
	return all
}

func mayDiffer(text string) bool {
	return strings.ContainsAny(text, "\\#[`$@:") || strings.Contains(text, "--") || strings.Contains(text, "/*")
}

// differs reports whether another reading writes something else. A doubtful one may
// write less, since its server would refuse part of the text.
func (r reading) differs(other reading) bool {
	type write struct {
		effect Effect
		table  string
	}
	writes, verbs := map[write]bool{}, map[string]bool{}
	count := 0
	for _, s := range r.statements {
		if s.Effect != Read {
			count++
			writes[write{s.Effect, ""}], verbs[s.verb] = true, true
			for _, table := range s.Changed {
				writes[write{s.Effect, table}] = true
			}
		}
	}
	for _, s := range other.statements {
		if s.Effect == Read {
			continue
		}
		count--
		// MySQL takes "UPDATE #t SET ..." for a verb and a comment.
		cutShort := other.doubt > 0 && s.Effect == Delete && s.verb == "update" && len(s.Changed) == 0 && verbs[s.verb]
		if !cutShort && !writes[write{s.Effect, ""}] ||
			slices.ContainsFunc(s.Changed, func(table string) bool { return !writes[write{s.Effect, table}] }) {
			return true
		}
	}
	return count < 0 || count > 0 && other.doubt == 0
}
