// Package sql tells what a text of SQL would do, without knowing which database runs it.
// It reads PostgreSQL, MySQL, SQLite and T-SQL. What it does not understand is [Execute].
package sql

import (
	"slices"
	"strings"
)

// Effect is what a statement does.
type Effect string

// The effects.
const (
	Read    Effect = "read"
	Update  Effect = "update"  // adds or changes rows or tables
	Delete  Effect = "delete"  // removes them, or overwrites every row
	Share   Effect = "share"   // changes who may see or do something
	Execute Effect = "execute" // runs code, reaches beyond the tables, or is not understood
)

func (e Effect) rank() int { return slices.Index([]Effect{Read, Update, Delete, Share, Execute}, e) }

// Statement is one statement, or one data-changing CTE.
type Statement struct {
	Effect Effect
	// Opening is the text from the verb through the first table that it changes, or the verb alone.
	Opening string
	// Changed and Read are tables, unquoted and without schema. Read leaves out CTEs.
	Changed, Read []string
	// Keys are the literals in a WHERE and Values the others, unquoted.
	Keys, Values []string
	// Limited is true if a WHERE picks some of the rows.
	Limited bool
}

// Parse returns the statements of a text, and at least one unless the text is blank.
// Those without effect, such as BEGIN, are left out. If dialects disagree on what the
// text writes, one more statement, an [Execute] without an opening, says so.
func Parse(text string) []Statement {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	all := readings(text)
	best := slices.MinFunc(all, func(a, b reading) int { return a.doubt - b.doubt })
	var list []Statement
	for _, s := range best.statements {
		list = append(list, s.Statement)
	}
	if best.doubt >= unclosedDoubt || slices.ContainsFunc(all, best.differs) {
		return append(list, Statement{Effect: Execute})
	}
	if len(list) == 0 {
		return []Statement{{Effect: Read}}
	}
	return list
}
