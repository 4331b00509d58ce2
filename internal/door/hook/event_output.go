package hook

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/blob"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// output is what a tool returned.
type output struct {
	// raw has the host's shape, which a replacement must keep.
	raw    []byte
	result vouchgate.Result
	// ran is false if the call may have been stopped before it began.
	ran bool
	// replaceable is true if the host lets a hook change what the model reads.
	replaceable bool
	// mayBePartial is true if the model may have read an earlier piece too.
	mayBePartial bool
}

func (e *event) readOutput(o *jsonx.Object) {
	out := &e.output
	if strings.EqualFold(e.name, "PostToolUseFailure") {
		out.read(firstOf(o, "error", "error_message"), false)
		out.result.Error, out.ran = true, e.host != Cursor && !o.Flag("is_interrupt")
		return
	}
	raw := firstOf(o, "tool_response", "tool_output", "tool_result")
	if e.host == Copilot {
		if text := jsonx.ParseShallow(raw).Get("text_result_for_llm"); text != nil {
			raw = text
		}
	}
	if e.host == Cursor && isString(raw) {
		if inner := []byte(jsonx.Unquote(raw)); jsonx.Valid(inner) {
			raw = inner
		}
	}
	out.ran, out.replaceable = true, e.host != Cursor || e.mcp
	response := jsonx.ParseShallow(raw)
	if e.host != Gemini || response.Err != nil || response.Get("llmContent") == nil && response.Get("error") == nil {
		out.read(raw, e.mcp)
		return
	}
	out.raw = response.Get("llmContent")
	out.result.Text = textOf(jsonx.Rewrite(out.raw, func(_, text string) string { return transcript.WithoutUntrustedContext(text) }))
	if failure := response.Get("error"); failure != nil {
		out.result.Text, out.result.Error = out.result.Text+"\n"+textOf(failure), true
	}
}

// firstOf fails if the payload has none of the fields, since the result would be lost unnoticed.
func firstOf(o *jsonx.Object, keys ...string) []byte {
	for _, key := range keys {
		if value := o.Get(key); value != nil {
			return value
		}
	}
	if !slices.ContainsFunc(keys, o.Has) {
		o.Require(keys[0])
	}
	return nil
}

func (out *output) read(raw []byte, mcp bool) {
	out.raw = raw
	switch kind := jsontext.Value(raw).Kind(); {
	case kind != '{' && kind != '[', mcp && kind == '[':
		out.result.Text = textOf(raw)
	case mcp:
		out.readMCP(raw)
	default:
		out.result.Data = raw
	}
}

// readMCP takes a result apart as the gateway does, so that a tool's policy fits both.
func (out *output) readMCP(raw []byte) {
	o := jsonx.ParseShallow(raw)
	o.RefuseOthers("", "content", "structuredContent", "isError", "_meta")
	out.result.Error = o.Flag("isError")
	if o.Err != nil {
		out.result.Data = raw
		return
	}
	out.result.Text, out.result.Data = textOf(o.Get("content")), json.RawMessage(o.Get("structuredContent"))
}

func (out *output) digest() string {
	return fmt.Sprintf("%x", journal.DigestOf(out.result.Text, string(out.result.Data)))
}

// textOf joins the strings of a JSON value, less those that only give it shape.
func textOf(raw []byte) string {
	var parts []string
	jsonx.Walk(raw, func(t jsonx.Token) {
		if !t.IsString() {
			return
		}
		text := jsonx.Unquote(t.Value)
		if t.IsKey && strings.Contains(text, " ") {
			parts = append(parts, text)
		} else if !t.IsKey && !isShape(t.Key(), text) {
			parts = append(parts, blob.Readable(t.Key(), text)...)
		}
	})
	return strings.Join(parts, "\n")
}

// isShape reports whether a string is one of the few words that a host's schema allows there.
func isShape(field, text string) bool {
	const longest = 24
	return (field == "type" || field == "mode" || field == "status") && len(text) <= longest && !strings.ContainsAny(text, " .:@/\n")
}

func isString(raw []byte) bool { return len(raw) > 0 && raw[0] == '"' }
