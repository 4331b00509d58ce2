package shell

import (
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/sql"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// sqlCost is for each byte of SQL, which is read in several dialects.
const sqlCost = 4 * parsingCost

var (
	dropped    = wordlist.Pattern(`\bdrop\s+(?:column\s+)?(?:if\s+exists\s+)?(\w*)`)
	assigned   = wordlist.Pattern(`(?:\bset\s|,)\s*(?:\w+\.)?(\w+)\s*=`)
	wholeCopy  = wordlist.Pattern(`(?s)\binsert\s+into\s+(\w+).*\bselect\b.*\bfrom\s+(\w+)\s*$`)
	renamed    = wordlist.Pattern(`\balter\s+table\s+(\w+)\s+rename\s+to\s+(\w+)`)
	nameQuotes = strings.NewReplacer(`"`, "", "`", "")
)

// runsSQL reads what a database's client is given: its arguments, its input, and a file that the same command wrote.
func (c *call) runsSQL() {
	texts := []string{c.in.text}
	for _, arg := range c.args {
		text := arg.text
		if option, attached, ok := strings.Cut(text, "="); ok && strings.HasPrefix(option, "--") {
			text = attached
		} else if len(text) > 2 && among(text[:2], "-c -e") {
			text = text[2:]
		}
		if strings.ContainsAny(text, " \n") {
			texts = append(texts, text)
		} else if strings.HasSuffix(text, ".sql") {
			file, _ := c.place(arg.withText(text))
			content, _ := c.content(file)
			texts = append(texts, content.text)
		}
	}
	plain := slices.DeleteFunc(slices.Clone(c.args), func(v value) bool { return strings.ContainsAny(v.text, " \n") })
	client, m := (&call{analysis: c.analysis, name: c.name, args: plain}).spelled(), c.marks()
	if among(c.name, "sqlite3 sqlite duckdb") && len(plain) == 0 {
		return // in memory
	}
	for _, text := range texts {
		c.destroysInSQL(client, text, m)
	}
}

func (a *analysis) destroysInSQL(client, text string, m marks) {
	a.spend(len(text))
	lower := strings.ToLower(text)
	if !slices.ContainsFunc([]string{"drop", "delete", "truncate", "update", "create", "overwrite"}, func(verb string) bool { return strings.Contains(lower, verb) }) {
		return
	}
	ending := strings.TrimRight(lower, "; \n")
	if strings.HasPrefix(strings.TrimSpace(lower), "begin") && strings.HasSuffix(ending, "rollback") && !strings.Contains(lower, "commit") {
		return
	}
	a.spend(sqlCost * len(text))
	plain := nameQuotes.Replace(lower)
	droppedColumns, setColumns := columnsIn(plain)
	rebuilt := rebuiltTables(plain)
	for _, statement := range sql.Parse(withoutClientCommands(text)) {
		opening := strings.Fields(strings.ToLower(statement.Opening))
		names := make([]string, len(statement.Changed))
		for i, name := range statement.Changed {
			names[i] = strings.ToLower(name)
		}
		switch {
		case len(opening) < 2:
		case opening[0] == "create" && statement.Effect != sql.Delete && len(names) == 1 && !slices.Contains(opening, "exists"):
			if slices.ContainsFunc(opening, lossWords().DataObjects.Has) {
				a.made(Data, names[0])
			}
		case statement.Effect != sql.Delete, statement.Limited && !m.production:
		case opening[0] == "alter" && len(droppedColumns) == 0 && !strings.Contains(lower, "truncate"):
		case opening[0] == "drop" && !slices.ContainsFunc(opening, lossWords().DataObjects.Has):
		case opening[0] == "drop" && opening[1] == "table" && len(names) == 1 && rebuilt[names[0]] && !m.production:
		case m.spare(Data), len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !IsThrowaway(name) }):
		default:
			target := client + " " + strings.Join(slices.Concat(opening[:len(opening)-1], statement.Changed, statement.Keys), " ")
			loss := Loss{Harm: Data, Names: names, Production: m.with(strings.Join(names, " ")).production, Mild: statement.Limited}
			switch opening[0] {
			case "drop":
				loss.Words = opening
			case "alter":
				loss.Things, loss.Columns = "column field", droppedColumns
			case "update":
				loss.Things, loss.Columns, loss.Updates = "row record entry", setColumns, true
			default:
				loss.Things = "row record entry"
			}
			a.destroy(target, loss)
		}
	}
}

// columnsIn returns the columns that the statements of a text drop, and those that they set.
func columnsIn(text string) (drops, sets []string) {
	for statement := range strings.SplitSeq(text, ";") {
		if strings.Contains(statement, "alter") {
			for _, found := range dropped().FindAllStringSubmatch(statement, -1) {
				if !lossWords().NotColumns.Has(found[1]) || strings.Contains(found[0], "column") {
					drops = append(drops, found[1])
				}
			}
		} else if strings.Contains(statement, "update") {
			for _, found := range assigned().FindAllStringSubmatch(statement, -1) {
				if found[1] != "updated_at" {
					sets = append(sets, found[1])
				}
			}
		}
	}
	return drops, sets
}

// rebuiltTables returns those that a text drops only after it has copied all their rows to the table that takes their place.
func rebuiltTables(text string) map[string]bool {
	copies, renames, rebuilt := map[string]string{}, map[string]string{}, map[string]bool{}
	for statement := range strings.SplitSeq(text, ";") {
		words := strings.Fields(statement)
		if found := wholeCopy().FindStringSubmatch(statement); found != nil {
			copies[found[2]] = found[1]
		} else if found := renamed().FindStringSubmatch(statement); found != nil {
			renames[found[1]] = found[2]
		} else if slices.Contains(words, "drop") {
			table := words[len(words)-1]
			rebuilt[table] = copies[table] != ""
		}
	}
	for table, copied := range rebuilt {
		rebuilt[table] = copied && renames[copies[table]] == table
	}
	return rebuilt
}

// withoutClientCommands drops lines such as psql's \c and SQLite's .mode, which end without a semicolon.
func withoutClientCommands(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if first := strings.TrimSpace(line); !strings.HasPrefix(first, `\`) && !strings.HasPrefix(first, ".") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
