package transcript

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

// ReadCall reads one call in any shape that package toolcall knows. Its faults go to n.
func ReadCall(n *jsonx.Nest, raw jsontext.Value) gate.Call {
	calls, err := toolcall.ReadCalls(raw)
	if err != nil || len(calls) != 1 {
		n.Fail(cmp.Or(err, errors.New("a tool call is not understood")))
		return gate.Call{}
	}
	return calls[0].Call
}

func (r *reading) chatMessage(message *jsonx.Object) {
	r.toolsField(message)
	switch role := message.Name("role"); role {
	case "tool":
		r.ownFields(message, lists().MessageFields)
		r.result(message.Name("tool_call_id"), false, message.Get("content"))
	case "function":
		r.ownFields(message, lists().MessageFields)
		r.result(legacyID(message.Name("name")), false, message.Get("content"))
	default:
		r.byRole(role, message)
	}
	if !r.ByModel {
		return
	}
	for _, raw := range message.Items("tool_calls") {
		r.called(ReadCall(&r.Nest, raw))
	}
	if raw := message.Get("function_call"); raw != nil {
		r.called(ReadLegacyCall(&r.Nest, raw))
	}
}

// legacyID ties a function_call, which has no id, to its result.
func legacyID(name string) string { return "function:" + name }

// IsMadeUp reports the id of a call that came without one. A client may give that call an id of its own.
func IsMadeUp(id string) bool { return strings.HasPrefix(id, legacyID("")) }

// ReadLegacyCall is [ReadCall] for the function_call of a chat message.
func ReadLegacyCall(n *jsonx.Nest, raw jsontext.Value) gate.Call {
	call := ReadCall(n, jsonx.Compose(jsonx.Map{"role": "assistant", "function_call": raw}))
	call.ID = legacyID(call.Tool)
	return call
}

func (r *reading) anthropicMessage(message *jsonx.Object) {
	r.toolsField(message)
	r.byRole(message.Name("role"), message)
}

func (r *reading) modelBlock(block *jsonx.Object, raw jsontext.Value) {
	switch kind := block.Name("type"); {
	case kind == "tool_use":
		r.called(ReadCall(&r.Nest, raw))
	case kind == "thinking", kind == "redacted_thinking", r.toolChange(block):
	default:
		for _, change := range block.Items("tool_changes") { // a compaction keeps those of the turns that it replaces
			r.toolChange(r.Open(change))
		}
		r.document(raw) // a summary of earlier turns too: the model wrote it, not the user
	}
}

func (r *reading) responsesItem(item *jsonx.Object) {
	kind, role := ItemKind(item), item.Name("role")
	if kind != "" && kind != "message" {
		role = "" // a stray role must not turn a result into speech
	}
	if kind != "mcp_list_tools" { // the provider's own list, which is a document
		r.toolsField(item)
	}
	switch isReference := kind == "item_reference" || kind == "" && role == ""; {
	case kind == "compaction" && r.Compacts:
		r.add(Event{Kind: Document, Text: Unread, Source: "document"})
	case isReference, kind == "compaction":
		r.hidden("a reference to an item, or a compaction,")
	case IsSettingItem(kind):
		r.ownFields(item, lists().MessageFields)
	case IsInertItem(kind):
	case kind == "reasoning":
		r.ByModel = true
		r.echoedFields(item)
	case lists().Roles.Has(role):
		r.byRole(role, item)
	case IsCallItem(kind):
		r.ByModel = true
		r.called(ReadCallItem(&r.Nest, item))
		r.echoedFields(item)
	case strings.HasSuffix(kind, "_call_output") && !strings.HasPrefix(kind, hosted):
		r.ownFields(item, lists().MessageFields)
		r.result(cmp.Or(item.Name("call_id"), item.Name("id")), item.Name("status") == "failed", item.Get("output"))
	case kind != "mcp_approval_response":
		r.ByModel = RanByOpenAI(kind)
		r.document(WithoutImage(item))
	}
}

// hosted starts the kind of an item whose tool can run on either side, and ran at OpenAI.
const hosted = "hosted_"

// ItemKind returns the type of a Responses item, as the functions below take it.
func ItemKind(item *jsonx.Object) string {
	kind := item.Name("type")
	if item.Name("execution") == "server" && lists().EitherSideItems.Has(kind) {
		return hosted + kind
	}
	return kind
}

// IsInertItem reports whether a Responses item of this type asks for nothing, and holds no outside text.
func IsInertItem(kind string) bool { return lists().InertItems.Has(kind) }

// IsSettingItem reports whether a Responses item of this type only changes the tools or the settings.
func IsSettingItem(kind string) bool { return lists().SettingItems.Has(kind) }

// IsCallItem reports whether the client is to run, or approve, a Responses item of this type.
func IsCallItem(kind string) bool {
	return lists().CallItems.Has(kind) || lists().BuiltInCalls[kind] != nil
}

// RanByOpenAI reports whether a Responses item of this type has run before anyone sees it.
func RanByOpenAI(kind string) bool { return lists().RanByOpenAI.Has(kind) }

// ReadCallItem is [ReadCall] for a Responses item.
func ReadCallItem(n *jsonx.Nest, item *jsonx.Object) gate.Call {
	kind := item.Name("type")
	if kind == "mcp_approval_request" {
		args := cmp.Or(item.Text("arguments"), "{}")
		return gate.Call{ID: item.Name("id"), Server: item.Name("server_label"), Tool: item.Name("name"), Args: []byte(args)}
	}
	keys := lists().BuiltInCalls[kind]
	if keys == nil {
		return ReadCall(n, item.Bytes())
	}
	call := gate.Call{ID: item.Name("call_id"), Tool: strings.TrimSuffix(kind, "_call")}
	if kind == "tool_search_call" && item.Get("arguments").Kind() == '"' {
		call.Args = []byte(item.Text("arguments"))
		return call
	} else if len(keys) == 1 {
		call.Args = item.Nested(keys[0])
		return call
	}
	args := new(jsonx.Object)
	for _, key := range keys {
		args.Set(key, item.Get(key))
	}
	call.Args = []byte(args.Bytes())
	return call
}

// WithoutImage returns a Responses item without the picture that it generated.
func WithoutImage(item *jsonx.Object) jsontext.Value {
	if item.Name("type") == "image_generation_call" {
		item.Delete("result")
	}
	return item.Bytes()
}
