package shell

import (
	"path"
	"slices"
	"strings"
)

// move is a path that the command has put elsewhere. Removing it there loses it all the same.
type move struct{ from, to string }

func liesBelow(file, folder string) bool {
	rest, ok := strings.CutPrefix(file, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// noteTransfer forgets a move once its files are moved or copied again, and notes a new one.
func (c *call) noteTransfer(source string, target value) {
	from := source
	c.moves = slices.DeleteFunc(slices.Clone(c.moves), func(m move) bool {
		if c.spend(partCost + len(m.to)); m.to == source {
			from = m.from
		}
		return liesBelow(source, m.to)
	})
	if to, known := c.place(target); known && c.name == "mv" {
		c.moves = append(c.moves, move{from, to})
	}
}

// removesMoved notes the loss of what the command has moved into a path that it now removes.
func (a *analysis) removesMoved(file string, tree bool) {
	moves, folder := a.moves, strings.TrimSuffix(file, "/*")
	a.moves = nil
	for _, m := range moves {
		if a.spend(partCost + len(m.to)); liesBelow(m.to, folder) || file == m.to+"/"+path.Base(m.from) {
			a.removes(literal(m.from), tree && strings.LastIndexByte(path.Base(m.from), '.') <= 0)
		}
	}
	a.moves = moves
}
