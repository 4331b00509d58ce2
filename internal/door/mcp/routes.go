package mcp

import (
	"bytes"
	"slices"
	"strings"
)

// use says how a piece of a server's text is tracked. All but the first are scanned.
type use uint8

const (
	// unread is what hosts act on and show no model.
	unread use = iota
	// prose is outside text in the full sense.
	prose
	// structured is in a tool's structuredContent, which the gate reads by its fields.
	structured
	// aside is what a server says in passing or of itself. As in a tool's
	// description, its identifiers are tainted, but its words are not, and it does
	// not count as outside text having been read.
	aside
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
	// probe is true where an error only makes the client start again in the earlier era.
	probe bool
	// skip names a member of the result that is read elsewhere.
	skip string
}

var (
	toolRoute    = route{usual: prose, answersCall: true}
	asideRoute   = route{usual: aside, byKey: map[string]use{"uri": untracked}}
	openingRoute = route{usual: aside, byKey: map[string]use{"instructions": prose, "version": untracked}}
	listRoute    = route{usual: aside, byKey: map[string]use{
		"title": entry, "name": entry, "description": prose, "uri": untracked, "uriTemplate": untracked,
	}}
)

// routes is keyed by the method of a server's message, or of the request that it
// answers. On any other method all text is prose.
var routes = map[string]route{
	"initialize":      openingRoute,
	"server/discover": {usual: aside, byKey: openingRoute.byKey, probe: true},
	"tools/list":      {usual: aside, skip: "tools"},

	methodCall:                   toolRoute,
	"tasks/result":               toolRoute,
	"tasks/get":                  toolRoute,
	"tasks/update":               toolRoute,
	"tasks/cancel":               toolRoute,
	"notifications/tasks":        toolRoute,
	"notifications/tasks/status": toolRoute,
	"tasks/list":                 asideRoute,

	"resources/list":           listRoute,
	"resources/templates/list": listRoute,
	"prompts/list":             listRoute,
	methodComplete:             {usual: entry},

	"elicitation/create":                       asideRoute,
	"notifications/message":                    asideRoute,
	"notifications/progress":                   asideRoute,
	"notifications/cancelled":                  asideRoute,
	"notifications/resources/updated":          asideRoute,
	"notifications/subscriptions/acknowledged": asideRoute,
}

func routeOf(method string) route {
	if known, ok := routes[method]; ok {
		return known
	}
	return route{usual: prose}
}

func setOf(words string) map[string]bool {
	set := make(map[string]bool)
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// opaque values go back to the server as they are.
	opaque = setOf("requestState nextCursor progressToken taskId elicitationId requestId")
	// bookkeeping values are one word. One that is more is read as text.
	bookkeeping = setOf(`type mimeType role audience lastModified resultType cacheScope status createdAt lastUpdatedAt
		protocolVersion supportedVersions level mode method includeContext $schema`)
	// freeForm members have keys that the server chooses.
	freeForm = setOf("structuredContent _meta meta data input inputSchema outputSchema requestedSchema")
)

// maxProtocolDepth is the most keys by which the protocol reaches free-form data.
const maxProtocolDepth = 8

// piece is a key, string or number in a server's message.
type piece struct {
	token
	use use
	// free is true in free-form data.
	free bool
}

// member returns the name of the result's member that holds t, and its place in
// the path. A task's status may hold a result in turn.
func (t token) member() (name string, depth int) {
	if t.step(1) == "result" && len(t.path) > 2 {
		return t.path[2], 2
	}
	return t.step(1), 1
}

// classify says what a token of a whole message is on this route.
func (ro route) classify(t token) piece {
	p := piece{token: t}
	kind := t.value.Kind()
	if top := t.step(0); kind != '"' && kind != '0' || top == "jsonrpc" || top == "id" || top == "method" ||
		ro.skip != "" && top == "result" && t.step(1) == ro.skip {
		return p
	}
	above := t.path[:min(len(t.path)-1, maxProtocolDepth)]
	name, depth := t.member()
	isData := ro.answersCall && name == "structuredContent" && t.step(0) != "error"
	p.free = isData && (!t.isKey || len(t.path) > depth+1) || slices.ContainsFunc(above, func(key string) bool { return freeForm[key] })
	if isData && p.free {
		p.use = structured
		return p
	}
	oneWord := !hasAny(t.value, " @\\")

	switch key := t.key(); {
	case kind == '0' && !p.free, t.isKey && oneWord && !p.free, oneWord && (opaque[key] || bookkeeping[key] && len(t.value) < 64):
	case !t.isKey && key == "requestState" && len(t.path) == 2:
	case t.step(0) == "error" && ro.probe:
		p.use = aside
	case !t.isKey && key == "io.modelcontextprotocol/model-immediate-response":
		p.use = prose
	case slices.Contains(above, "_meta"), slices.Contains(above, "requestedSchema"):
		if p.use = aside; key == "version" || t.isKey && oneWord || kind == '0' {
			p.use = untracked
		}
	case ro.byKey[key] != unread:
		p.use = ro.byKey[key]
	default:
		p.use = ro.usual
	}
	return p
}

func hasAny(value []byte, chars string) bool {
	for i := range len(chars) {
		if bytes.IndexByte(value, chars[i]) >= 0 {
			return true
		}
	}
	return false
}
