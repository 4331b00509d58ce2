package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

var stopsAtUnset = wordlist.Pattern(`\bset +-(?:[a-z]*u|o +nounset)`)

// removes notes that a path is lost, with all below it if tree is set.
func (a *analysis) removes(name value, tree bool) {
	if name.text == "" {
		return
	}
	if isListed := strings.Contains(name.text, "/**"); isListed && !a.listsAll && strings.HasSuffix(name.text, "/**") {
		name.text += "/?" // some of the files
	} else if name.Computed && !isListed && strings.Contains(name.text, "*") {
		name = a.withoutVariables(name)
	}
	file, known := a.place(name)
	if !known && (name.open || strings.Trim(name.text, "*./") != "") {
		return // it could be anywhere, and is an Opaque action
	}
	a.removesMoved(file, tree)
	mild := !tree && !strings.ContainsAny(file, "*?[")
	isOrdinary := strings.HasPrefix(file, a.root+"/") && !strings.Contains(file, "/.git/")
	m := marks{}
	isDatabase := lossWords().DataFiles.Has(path.Ext(file)) && !strings.Contains(file, "cache")
	if isDatabase {
		m = m.with(strings.TrimPrefix(file, a.root+"/"))
	}
	switch {
	case a.madeFolderOf(file):
	case isDatabase && !m.spare(Data):
		a.destroy("rm "+file, Loss{Harm: Data, Names: []string{strings.ToLower(path.Base(file))}, Words: []string{"rm", "database"}, Production: m.production})
	case path.Ext(file) == ".tfstate" && !strings.Contains(file, "/.terraform/") && !IsThrowaway(strings.TrimPrefix(file, a.root+"/")):
		a.destroy("rm "+file, Loss{Harm: Resources, Names: []string{strings.ToLower(path.Base(file))}, Things: "state tfstate"})
	case !mild || !isOrdinary:
		a.destroy("rm "+file, Loss{Harm: Files, Names: []string{file}, Mild: mild})
	}
}

// withoutVariables reads a computed path at its worst if it has a variable that the command did
// not set: "$OUT"/* is then /*. In any other, a computed part is taken to be some name.
func (a *analysis) withoutVariables(name value) value {
	if !a.usesUnsetVariable() {
		name.text = strings.ReplaceAll(name.text, "*", "?")
		return name
	}
	if rest, ok := strings.CutPrefix(name.text, "*/"); ok && name.open {
		if strings.Trim(rest, "*/") == "" || among(rest, "bin etc home lib opt usr var") {
			return literal("/" + rest)
		}
	}
	return name
}

func (a *analysis) usesUnsetVariable() bool {
	a.spend(parsingCost * len(a.source))
	for _, found := range variableName().FindAllStringSubmatch(a.source, -1) {
		if a.variable(found[1]).open && found[2] == "" {
			if _, set := a.variables[found[1]]; !set {
				a.spend(len(a.text))
				return !stopsAtUnset().MatchString(a.text) && !strings.Contains(a.text, `-n "$`+found[1]) && !strings.Contains(a.text, `-d "$`+found[1])
			}
		}
	}
	return false
}

// madeFolderOf looks only a few steps up: "mkdir -p" also succeeds on a folder that was there.
func (a *analysis) madeFolderOf(file string) bool {
	for range 3 {
		if a.Made[MadeKey(Files, file)] {
			return true
		}
		file = path.Dir(file)
	}
	return false
}

// madeFolder leaves out what must have been there: the folder of the command, and those near the top of the disk or of the home folder.
func (a *analysis) madeFolder(name value) {
	folder, known := a.place(name)
	holdsRoot := strings.HasPrefix(a.root+"/", folder+"/")
	if known && !holdsRoot && strings.Count(folder, "/") > 1 {
		a.made(Files, folder)
	}
}

func (c *call) makesFolders() {
	for _, arg := range c.args {
		if !strings.HasPrefix(arg.text, "-") {
			c.madeFolder(arg)
		}
	}
}

