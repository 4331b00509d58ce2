package mcp

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/lru"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// maxRemembered bounds a [textSet].
const maxRemembered = 1 << 15

// anythingAt marks, among what the server has offered, a host that one of its templates fixes.
const anythingAt = "\x00"

var (
	wayOutKeys = jsonx.Spell("uri", "arguments", "argument", "context")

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
	if err := wayOutKeys.Check(&m.params); err != nil {
		return vouchgate.Call{}, fmt.Errorf("its parameters: %w", err)
	}
	args := jsonx.Map{}
	uri := m.params.TextAt("uri")
	isLocal := strings.HasPrefix(uri, "file:///") && !strings.HasPrefix(uri, "file:////")
	switch {
	case m.params.Has("uri") && m.params.At("uri").Kind() != '"':
		return vouchgate.Call{}, errors.New("its URI is not a string")
	case uri == "" || r.offered.has(uri):
	case isLocal || r.offered.has(anythingAt+authority(uri)):
		// Only the rest is the client's choice, and a server's own pages quote the start.
		args["resource"] = strings.TrimPrefix(uri, authority(uri))
	default:
		args["uri"] = uri
	}
	if values := r.chosenValues(m.params.At("arguments"), m.params.At("argument"), m.params.At("context")); len(values) > 0 {
		args["arguments"] = values
	}
	if len(args) == 0 {
		return vouchgate.Call{}, nil
	}
	r.session.DeclarePolicy(vouchgate.Tool{Name: m.method}, wayOutPolicy)
	return vouchgate.Call{ID: callID(m.id), Tool: m.method, Args: json.RawMessage(jsonx.Encode(args))}, nil
}

// chosenValues returns the text in arguments that the server did not suggest. It
// leaves out keys that are plain names.
func (r *Relay) chosenValues(parts ...jsontext.Value) (values []string) {
	for _, part := range parts {
		jsonx.Walk(part, func(t jsonx.Token) {
			if !t.IsString() && t.Value.Kind() != '0' {
				return
			}
			text := jsonx.Unquote(t.Value)
			plainName := t.IsKey && len(text) < 16 && !mayIdentify(text)
			if text != "" && !plainName && !r.offered.has(text) {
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

// textSet holds the digests of the texts that were used last.
type textSet struct {
	digests *lru.Cache[[sha256.Size]byte, bool]
}

func newTextSet() textSet { return textSet{lru.New[[sha256.Size]byte, bool](maxRemembered)} }

func (s textSet) add(text string) { s.digests.Put(sha256.Sum256([]byte(text)), true, 1) }

func (s textSet) has(text string) bool {
	_, found := s.digests.Get(sha256.Sum256([]byte(text)))
	return found
}
