package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
)

const (
	maxMessage = 64 << 20
	maxID      = 1024 // bytes of a request id, as written
)

// JSON-RPC error codes.
const (
	codeParse    = -32700
	codeInvalid  = -32600
	codeInternal = -32603
)

// decisionKey holds the decision id in a refusal's _meta or error data.
const decisionKey = "vouchgate/decision_id"

var envelopeKeys = spell("jsonrpc", "id", "method", "params", "result", "error")

// message is a JSON-RPC request, notification or response.
type message struct {
	id                      jsontext.Value // nil when absent or null
	method                  string         // "" in a response
	params, result, failure jsontext.Value
	grants                  []grant // what the user has approved for this request
}

// parseMessage accepts only what every parser reads as the same message.
func parseMessage(raw []byte, options ...jsontext.Options) (message, error) {
	if jsontext.Value(raw).Kind() == '[' { // a batch that could not be taken apart
		if _, err := split(raw, '[', options...); err != nil {
			return message{}, err
		}
	}
	o, err := split(raw, '{', options...)
	if err == nil {
		err = envelopeKeys.check(o)
	}
	if err != nil {
		return message{}, err
	}
	m := message{id: o.get("id"), method: o.text("method"), params: o.get("params"), result: o.get("result"), failure: o.get("error")}
	if m.id.Kind() == 'n' {
		m.id = nil
	}
	answers := m.result != nil || m.failure != nil
	if m.failure.Kind() == 'n' {
		m.failure = nil
	}
	switch {
	case m.id != nil && !validID(m.id):
		return message{}, fmt.Errorf("its id is not a number or a string of at most %d bytes", maxID)
	case answers && o.get("method") != nil:
		return message{}, errors.New("it is both a request and a response")
	case !answers && m.method == "":
		return message{}, errors.New("it has no method, result or error")
	}
	return m, nil
}

func validID(id jsontext.Value) bool {
	return (id.Kind() == '"' || id.Kind() == '0') && len(id) <= maxID
}

// requestKey is the same for two ids that a server could answer alike, such as
// 1 and 1.0, and differs for 1 and "1".
type requestKey struct {
	text   string
	number float64
	quoted bool
}

func keyOf(id jsontext.Value) requestKey {
	if id.Kind() == '"' {
		return requestKey{text: unquote(id), quoted: true}
	}
	number, _ := strconv.ParseFloat(string(id), 64) // out of range is infinite
	return requestKey{number: number}
}

// callID writes an id for the record. A string keeps its quotes only where it
// could be taken for another id.
func callID(id jsontext.Value) string {
	if text := unquote(id); text != "" && !json.Valid([]byte(text)) {
		return text
	}
	return string(id)
}

type dict = map[string]any

// response encodes an answer to id, which is echoed exactly as it was written.
func response(id jsontext.Value, kind string, body dict) []byte {
	if id == nil {
		id = jsontext.Value("null")
	}
	encoded, _ := json.Marshal(body) // holds only strings, numbers and booleans
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,%q:%s}`, []byte(id), kind, encoded)
}

// toolError refuses a call in a way that the model gets to read. Clients of
// every revision accept this shape, also for a tool with an output schema.
func toolError(id jsontext.Value, d decision.Decision) []byte {
	return response(id, "result", dict{
		"resultType": "complete",
		"isError":    true,
		"content":    []dict{{"type": "text", "text": d.Refusal()}},
		"_meta":      dict{decisionKey: d.ID},
	})
}

func protocolError(id jsontext.Value, code int, text string, d decision.Decision) []byte {
	return response(id, "error", dict{"code": code, "message": "Blocked by Vouchgate: " + text, "data": dict{decisionKey: d.ID}})
}

func serverGone(id jsontext.Value) []byte {
	return response(id, "error", dict{"code": codeInternal, "message": "The MCP server ended before it answered. Its log may say why."})
}
