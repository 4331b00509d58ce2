package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// constant handles a program that changes nothing, and whose output the table gives.
func constant(c *call) value { return literal(c.prints) }

func echo(c *call) value {
	text := c.join(c.operands)
	if c.name == "printf" && len(c.operands) > 1 {
		format := strings.TrimSuffix(c.operand(0).text, `\n`)
		if text = c.join(c.after(1)); format != "%s" {
			return unknown(c.output().Flow)
		} else if format != c.operand(0).text {
			text.text = strings.Join(textsOfValues(c.after(1)), "\n")
		}
	}
	if c.name == "printf" || c.has("-e") {
		text = decodeEscapes(text)
	}
	text.text += "\n"
	return text
}

func concatenate(c *call) value {
	if len(c.operands) == 0 {
		return c.in
	}
	return c.readAll(c.operands)
}

// filter reads its files or its input, and prints something made of them.
func filter(c *call) value {
	c.listsAll = c.listsAll && (c.name == "sort" || c.has("-v"))
	files := c.after(c.skip)
	out := unknown(c.in.with(c.readAll(files).Flow))
	if len(files) == 0 && among(c.name, "sort uniq head tail grep") && c.in.text != "" && !c.in.open {
		out.text, out.open = c.in.text, false // some of the same lines
	}
	if c.has(c.inPlace) {
		c.writeAll(files, unknown(Flow{}))
	}
	c.writeAll(c.values(c.writes), out)
	return out
}

func (c *call) writeAll(files []value, content value) {
	for _, file := range files {
		c.write(file, content)
	}
}

func convert(c *call) value {
	target := c.operand(1)
	c.operands = c.operands[:min(1, len(c.operands))]
	out := filter(c)
	c.write(target, out)
	return out
}

func sed(c *call) value {
	c.operands = slices.DeleteFunc(c.operands, func(v value) bool { return v.text == "" }) // BSD's -i ''
	scripts := c.values("-e --expression")
	if c.has("-e -f --expression --file") {
		c.skip = 0
	} else {
		scripts = append(scripts, c.operand(0))
	}
	for _, script := range scripts {
		c.spend(parsingCost * len(script.text))
		for _, found := range sedWrite().FindAllStringSubmatch(script.text, -1) {
			c.write(script.withText(found[1]), unknown(Flow{}))
		}
	}
	return filter(c)
}

func awk(c *call) value {
	c.spend(parsingCost * len(c.operand(0).text))
	if c.has("-f") {
		c.skip = 0
	} else if awkEffect().MatchString(c.operand(0).text) {
		c.opaque("its awk program runs commands or writes files")
	}
	return filter(c)
}

func search(c *call) value {
	if c.has("-e -f --files") {
		c.skip = 0
	}
	if c.has("-l -L --files --files-with-matches") {
		return c.listing(c.after(c.skip), "")
	}
	return filter(c)
}

// listing stands for the names of files below some folders.
func (c *call) listing(roots []value, pattern string) value {
	if len(roots) == 0 {
		roots = []value{literal(".")}
	}
	c.listsAll = c.name == "ls"
	names := make([]value, len(roots))
	for i, root := range roots {
		c.spend(len(pattern))
		names[i] = root
		names[i].text = strings.TrimSuffix(root.text+"/**/"+pattern, "/")
	}
	list := c.join(names)
	list.Computed = true
	return list
}

func find(c *call) value {
	args := c.args
	for len(args) > 0 && among(args[0].text, "-L -H -P") {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(v value) bool { return strings.HasPrefix(v.text, "-") || among(v.text, "( !") })
	if end < 0 {
		end = len(args)
	}
	found, named := c.listing(args[:end], ""), []value(nil)
	all := findsAll(args[end:])
	for i := end; i < len(args); i++ {
		c.listsAll = all
		switch test := args[i].text; {
		case test == "-delete":
			for _, file := range c.fields(found) {
				c.change(Delete, file, Flow{})
				c.removes(file, true)
			}
		case i+1 == len(args):
		case among(test, "-name -iname -path"):
			if !among(args[max(0, i-1)].text, "-not !") && (i+2 == len(args) || args[i+2].text != "-prune") {
				named = append(named, c.listing(args[:end], args[i+1].text))
				found = c.join(named)
			}
		case among(test, "-fprint -fprintf -fls"):
			c.write(args[i+1], found)
		case among(test, "-exec -execdir -ok -okdir"):
			start := i + 1
			for i < len(args) && !among(args[i].text, "; +") {
				i++
			}
			found.Flow = found.with(c.runEach(args[start:i], "{}", found).Flow)
		}
	}
	c.listsAll = all
	return found
}

func fd(c *call) value {
	at := slices.IndexFunc(c.args, func(v value) bool { return among(v.text, "-x -X --exec --exec-batch") })
	if at < 0 {
		return c.listing(c.after(1), "")
	}
	command := c.args[at+1:]
	c.args = c.args[:at]
	c.parse()
	return c.runEach(append(slices.Clip(command), literal("{}")), "{}", c.listing(c.after(1), ""))
}

