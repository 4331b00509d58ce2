package mcp

import (
	"bytes"
	"cmp"
	_ "embed"
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed lists.txt
var listsFile string

var lists = wordlist.Lazy[struct {
	Gated, Opaque, Bookkeeping, FreeForm, StringConstraints, CredentialHeaders, LocalHeaders wordlist.List
	Methods, NamedBy                                                                         map[string]wordlist.List
}](listsFile)

// use says how a piece of a server's text is tracked. All but the first are scanned.
type use uint8

const (
	// unread is what hosts act on and show no model.
	unread use = iota
	// prose is outside text in the full sense.
	prose
	// asked is prose in a request that a result carries, for sampling or elicitation. It is no part of that result.
	asked
	// structured is in a tool's structuredContent, which the session reads by its fields.
	structured
	// remark is what a server says in passing or of itself. As in a tool's
	// description, its identifiers are tainted, but its words are not, and it does
	// not count as outside text having been read.
	remark
	// entry is a name in a list. That a file exists must not taint its path.
	entry
	// untracked is only scanned.
	untracked
)

// route is a way by which a server's text can reach a model.
type route struct {
	// usual is the use of a string whose key is not in byKey.
	usual use
	byKey map[string]use
	// answersCall is true where a tool's result may stand.
	answersCall bool
	// probe is true where an error only makes the client start again in an earlier revision.
	probe bool
	// skip names a member of the result that is read elsewhere.
	skip string
}

// routes is keyed as the methods are in lists.txt.
var routes = map[string]route{
	"result":     {usual: prose, answersCall: true},
	"opening":    {usual: remark, byKey: map[string]use{"instructions": prose, "version": untracked}},
	"discovery":  {usual: remark, byKey: map[string]use{"instructions": prose, "version": untracked}, probe: true},
	"tools":      {usual: remark, skip: "tools"},
	"list":       {usual: remark, byKey: map[string]use{"title": entry, "name": entry, "description": prose, "uri": untracked, "uriTemplate": untracked}},
	"completion": {usual: entry},
	"remark":     {usual: remark, byKey: map[string]use{"uri": untracked}},
}

func routeOf(method string) route {
	for name, methods := range lists().Methods {
		if methods.Has(method) {
			return routes[name]
		}
	}
	return route{usual: prose}
}

const (
	// maxProtocolDepth is the most keys by which the protocol reaches free-form data.
	maxProtocolDepth = 8
	// maxBookkeeping is the length, as written, from which one word is read all the same.
	maxBookkeeping = 64
)

// resultMember returns the name of the result's member that holds t, and its place in
// the path. A task's status may hold a result in turn.
func resultMember(t jsonx.Token) (name string, depth int) {
	if t.Step(1) == "result" && len(t.Path) > 2 {
		return t.Path[2], 2
	}
	return t.Step(1), 1
}

// useOf says what a token of a whole message is on this route, and whether it is in free-form data.
func (ro route) useOf(t jsonx.Token) (u use, free bool) {
	isNumber := t.Value.Kind() == '0'
	switch top := t.Step(0); {
	case !t.IsString() && !isNumber, top == "jsonrpc", top == "id", top == "method":
		return unread, false
	case ro.skip != "" && top == "result" && t.Step(1) == ro.skip:
		return unread, false
	case ro.answersCall && top != "error" && isInData(t):
		return structured, true
	}
	key, above := t.Key(), t.Path[:min(len(t.Path)-1, maxProtocolDepth)]
	free = slices.ContainsFunc(above, lists().FreeForm.Has)
	oneWord := isOneWord(t.Value)
	isSyntax := isNumber || t.IsKey && oneWord
	isBookkeeping := lists().Opaque.Has(key) || lists().Bookkeeping.Has(key) && len(t.Value) < maxBookkeeping
	isCaption := !t.IsKey && (key == "title" || key == "description")
	forHost := slices.Contains(above, "_meta") || slices.Contains(above, "requestedSchema") && !isCaption
	member, _ := resultMember(t)
	switch {
	case isSyntax && !free, isBookkeeping && oneWord, !t.IsKey && key == stateKey && len(t.Path) == 2:
		return unread, free
	case t.Step(0) == "error" && ro.probe:
		return remark, free
	case !t.IsKey && key == "io.modelcontextprotocol/model-immediate-response":
		return prose, free
	case forHost && (isSyntax || key == "version"):
		return untracked, free
	case forHost:
		return remark, free
	case member == requestsKey:
		return asked, free
	}
	return cmp.Or(ro.byKey[key], ro.usual), free
}

// isInData leaves out the key of a result's structuredContent itself.
func isInData(t jsonx.Token) bool {
	name, depth := resultMember(t)
	return name == "structuredContent" && (!t.IsKey || len(t.Path) > depth+1)
}

// isOneWord looks for each byte by itself, which is much the quickest in a picture.
func isOneWord(value []byte) bool {
	return bytes.IndexByte(value, ' ') < 0 && bytes.IndexByte(value, '@') < 0 && bytes.IndexByte(value, '\\') < 0
}
