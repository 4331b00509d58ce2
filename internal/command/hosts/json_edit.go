package hosts

import "strings"

// children returns a table's members or a list's items.
func (n *node) children() []*node {
	if n.is(listKind) {
		return n.items
	}
	return n.members
}

func (e *editor) lineEnd() string {
	if strings.Contains(e.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// startObject gives an object to a file that has at most comments.
func (e *editor) startObject() {
	object := "{}" + e.lineEnd()
	if e.text != "" && !strings.HasSuffix(e.text, "\n") {
		object = e.lineEnd() + object
	}
	e.insert(len(e.text), object)
}

// set gives a JSON object's member a value.
func (e *editor) set(table *node, s setting) {
	if member := table.get(s.Key); member != nil {
		e.replace(member.span, s.Value)
	} else {
		e.add(table, e.pair(quote(s.Key), s.Value))
	}
}

// add puts a member or an item at the end of a JSON object or list.
func (e *editor) add(container *node, text string) {
	if children := container.children(); len(children) > 0 {
		last := children[len(children)-1]
		e.insert(last.end, ","+e.gapBefore(last.lead)+text)
		return
	}
	line := e.text[strings.LastIndexByte(e.text[:container.start], '\n')+1:]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	step := "  "
	if strings.Contains(e.text, "\n\t") {
		step = "\t"
	}
	if text = e.lineEnd() + indent + step + text; !strings.Contains(e.raw(container.span), "\n") {
		text += e.lineEnd() + indent
	}
	e.insert(container.start+1, text)
}

// take undoes add.
func (e *editor) take(container, child *node) {
	inside := span{container.start + 1, container.end - 1}
	isFirst := strings.Trim(e.text[inside.start:child.lead], blank) == ""
	switch {
	case isFirst && strings.Trim(e.text[child.end:inside.end], blank+",") == "":
		e.replace(inside, "")
	case isFirst && len(container.children()) == 1 && e.pastComma(child.end) == child.end: // before a comment
		e.replace(span{inside.start, child.end}, "")
	default:
		e.remove(container, child)
	}
}
