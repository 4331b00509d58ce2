package redact

import "strings"

// table follows the rows of a CSV or Markdown table whose heading names a secret.
type table struct {
	separator byte
	// columns has a bit for each column that is secret.
	columns uint64
	role    role
}

func (f *finder) noteColumn(n *name, r role) {
	const separators, mostColumns = ",;|\t", 64
	before := strings.TrimRight(f.lineBehind(n.start), `"* `)
	after := f.skip(n.end, `"* `)
	separator := f.at(after)
	if f.endsLine(after) && before != "" {
		separator = before[len(before)-1]
	}
	// A sentence, a command or code has such marks too, but not cells as plain as these.
	heading := f.lineBehind(n.start) + f.lineAhead(n.end)
	spaced := separator != '|' && strings.Contains(heading, string(separator)+" ")
	if !isOneOf(separator, separators) || spaced || strings.ContainsAny(heading, "(){}=") {
		return
	}
	if column := strings.Count(before, string(separator)); column < mostColumns {
		f.table = table{separator, f.table.columns | 1<<column, r}
	}
}

// maskCells masks the secret cells of the line that starts at i. A line that is no row ends the table.
func (f *finder) maskCells(i int) {
	if f.table.columns == 0 {
		return
	}
	end := f.endOfLine(i)
	if strings.IndexByte(f.text[i:end], f.table.separator) < 0 {
		f.table = table{}
		return
	}
	column, inQuotes := 0, false
	for start := i; i <= end; i++ {
		if f.at(i) == '"' {
			inQuotes = !inQuotes
		}
		if i < end && (inQuotes || f.text[i] != f.table.separator) {
			continue
		}
		cell := f.trimmed(f.skipBlanks(start), i)
		isRule := strings.Trim(f.slice(cell), "-:") == ""
		if f.table.columns>>column&1 == 1 && !isRule && f.table.role.hides(f.slice(cell)) {
			f.report(cell, f.table.role)
		}
		column, start = column+1, i+1
	}
}
