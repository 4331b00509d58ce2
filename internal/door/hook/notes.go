package hook

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// conversationNote is what one hook process tells later ones of the conversation.
type conversationNote struct {
	Roots []string `json:"roots,omitempty"`
	// Unseen is true if the hook did not see the conversation start.
	Unseen bool `json:"unseen,omitempty"`
	// LastRead is when the agent last got a prompt or a result.
	LastRead time.Time `json:"last_read,omitzero"`
}

func (h *handler) saveConversation() { h.session.SetNote("", jsonx.Encode(h.noted)) }

// callNote is the same for a call. It is stored after the call's subject.
type callNote struct {
	// Events names those that have come for the call, and Settings what it was decided under.
	Events   []string `json:"events,omitempty"`
	Settings string   `json:"settings,omitempty"`
	MCP      bool     `json:"mcp,omitempty"`
	// HostID is the id under which its result came, and Result a digest of that.
	HostID string `json:"host_id,omitempty"`
	Result string `json:"result,omitempty"`
}

func (h *handler) saveCall(id string, n callNote) {
	h.session.SetNote(id, slices.Concat(h.subject[:], jsonx.Encode(n)))
}

func noteOn(call vouchgate.KnownCall) (n callNote) {
	_ = json.Unmarshal(call.Note[min(len(call.Note), len(journal.Digest{})):], &n) // a hook wrote it, or died first
	return n
}

func (h *handler) isAbout(call vouchgate.KnownCall) bool {
	return bytes.HasPrefix(call.Note, h.subject[:])
}

// awaitsResult is true for a call that was allowed, or that the host asks about.
func awaitsResult(call vouchgate.KnownCall) bool {
	return call.State == vouchgate.CallRunning || call.State == vouchgate.CallAsked
}
