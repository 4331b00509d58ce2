package shell

import "strings"

// AnalyzePatch reads a patch in the format of apply_patch, or a unified diff.
func (h *History) AnalyzePatch(patch, dir string) Report {
	return h.follow(dir, func(a *analysis) {
		a.source = patch
		if a.patch(patch); len(a.Actions) == 0 {
			a.opaque("it is a patch that names no file")
		}
	})
}

func (a *analysis) patch(text string) {
	previous, current := "", ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		header, name, _ := strings.Cut(line, ":")
		file := literal(strings.TrimSpace(name))
		switch header {
		case "*** Update File":
			current = a.update(file)
		case "*** Add File", "*** Move to":
			current, _ = a.change(Write, file, Flow{})
		case "*** Delete File":
			a.change(Delete, file, Flow{})
		}
		if strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- ") {
			if name := diffName(line, "b/"); name != "/dev/null" {
				current, _ = a.change(Write, literal(name), Flow{})
			} else {
				a.change(Delete, literal(diffName(previous, "a/")), Flow{})
			}
		} else if added, ok := strings.CutPrefix(line, "+"); ok {
			a.listDependencies(current, added)
		}
		previous = line
	}
	a.notePatch(text)
}

func diffName(header, side string) string {
	name, _, _ := strings.Cut(header[len("+++ "):], "\t")
	return strings.TrimPrefix(strings.Trim(name, `"`), side)
}

func applyPatch(c *call) value {
	patch := c.concat(c.in, c.operand(0))
	if patch.open {
		c.opaque("it applies a patch that is computed")
	}
	c.spend(parsingCost * len(patch.text))
	c.patch(patch.text)
	return value{}
}

func patchProgram(c *call) value {
	c.change(Write, c.operand(0), Flow{})
	c.applyDiff(c.concat(c.in, c.readAll(append(c.values("-i"), c.after(1)...))))
	return value{}
}

// applyDiff treats a downloaded diff as code: it may write anywhere in the project.
func (c *call) applyDiff(diff value) {
	if diff.isWrittenFile() {
		diff = literal(diff.draft.texts[0])
	}
	if !c.runsDownload(diff) {
		c.spend(parsingCost * len(diff.text))
		c.patch(diff.text)
	}
}
