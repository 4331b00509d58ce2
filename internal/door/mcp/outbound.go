package mcp

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
)

const (
	methodRead      = "resources/read"
	methodSubscribe = "resources/subscribe"
	methodPrompt    = "prompts/get"
	methodComplete  = "completion/complete"
)

var (
	wayOutKeys = spell("uri", "arguments", "argument", "context")

	// A URI is a destination, unless the server has fixed where it leads. Then, like
	// arguments, it is content that goes to the server.
	wayOutPolicy = gate.ToolPolicy{
		Effect:       gate.EffectFetch,
		Destinations: []gate.Destination{{Argument: "uri"}},
		Content:      []string{"uri", "resource", "arguments"},
	}
)

// wayOut returns the call that stands for a request which is no tool call, and
// yet carries text to the server. It names no tool if there is nothing to decide.
func (r *Relay) wayOut(m message) (vouchgate.Call, error) {
	method := m.method
	if !slices.Contains(gatedMethods, method) {
		return vouchgate.Call{}, nil
	}
	params := fields(m.params)
	if err := wayOutKeys.check(params); err != nil {
		return vouchgate.Call{}, err
	}
	if m.params.Kind() == '[' {
		return vouchgate.Call{}, errors.New("its parameters are not an object")
	}
	args := dict{}
	switch uri := params.text("uri"); {
	case params.get("uri") != nil && params.get("uri").Kind() != '"':
		return vouchgate.Call{}, errors.New("its URI is not a string")
	case uri == "" || r.routes.offered.has(uri):
	case strings.HasPrefix(uri, "file:///") && !strings.HasPrefix(uri, "file:////"), r.routes.offered.has(relative + authority(uri)):
		// Only the rest is the client's choice, and a server's own pages quote the start.
		args["resource"] = strings.TrimPrefix(uri, authority(uri))
	default:
		args["uri"] = uri
	}
	if values := r.chosenValues(params.get("arguments"), params.get("argument"), params.get("context")); len(values) > 0 {
		args["arguments"] = values
	}
	if len(args) == 0 {
		return vouchgate.Call{}, nil
	}
	r.session.DeclarePolicy(vouchgate.Tool{Name: method}, wayOutPolicy)
	return vouchgate.Call{ID: callID(m.id), Tool: method, Args: encode(args)}, nil
}

// refusalOf returns the response to a request that the gate has refused.
func refusalOf(m message, d decision.Decision) []byte {
	if m.method == methodCall {
		return toolError(m.id, d)
	}
	return response(m.id, "error", dict{"code": codeInvalid, "message": d.Refusal(), "data": dict{decisionKey: d.ID}})
}

// chosenValues returns the text in arguments that the server did not suggest. It
// leaves out keys that are plain names.
func (r *Relay) chosenValues(parts ...jsontext.Value) (values []string) {
	for _, part := range parts {
		walk(part, func(t token) {
			text := unquote(t.value)
			if t.value.Kind() == '0' {
				text = string(t.value)
			}
			if plain := t.isKey && len(text) < 16 && !mayIdentify(text); text != "" && !plain && !r.routes.offered.has(text) {
				values = append(values, text)
			}
		})
	}
	return values
}

// authority returns a URI up to the slash after its host, or "" if there is none.
func authority(uri string) string {
	scheme, rest, _ := strings.Cut(uri, "://")
	host, _, found := strings.Cut(rest, "/")
	if !found {
		return ""
	}
	return scheme + "://" + host + "/"
}

// noteOffers remembers what the client may ask for without being stopped.
func (r *Relay) noteOffers(found *reading) {
	for _, offer := range found.offered {
		r.routes.offered.add(offer)
	}
	for _, template := range found.templates {
		if fixed, _, _ := strings.Cut(template, "{"); authority(fixed) != "" {
			r.routes.offered.add(relative + authority(fixed))
		}
	}
}