func ls(c *call) value { return c.listing(c.operands, "") }

func pwd(c *call) value { return literal(c.dir) }

func which(c *call) value { return literal("/usr/bin/" + c.operand(0).text) }

func dirname(c *call) value { return c.operand(0).withText(path.Dir(c.operand(0).text)) }

func environment(c *call) value {
	switch {
	case len(c.args) == 0:
		return unknown(Flow{Secret: true})
	case c.name == "set":
		return value{}
	}
	return c.variable(c.operand(0).text)
}

func readLine(c *call) value {
	line := unknown(c.in.Flow)
	if words := c.fields(c.in); len(words) == 1 && len(c.operands) == 1 {
		line = words[0]
	}
	for _, name := range c.operands {
		c.variables[name.text] = line
	}
	return value{}
}

func changeDir(c *call) value {
	switch back, moved := c.variables["OLDPWD"]; {
	case (c.name == "popd" || c.operand(0).text == "-") && moved:
		c.dir = back.text
		delete(c.variables, "OLDPWD")
	case c.name == "popd":
		c.dir = lostDir
	default:
		c.variables["OLDPWD"] = literal(c.dir)
		c.enter(c.operand(0).withText(cmp.Or(c.operand(0).text, "~")))
	}
	return value{}
}

func remove(c *call) value {
	c.deleteOperands()
	c.removesOperands()
	return value{}
}

func (c *call) deleteOperands() {
	for _, file := range c.operands {
		c.change(Delete, file, Flow{})
	}
}

func edit(c *call) value {
	for _, file := range c.after(c.skip) {
		if c.name == "truncate" {
			c.removes(file, false)
		}
		if c.name != "sed" && c.name != "perl" && c.name != "sd" {
			c.change(Write, file, Flow{})
		} else {
			c.update(file)
		}
	}
	return value{}
}

// permissions skips the mode, unless it looked like an option, as "-x" does.
func permissions(c *call) value {
	if len(c.operands) > 1 {
		c.skip = 1
	}
	c.locksOut()
	return edit(c)
}

func tee(c *call) value {
	c.writeAll(c.operands, c.in)
	return c.in
}

func transfer(c *call) value {
	sources, target := c.operands, literal(".")
	if folders := c.values("-t --target-directory"); len(folders) > 0 {
		target = folders[0].withText(folders[0].text + "/")
	} else if last := len(sources) - 1; last > 0 {
		sources, target = sources[:last], sources[last]
	}
	c.copyFiles(sources, target)
	c.transferLosses(sources, target)
	for _, file := range sources {
		switch c.name {
		case "mv":
			c.change(Delete, file, Flow{})
		case "ln": // a later write to the link would reach it
			resolved, _ := c.place(file)
			c.add(Action{Op: Mention, Target: resolved, Manner: Linked})
		}
	}
	return value{}
}

// copyFiles cannot tell whether the target is a folder, so it goes by the spelling.
func (c *call) copyFiles(sources []value, target value) {
	for _, file := range sources {
		content, inside := c.read(file), target
		inside.text += "/" + path.Base(file.text)
		certain := len(sources) > 1 || strings.HasSuffix(target.text, "/") || among(target.text, ". .. ~ /tmp")
		if !certain {
			c.write(target, content)
		}
		if certain || path.Ext(target.text) == "" {
			c.write(inside, content)
		}
	}
}

func dd(c *call) value {
	content, target := c.in, value{}
	for _, arg := range c.args {
		if name, ok := strings.CutPrefix(arg.text, "if="); ok {
			content = c.read(arg.withText(name))
		} else if name, ok := strings.CutPrefix(arg.text, "of="); ok {
			target = arg.withText(name)
		}
	}
	c.write(target, content)
	return content
}

func tar(c *call) value {
	if len(c.args) > 0 && !strings.HasPrefix(c.args[0].text, "-") {
		c.args = append([]value{literal("-" + c.args[0].text)}, c.args[1:]...)
		c.parse()
	}
	archives, folder := c.values("-f --file"), append(c.values("-C --directory"), literal("."))[0]
	if c.has("-x --extract") {
		c.change(Write, folder, c.in.with(c.readAll(archives).Flow))
	}
	if !c.has("-c -r -u --create") {
		return c.output()
	}
	content := unknown(c.apart(func() value {
		c.enter(folder)
		return c.readAll(c.operands)
	}).Flow)
	c.writeAll(archives, content)
	return content
}

func zip(c *call) value {
	content := unknown(c.readAll(c.after(1)).Flow)
	c.write(c.operand(0), content)
	return content
}

func unzip(c *call) value {
	content := c.read(c.operand(0))
	if !c.has("-l -p -t") {
		c.change(Write, append(c.values("-d"), literal("."))[0], content.Flow)
	}
	return unknown(content.Flow)
}
