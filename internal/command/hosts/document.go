package hosts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const blank = " \t\r\n"

type span struct{ start, end int }

type kind int

const (
	otherKind kind = iota
	stringKind
	falseKind // only in JSON
	listKind
	tableKind
)

// node is a JSON or TOML value and its place in the text. A nil node is an
// absent value.
type node struct {
	span
	kind    kind
	text    string
	items   []*node
	members []*node
	byKey   map[string]*node

	// For a member of a table:
	key     string
	keys    []span // TOML can spell one key in several places
	lead    int    // where the member starts, before any dotted prefix
	ownLine bool   // a line end parts it from the next member, not a comma
}

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

func (n *node) get(key string) *node {
	if n == nil {
		return nil
	}
	return n.byKey[key]
}

// string returns "" for anything but a string.
func (n *node) string() string {
	if n == nil {
		return ""
	}
	return n.text
}

func (n *node) strings() (texts []string) {
	if n != nil {
		for _, item := range n.items {
			texts = append(texts, item.text)
		}
	}
	return texts
}

// entries returns a table's members. Of a repeated key, hosts read the last.
func (n *node) entries() []*node {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.members), func(m *node) bool { return n.byKey[m.key] != m })
}

func (n *node) add(member *node) {
	if n.byKey == nil {
		n.byKey = map[string]*node{}
	}
	n.members = append(n.members, member)
	n.byKey[member.key] = member
}

type splice struct {
	span
	text string
}

// editor collects changes to a text. They must not overlap.
type editor struct {
	text    string
	toml    bool
	splices []splice
}

func (e *editor) raw(s span) string { return e.text[s.start:s.end] }

func (e *editor) replace(s span, text string) { e.splices = append(e.splices, splice{s, text}) }

func (e *editor) insert(at int, text string) { e.replace(span{at, at}, text) }

func (e *editor) result() string {
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	done := 0
	for _, s := range e.splices {
		out.WriteString(e.text[done:max(done, s.start)])
		out.WriteString(s.text)
		done = max(done, s.end)
	}
	return out.String() + e.text[done:]
}

// quote writes a string that JSON and TOML read alike.
func quote(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // its only error is invalid UTF-8, which it replaces
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}

func quoteAll(texts []string) (quoted []string) {
	for _, text := range texts {
		quoted = append(quoted, quote(text))
	}
	return quoted
}

func (e *editor) rename(member *node, key string) {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	for _, place := range member.keys {
		if strings.Trim(e.raw(place)+key, bare) == "" {
			e.replace(place, key)
		} else {
			e.replace(place, quote(key))
		}
	}
}

// gapBefore returns the line end and indent before an offset, or a space if
// the offset does not start a line.
func (e *editor) gapBefore(at int) string {
	before := strings.TrimRight(e.text[:at], " \t")
	for _, lineEnd := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(before, lineEnd) {
			return lineEnd + e.text[len(before):at]
		}
	}
	return " "
}

// addAfter adds a member, laid out like its neighbour.
func (e *editor) addAfter(neighbour *node, key, value string) {
	gap := e.gapBefore(neighbour.lead)
	if !neighbour.ownLine {
		gap = "," + gap
	} else if gap == " " { // the first line of the file
		gap = e.lineEnd()
	}
	if e.toml {
		key = e.text[neighbour.lead:neighbour.keys[0].start] + key
	} else {
		key = quote(key)
	}
	e.insert(neighbour.end, gap+e.pair(key, value))
}

func (e *editor) pair(key, value string) string {
	if e.toml {
		return key + " = " + value
	}
	return key + ": " + value
}

// remove takes a member and its separator out of a table or list, and leaves comments.
func (e *editor) remove(table, member *node) {
	previousEnd := -1
	if i := slices.Index(table.children(), member); i > 0 {
		previousEnd = table.children()[i-1].end
	}
	if previousEnd > 0 && strings.Trim(e.text[previousEnd:member.lead], blank+",") == "" {
		e.replace(span{previousEnd, member.end}, "")
		return
	}
	end := e.pastComma(member.end)
	if end == member.end && previousEnd > 0 && e.text[previousEnd] == ',' {
		e.replace(span{previousEnd, previousEnd + 1}, "")
	}
	e.replace(span{member.lead, end}, "")
}

// pastComma skips a comma at an offset, with the blanks around it.
func (e *editor) pastComma(at int) int {
	if rest, found := strings.CutPrefix(strings.TrimLeft(e.text[at:], blank), ","); found {
		return len(e.text) - len(strings.TrimLeft(rest, blank))
	}
	return at
}

// prepend puts values, already quoted, at the start of a list.
func (e *editor) prepend(list *node, values []string) {
	if len(list.items) == 0 {
		e.insert(list.start+1, strings.Join(values, ", "))
		return
	}
	first := list.items[0].start
	e.insert(first, strings.Join(values, ", ")+","+e.gapBefore(first))
}

// dropFirst takes the first n items out of a list.
func (e *editor) dropFirst(list *node, n int) {
	drop := span{list.items[0].start, e.pastComma(list.items[n-1].end)}
	before := e.text[list.start+1 : drop.start]
	if n == len(list.items) && before != "" && strings.Trim(before+e.text[drop.end:list.end-1], blank) == "" {
		drop = span{list.start + 1, list.end - 1}
	}
	e.replace(drop, "")
}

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
