package mcp

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/wire/blob"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/scan"
)

const (
	// minWrapped is the length from which data that only repeats the text is not read again.
	minWrapped = 256
	// maxNameWords is the most words that a name has before it counts as prose.
	maxNameWords = 5
)

// reading is what one walk over a server's message finds.
type reading struct {
	route route
	// echo is a string that the client sent, and that is not tracked.
	echo string

	// all is the text to scan, apart from the data. The others are to be tracked.
	all, prose, requests, remarks lines
	// files has the text of each PDF or the like, which is scanned too.
	files       []scan.Document
	attachments scan.Attachments
	// offered holds the URIs and completions that the server put forward, and the hosts that its templates fix.
	offered []string

	// These are parts of a tool's result.
	data   jsontext.Value // structuredContent
	failed bool
	taskID string

	// These show whether the data only wraps the text: how many keys and values it has, the last of
	// those under a key that servers use for that, and the last prose, each as written.
	dataPieces         int
	wrapped, lastProse jsontext.Value
}

// lines joins texts, and copies nothing while there is only one.
type lines struct {
	first  string
	joined strings.Builder
}

func (l *lines) add(text string) {
	switch {
	case text == "":
	case l.first == "":
		l.first = text
	default:
		if l.joined.Len() == 0 {
			l.joined.WriteString(l.first)
		}
		l.joined.WriteByte('\n')
		l.joined.WriteString(text)
	}
}

func (l *lines) String() string { return cmp.Or(l.joined.String(), l.first) }

func read(raw []byte, ro route, echo string) *reading {
	r := &reading{route: ro, echo: echo}
	jsonx.Walk(raw, r.take)
	if text := r.prose.String(); isSameJSON(text, r.data) { // then the data is read in its place
		r.all, r.prose = lines{first: strings.Replace(r.all.String(), text, "", 1)}, lines{}
	}
	return r
}

// whole returns all that is to be scanned, apart from the data.
func (r *reading) whole(source string) scan.Document {
	return scan.Join(append([]scan.Document{{Text: r.all.String(), Source: source}}, r.files...)...)
}

// isSameJSON reports whether text is an object in data again, apart from its layout.
func isSameJSON(text string, data jsontext.Value) bool {
	if data.Kind() != '{' || !strings.HasPrefix(text, "{") {
		return false
	}
	if text == string(data) {
		return true
	}
	a, b := jsontext.Value(text), data.Clone()
	return a.Compact() == nil && b.Compact() == nil && bytes.Equal(a, b)
}

// onlyWraps reports whether the data is the only text block again, under one key.
func (r *reading) onlyWraps() bool {
	oneOfEach := r.dataPieces == 2 && r.prose.joined.Len() == 0
	return oneOfEach && len(r.wrapped) >= minWrapped && bytes.Equal(r.wrapped, r.lastProse)
}

func (r *reading) take(t jsonx.Token) {
	u, free := r.route.useOf(t)
	if u == structured && r.data != nil {
		u = prose // of a second structuredContent, which the session is not given
	}
	if r.route.answersCall && !t.IsKey {
		r.takeStructure(t)
	}
	switch {
	case u == unread:
	case u == structured:
		r.dataPieces++
		if t.Key() == "content" || t.Key() == "result" {
			r.wrapped = t.Value
		}
	case t.IsKey || !t.IsString():
		r.add(u, jsonx.Unquote(t.Value))
	default:
		r.takeString(t, u, free)
	}
}

func (r *reading) takeString(t jsonx.Token, u use, free bool) {
	text := jsonx.Unquote(t.Value)
	b, _ := blob.Read(t.Key(), text)
	for _, readable := range b.Readable(text) {
		r.add(u, readable)
	}
	if file, isFile := r.attachments.Read(b.Data); isFile {
		r.files = append(r.files, file)
		r.prose.add(file.Text)
	}
	if u == prose {
		r.lastProse = t.Value
	}
	switch key := t.Key(); {
	case free || t.Step(0) == "error" || text == r.echo:
	case key == "uri", key == "values" && t.Step(1) == "completion":
		r.offered = append(r.offered, text)
	case key == "uriTemplate":
		if fixed, _, _ := strings.Cut(text, "{"); authority(fixed) != "" {
			r.offered = append(r.offered, anythingAt+authority(fixed))
		}
	}
}

func (r *reading) add(u use, text string) {
	r.all.add(text)
	if u == entry {
		u = useOfEntry(text)
	}
	switch {
	case text == r.echo:
	case u == prose:
		r.prose.add(text)
	case u == asked:
		r.requests.add(text)
	case u == remark:
		r.remarks.add(text)
	}
}

func useOfEntry(text string) use {
	switch {
	case strings.Count(text, " ") >= maxNameWords:
		return prose
	case strings.ContainsAny(text, `./\`) && !strings.Contains(text, "@") && !strings.Contains(text, "://"):
		return untracked // a file's name
	}
	return remark
}

func (r *reading) takeStructure(t jsonx.Token) {
	name, depth := resultMember(t)
	isMember := len(t.Path) == depth+1 && t.Whole
	inTask := name == "task" && len(t.Path) == depth+2
	switch {
	case t.Step(0) == "error":
		r.failed = r.failed || t.Value.Kind() != 'n'
	case t.Key() == "taskId" && t.IsString() && (isMember || inTask):
		r.taskID = jsonx.Unquote(t.Value)
	case !isMember:
	case name == "isError":
		r.failed = r.failed || t.Value.Kind() == 't'
	case name == "structuredContent" && r.data == nil && t.Value.Kind() != 'n':
		r.data = t.Value
	}
}