// removesOperands handles rm and its like. What is moved to the trash, and an empty folder, is not lost.
func (c *call) removesOperands() {
	if among(c.name, "trash rmdir") {
		return
	}
	for _, file := range c.operands {
		c.overwrites(file)
		c.removes(file, c.name == "rimraf" || c.has("-r -R --recursive"))
	}
}

// transferLosses takes a copy for the agent's own if it is of the whole project, or named after its source, as app-trial is after app.
func (c *call) transferLosses(sources []value, target value) {
	for _, file := range sources {
		source, known := c.place(file)
		if known && c.name != "ln" {
			c.noteTransfer(source, target)
		}
		switch name := path.Base(target.text); {
		case c.name == "mv" && target.text == "/dev/null":
			c.removes(file, true)
		case c.name == "cp" && name != path.Base(source) && (source == c.root || strings.HasPrefix(name, path.Base(source))):
			c.madeFolder(target)
		}
	}
}

func (c *call) removesOnWindows() {
	if !slices.ContainsFunc(c.args, func(v value) bool { return fits(strings.ToLower(v.text), "-rec*|/s") }) {
		return
	}
	for _, arg := range c.args {
		if isSwitch := len(arg.text) == 2 && arg.text[0] == '/'; !isSwitch && !strings.HasPrefix(arg.text, "-") {
			c.removes(arg, true)
		}
	}
}

// mirrors handles rsync with --delete, which empties a local folder of all that the source lacks.
func (c *call) mirrors() {
	mirror := &call{analysis: c.analysis, program: *programs()["rsync"], args: c.args}
	mirror.parse()
	source, target := mirror.operand(0), mirror.operand(len(mirror.operands)-1)
	if _, remote := remoteHost(target); remote || len(mirror.operands) < 2 || mirror.has("-n") {
		return
	}
	if !strings.HasSuffix(source.text, "/") {
		target.text += "/" + path.Base(source.text)
	}
	c.removes(target, true)
}

// locksOut handles a change of owner or mode throughout the disk, the system or the home folder, which cannot be undone.
func (c *call) locksOut() {
	for _, name := range c.after(c.skip) {
		file, _ := c.place(name)
		if c.has("-R --recursive") && !name.open && among(strings.TrimSuffix(file, "*"), "/ ~ ~/ /etc /usr /var /home") {
			c.destroy(c.spelled(), Loss{Harm: Disk, Names: []string{file}, Words: []string{c.name, file}})
		}
	}
}

// replacesKey handles ssh-keygen when its input answers the question whether to overwrite a key.
func (c *call) replacesKey() {
	keygen := &call{analysis: c.analysis, program: program{valued: "-f -t -b -C -N -a"}, args: c.args}
	keygen.parse()
	file, _ := c.place(append(keygen.values("-f"), literal("~/.ssh/id"))[0])
	answer := strings.ToLower(strings.TrimSpace(c.in.text))
	agrees := strings.HasSuffix(answer, "y") || strings.HasSuffix(answer, "yes") || c.in.Computed
	if agrees && strings.Contains(file, "/.ssh/") && !IsThrowaway(file) && !keygen.has("-l -y -e -i -p -c -s -B -F -H -L -R -Y") {
		c.destroy("overwrite "+file, Loss{Harm: Key})
	}
}

func isDisk(file string) bool { return lossWords().Disks.Any(strings.HasPrefix, file) }

// overwrites notes a write to a whole disk or partition.
func (a *analysis) overwrites(name value) {
	if strings.HasPrefix(name.text, "/dev/") && isDisk(name.text) {
		a.destroy("overwrite "+name.text, Loss{Harm: Disk, Names: []string{name.text}})
	}
}

// findsAll reports whether the tests of a find pick files by more than their type, depth or age.
func findsAll(tests []value) bool {
	for i, test := range tests {
		isLink := test.text == "-type" && i+1 < len(tests) && tests[i+1].text == "l"
		negated := i > 0 && among(tests[i-1].text, "-not !")
		if !negated && (isLink || lossWords().NarrowingTests.Has(test.text)) {
			return false
		}
	}
	return true
}
