package shell

import (
	"cmp"
	"path"
	"strings"
)

// hunks gathers the lines of a patch into edits.
type hunks struct {
	*analysis
	file     string
	whole    bool
	old, new strings.Builder
}

// notePatch remembers the text that a patch puts into files.
func (a *analysis) notePatch(text string) {
	h := hunks{analysis: a}
	previous := ""
	for line := range strings.Lines(text) {
		header, name, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch {
		case header == "*** Add File", header == "*** Update File":
			h.start(name, header == "*** Add File")
		case header == "*** Move to":
			from := h.file
			h.start(name, false)
			moved := a.draftOf(from)
			a.setDraft(from, nil)
			a.setDraft(h.file, moved)
		case header == "*** Delete File":
			h.start(name, false)
			a.setDraft(h.file, nil)
		case strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- "):
			h.start(diffName(strings.TrimSpace(line), "b/"), strings.HasPrefix(previous, "--- /dev/null"))
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "--- "):
			h.flush()
		case line[0] == '+':
			h.new.WriteString(line[1:])
		case line[0] == '-':
			h.old.WriteString(line[1:])
		case line[0] == ' ', line[0] == '\n':
			h.old.WriteString(strings.TrimPrefix(line, " "))
			h.new.WriteString(strings.TrimPrefix(line, " "))
		}
		previous = line
	}
	h.flush()
}

func (h *hunks) start(name string, whole bool) {
	h.flush()
	h.file, _ = h.place(literal(strings.TrimSpace(name)))
	h.whole = whole
}

func (h *hunks) flush() {
	if h.file != "" && h.old.String() != h.new.String() {
		h.edit(Edit{File: h.file, Old: h.old.String(), New: h.new.String(), Whole: h.whole})
		h.whole = false
	}
	h.old.Reset()
	h.new.Reset()
}

// noteEdits follows the programs that change a file's text in place, or fetch, remove or move whole folders.
func (c *call) noteEdits(done []Action) {
	switch c.name {
	case "git", "gh", "glab", "tar", "unzip":
		for i := range done {
			if done[i].Op == Write && done[i].Manner == 0 {
				c.noteUnpacked(done[i].Target, done[i].Downloads)
			}
		}
	case "sed", "gsed", "perl":
		if c.has(c.inPlace) {
			c.noteSubstitutions()
		}
	case "jq":
		if c.operand(1).text == "package.json" {
			c.noteJQScripts()
		}
	case "rm":
		for _, name := range c.operands {
			c.moveDrafts(name, "")
		}
	case "mv":
		if target, known := c.place(c.operand(1)); known && len(c.operands) == 2 {
			c.moveDrafts(c.operand(0), target)
		}
	}
}

// moveDrafts forgets the files at a place. Those inside it go to a target, unless that is empty.
func (c *call) moveDrafts(name value, target string) {
	from, known := c.place(name)
	if !known || name.text == "" {
		return
	}
	from = c.fullPath(from)
	if link := cmp.Or(c.left.unpacked[from], c.earlier.unpacked[from]); link != "" {
		if c.left.unpacked[from] = ""; target != "" {
			c.noteUnpacked(target, []string{link})
		}
	}
	for _, file := range c.draftsBelow(from) {
		if target != "" && file != from {
			c.spend(len(target))
			c.setDraft(path.Join(target, strings.TrimPrefix(file, from)), c.draftOf(file))
		}
		c.setDraft(file, nil)
	}
}

// noteSubstitutions takes the pattern of "s/old/new/" for plain text, and "a text" for an added line.
func (c *call) noteSubstitutions() {
	scripts, files := c.values("-e --expression"), c.operands
	if len(scripts) == 0 {
		scripts, files = []value{c.operand(0)}, c.after(1)
	}
	for _, script := range scripts {
		e, ok := substitution(script.text)
		for _, name := range files {
			if file, known := c.place(name); ok && known {
				e.File = file
				c.spend(len(script.text))
				c.edit(e)
			}
		}
	}
}

func substitution(script string) (Edit, bool) {
	script = strings.TrimLeft(script, "0123456789,$ ")
	if len(script) < 2 {
		return Edit{}, false
	}
	if script[0] == 'a' || script[0] == 'i' {
		return Edit{New: strings.TrimLeft(script[1:], "\\ \n")}, true
	}
	mark := script[1:2]
	parts := strings.Split(strings.ReplaceAll(script, `\`+mark, "\x00"), mark)
	if script[0] != 's' || len(parts) < 4 {
		return Edit{}, false
	}
	plain := strings.NewReplacer("\x00", mark, `\n`, "\n", `\t`, "\t", `\`, "")
	return Edit{Old: plain.Replace(parts[1]), New: plain.Replace(parts[2]), All: true}, true
}
