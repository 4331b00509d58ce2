package mcp

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// Headers that repeat a part of the body, from revision 2026-07-28 on.
const (
	headerVersion = "Mcp-Protocol-Version"
	headerMethod  = "Mcp-Method"
	headerName    = "Mcp-Name"
	headerParam   = "Mcp-Param-"

	codeParams     = -32602
	codeMismatch   = -32020
	maxMirrorDepth = 16
)

// summary is what a transport needs to know of a message or batch in order to
// route it. Judging it is left to the relay.
type summary struct {
	message                   // unless it is a batch, or unreadable
	requests []jsontext.Value // the ids that it wants answered
	answers  []jsontext.Value // the ids that it answers
}

func summarize(raw []byte) (p summary) {
	messages, isBatch := messagesIn(raw)
	for _, part := range messages {
		m, _ := parseMessage(part, jsonx.Lenient...)
		switch {
		case m.id == nil:
		case m.method == "":
			p.answers = append(p.answers, m.id)
		default:
			p.requests = append(p.requests, m.id)
		}
		if !isBatch {
			p.message = m
		}
	}
	return p
}

// name returns the parameter that a request's method has repeated in a header, or "".
func (p summary) name() string {
	for parameter, methods := range lists().NamedBy {
		if methods.Has(p.method) {
			return p.params.TextAt(parameter)
		}
	}
	return ""
}

// mirrors knows which arguments of the listed tools are repeated in headers.
type mirrors struct {
	tools *lru.Cache[string, map[string][]string] // by tool and header, the argument's path
}

func newMirrors() mirrors { return mirrors{lru.New[string, map[string][]string](maxMembers)} }

// learn reads the answer to a request, if that was for the tools.
func (m *mirrors) learn(method string, answer []byte) {
	if method != methodList {
		return
	}
	page, _ := jsonx.ParseList(jsonx.Fields(answer).At("result", "tools"), maxMembers)
	for _, entry := range page {
		tool, paths := jsonx.Fields(entry), make(map[string][]string)
		if schema := tool.At("inputSchema"); bytes.Contains(schema, []byte("x-mcp-header")) {
			findMirrored(jsonx.Fields(schema), nil, paths)
		}
		m.tools.Put(tool.TextAt("name"), paths, 1)
	}
}

func findMirrored(schema *jsonx.Object, path []string, paths map[string][]string) {
	if name := schema.TextAt("x-mcp-header"); name != "" {
		paths[http.CanonicalHeaderKey(headerParam+name)] = path
	}
	if len(path) < maxMirrorDepth {
		for name, property := range jsonx.Fields(schema.At("properties")).All() {
			findMirrored(jsonx.Fields(property), append(slices.Clip(path), name), paths)
		}
	}
}

// of returns the value in the body for each header that may repeat one, or nil
// where the body has none, and whether it knows all such headers.
func (m *mirrors) of(p summary) (values map[string]jsontext.Value, complete bool) {
	values = make(map[string]jsontext.Value)
	for header, text := range map[string]string{headerMethod: p.method, headerName: p.name(), headerVersion: p.version()} {
		if text != "" {
			values[header] = jsonx.Encode(text)
		}
	}
	if p.method != methodCall {
		return values, true
	}
	paths, listed := m.tools.Get(p.name())
	for header, path := range paths {
		values[header] = p.params.At("arguments", path...)
	}
	return values, listed
}

// set writes the headers that a client of revision 2026-07-28 would send.
func (m *mirrors) set(header http.Header, p summary) {
	values, _ := m.of(p)
	for name, value := range values {
		if text, ok := scalarText(value); ok {
			header.Set(name, encodeMirrored(text))
		}
	}
}

// check refuses headers that disagree with the body and, if they are required,
// those that are missing.
func (m *mirrors) check(header http.Header, p summary, required bool) error {
	values, complete := m.of(p)
	if _, ok := values[headerMethod]; !ok {
		values[headerMethod] = nil // a response or a batch has no one method
	}
	for name, value := range values {
		want, present := scalarText(value)
		switch got := header.Values(name); {
		case len(got) == 0 && present && required:
			return fmt.Errorf("the header %s is missing", name)
		case len(got) > 1, len(got) == 1 && (!present || !sameScalar(decodeMirrored(got[0]), want, value.Kind())):
			return fmt.Errorf("the header %s disagrees with the body", name)
		}
	}
	if complete {
		return nil
	}
	return checkAmongArguments(header, p.params.At("arguments"))
}

// checkAmongArguments is for a tool whose schema has not been seen: whichever
// argument a header repeats, it must be one that the gate gets to judge.
func checkAmongArguments(header http.Header, arguments jsontext.Value) error {
	unmatched := make(map[string]string)
	for name, values := range header {
		if strings.HasPrefix(name, headerParam) {
			for _, value := range values {
				unmatched[decodeMirrored(value)] = name
			}
		}
	}
	if len(unmatched) > 0 {
		jsonx.Walk(arguments, func(t jsonx.Token) {
			if text, isScalar := scalarText(t.Value); isScalar && !t.IsKey {
				delete(unmatched, text)
			}
		})
	}
	for _, name := range unmatched {
		return fmt.Errorf("the header %s disagrees with the body", name)
	}
	return nil
}

func scalarText(value jsontext.Value) (string, bool) {
	if !strings.ContainsRune(`"0tf`, rune(value.Kind())) {
		return "", false
	}
	return jsonx.Unquote(value), true
}

// sameScalar takes 42 and 42.0 for the same number.
func sameScalar(got, want string, kind jsontext.Kind) bool {
	if got == want || kind != '0' {
		return got == want
	}
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	return errA == nil && errB == nil && a == b && max(a, -a) < 1<<53
}

func encodeMirrored(text string) string {
	unsafe := strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' })
	if unsafe || text != strings.TrimSpace(text) || strings.HasPrefix(text, "=?base64?") {
		return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return text
}

func decodeMirrored(value string) string {
	encoded, opens := strings.CutPrefix(value, "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if text, err := base64.StdEncoding.DecodeString(encoded); opens && closes && err == nil {
		return string(text)
	}
	return value
}
