package mcp

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Headers that repeat a part of the body, from revision 2026-07-28 on.
const (
	headerVersion = "Mcp-Protocol-Version"
	headerMethod  = "Mcp-Method"
	headerName    = "Mcp-Name"
	headerParam   = "Mcp-Param-"

	firstSessionless = "2026-07-28"
	codeParams       = -32602
	codeMismatch     = -32020
	maxMirrorDepth   = 16
)

// parcel is what a transport needs to know of a message or batch in order to
// route it. Judging it is left to the relay.
type parcel struct {
	message                     // unless it is a batch, or unreadable
	parameters object           // of message
	requests   []jsontext.Value // the ids that it wants answered
	answers    []jsontext.Value // the ids that it answers
}

func openParcel(raw []byte) (p parcel) {
	parts, isBatch := object{{value: raw}}, jsontext.Value(raw).Kind() == '['
	if isBatch {
		parts, _ = split(raw, '[', lenient...)
	}
	for _, part := range parts {
		m, _ := parseMessage(part.value, lenient...)
		switch {
		case m.id == nil:
		case m.method == "":
			p.answers = append(p.answers, m.id)
		default:
			p.requests = append(p.requests, m.id)
		}
		if !isBatch {
			p.message, p.parameters = m, fields(m.params)
		}
	}
	return p
}

func (p parcel) meta(key string) jsontext.Value { return fields(p.parameters.get("_meta")).get(key) }

// version is the revision that a message names for itself, as none did before 2026-07-28.
func (p parcel) version() string { return unquote(p.meta("io.modelcontextprotocol/protocolVersion")) }

func (p parcel) name() string {
	switch p.method {
	case methodCall, "prompts/get":
		return p.parameters.text("name")
	case "tasks/get", "tasks/update", "tasks/cancel":
		return p.parameters.text("taskId")
	case "resources/read":
		return p.parameters.text("uri")
	}
	return ""
}

// mirrors knows which arguments of the listed tools are repeated in headers.
type mirrors struct {
	mu    sync.Mutex
	tools map[string]map[string][]string // by tool and header, the argument's path
}

// learn reads the answer to tools/list.
func (m *mirrors) learn(answer []byte) {
	page, _ := split(fields(fields(answer).get("result")).get("tools"), '[', lenient...)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tools == nil || len(m.tools) > maxMembers {
		m.tools = make(map[string]map[string][]string)
	}
	for _, entry := range page {
		tool, paths := fields(entry.value), make(map[string][]string)
		if schema := tool.get("inputSchema"); bytes.Contains(schema, []byte("x-mcp-header")) {
			findMirrored(fields(schema), nil, paths)
		}
		m.tools[tool.text("name")] = paths
	}
}

func findMirrored(schema object, path []string, paths map[string][]string) {
	if name := schema.text("x-mcp-header"); name != "" {
		paths[http.CanonicalHeaderKey(headerParam+name)] = path
	}
	if len(path) < maxMirrorDepth {
		for _, property := range fields(schema.get("properties")) {
			findMirrored(fields(property.value), append(slices.Clip(path), property.name), paths)
		}
	}
}

// of returns the value in the body for each header that may repeat one, or nil
// where the body has none, and whether it knows all such headers.
func (m *mirrors) of(p parcel) (values map[string]jsontext.Value, complete bool) {
	values = make(map[string]jsontext.Value)
	for header, text := range map[string]string{headerMethod: p.method, headerName: p.name(), headerVersion: p.version()} {
		if text != "" {
			values[header], _ = jsontext.AppendQuote(nil, text) // the text was decoded from JSON
		}
	}
	if p.method != methodCall {
		return values, true
	}
	m.mu.Lock()
	paths, listed := m.tools[p.name()]
	m.mu.Unlock()
	for header, path := range paths {
		value := p.parameters.get("arguments")
		for _, step := range path {
			value = fields(value).get(step)
		}
		values[header] = value
	}
	return values, listed
}

// set writes the headers that a client of revision 2026-07-28 would send.
func (m *mirrors) set(header http.Header, p parcel) {
	values, _ := m.of(p)
	for name, value := range values {
		if text, ok := scalarText(value); ok {
			header.Set(name, encodeMirrored(text))
		}
	}
}

// check refuses headers that disagree with the body and, if they are required,
// those that are missing.
func (m *mirrors) check(header http.Header, p parcel, required bool) error {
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
	return checkAmongArguments(header, p.parameters.get("arguments"))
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
	for dec := newDecoder(arguments, lenient...); len(unmatched) > 0; {
		token, err := dec.ReadToken()
		if err != nil {
			break
		}
		if kind, length := dec.StackIndex(dec.StackDepth()); kind != '{' || length%2 == 0 {
			delete(unmatched, token.String())
		}
	}
	for _, name := range unmatched {
		return fmt.Errorf("the header %s disagrees with the body", name)
	}
	return nil
}

func scalarText(value jsontext.Value) (string, bool) {
	switch value.Kind() {
	case '"':
		return unquote(value), true
	case '0', 't', 'f':
		return string(value), true
	}
	return "", false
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
