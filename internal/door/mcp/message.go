package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

const (
	maxMessage = 64 << 20
	maxID      = 1024 // bytes of a request id, as written
	// maxMembers bounds the objects and lists that give a message its shape, such
	// as its parameters or a page of tools. It does not bound the data in them.
	maxMembers = 1 << 16
)

// JSON-RPC error codes.
const (
	codeParse    = -32700
	codeInvalid  = -32600
	codeInternal = -32603
)

const (
	methodInitialize = "initialize"
	methodList       = "tools/list"
	methodCall       = "tools/call"
	methodTaskResult = "tasks/result"
	methodRead       = "resources/read"
	methodSubscribe  = "resources/subscribe"
	methodPrompt     = "prompts/get"
	methodComplete   = "completion/complete"
	methodCancelled  = "notifications/cancelled"
)

// firstModernRevision has no handshake and no sessions. From then on a question ends
// the request, and the client sends the request again with the answer.
const firstModernRevision = "2026-07-28"

// decisionKey holds the decision id in a refusal's _meta or error data.
const decisionKey = "vouchgate/decision_id"

var messageKeys = jsonx.Spell("jsonrpc", "id", "method", "params", "result", "error")

// message is a JSON-RPC request, notification or response.
type message struct {
	raw             []byte
	id              jsontext.Value // nil when absent or null
	method          string         // "" in a response
	params          jsonx.Object   // with an error if they are no object
	result, failure jsontext.Value
}

// messagesIn returns the messages of a batch, or else raw alone. An empty or broken
// batch counts as one message, and so is found unreadable.
func messagesIn(raw []byte) (messages []jsontext.Value, isBatch bool) {
	if jsontext.Value(raw).Kind() == '[' {
		messages, _ = jsonx.ParseList(raw, maxMembers)
	}
	if len(messages) == 0 {
		return []jsontext.Value{raw}, false
	}
	return messages, true
}

// parseMessage accepts only what every parser reads as the same message. A client's is read
// without options, since two readings could hide a call. A server's is read leniently: every
// reading is tracked, and honest servers do cut a string in the middle of a character.
func parseMessage(raw []byte, options ...jsontext.Options) (message, error) {
	if jsontext.Value(raw).Kind() == '[' {
		return message{}, fmt.Errorf("it is not a batch of 1 to %d members", maxMembers)
	}
	o := jsonx.ParseWith(raw, maxMembers, options...)
	if err := messageKeys.Check(o); err != nil {
		return message{}, err
	}
	m := message{raw: raw, id: o.Get("id"), method: o.TextAt("method"), result: o.At("result"), failure: o.Get("error")}
	answers := o.Has("result") || o.Has("error")
	switch {
	case m.id != nil && !validID(m.id):
		return message{}, fmt.Errorf("its id is not a number or a string of at most %d bytes", maxID)
	case answers && o.Has("method"):
		return message{}, errors.New("it is both a request and a response")
	case !answers && m.method == "":
		return message{}, errors.New("it has no method, result or error")
	}
	if params := o.Get("params"); params != nil {
		m.params = *jsonx.ParseWith(params, maxMembers, jsonx.Lenient...)
	}
	return m, nil
}

// meta returns one of the protocol's own members of a request's _meta.
func (m *message) meta(key string) jsontext.Value {
	return m.params.At("_meta", "io.modelcontextprotocol/"+key)
}

// version is the revision that a message names for itself, as only a modern one does.
func (m *message) version() string {
	return m.params.TextAt("_meta", "io.modelcontextprotocol/protocolVersion")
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
		return requestKey{text: jsonx.Unquote(id), quoted: true}
	}
	number, _ := strconv.ParseFloat(string(id), 64) // out of range is infinite
	return requestKey{number: number}
}

// callID writes an id for the record. A string keeps its quotes only where it
// could be taken for another id.
func callID(id jsontext.Value) string {
	if text := jsonx.Unquote(id); text != "" && !json.Valid([]byte(text)) {
		return text
	}
	return string(id)
}

// ownMessage encodes a request or notification of the gateway's.
func ownMessage(body jsonx.Map) []byte {
	body["jsonrpc"] = "2.0"
	return jsonx.Encode(body)
}

// response encodes an answer to id, which is echoed exactly as it was written.
func response(id jsontext.Value, kind string, body jsonx.Map) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,%q:%s}`, cmp.Or(string(id), "null"), kind, []byte(jsonx.Encode(body)))
}

// refusal returns the response that tells of a decision. Where a tool's result is due it is
// one, so that the model gets to read it: clients of every revision accept that shape, also
// for a tool with an output schema.
func refusal(method string, id jsontext.Value, code int, text string, d decision.Decision) []byte {
	about := jsonx.Map{}
	if d.ID != "" { // a fault in a flood has no record
		about[decisionKey] = d.ID
	}
	if method == methodCall || method == methodTaskResult {
		return response(id, "result", jsonx.Map{"resultType": "complete", "isError": true, "content": []any{textBlock(text)}, "_meta": about})
	}
	return response(id, "error", jsonx.Map{"code": code, "message": text, "data": about})
}

func textBlock(text string) jsonx.Map { return jsonx.Map{"type": "text", "text": text} }

// transportError tells id of a failure that is no decision of the guard's.
func transportError(id jsontext.Value, code int, cause error) []byte {
	return response(id, "error", jsonx.Map{"code": code, "message": "Vouchgate: " + cause.Error()})
}
