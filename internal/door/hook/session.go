package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/policy"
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

func (h *handler) handle(ctx context.Context) (v verdict, err error) {
	options := []vouchgate.SessionOption{vouchgate.WithSessionGroup(h.group()), vouchgate.WithSessionStore(nil, "hook")}
	if h.kind != calling {
		options = append(options, vouchgate.MostlyAdding())
	}
	if h.session, err = h.guard.OpenSession(h.conversation, options...); err != nil {
		return v, err
	}
	var callID string
	var lost []string
	fault := h.session.Together(func() {
		if lost, err = h.join(); err != nil {
			return
		}
		switch h.kind {
		case prompted:
			v = h.takePrompt()
		case calling:
			v, err = h.decide(ctx)
		case returned:
			callID = h.record()
		}
	})
	if err = cmp.Or(fault, err); err == nil {
		err = h.clearMarks(lost)
	}
	if err == nil && h.kind == returned {
		v = h.screen(ctx, callID) // slow, and needs no lock
	}
	return v, errors.Join(err, h.session.Close())
}

// group starts the name of a conversation's file.
func (h *handler) group() string { return "hooks/" + string(h.host) + "-" }

// join tells the session of the project, and of all that it is known to have missed. It
// returns the marks of the results among that.
func (h *handler) join() (lost []string, err error) {
	known := json.Unmarshal(h.session.Note(), &h.noted) == nil
	if !known {
		h.noted = conversationNote{Roots: h.roots, Unseen: !h.fresh}
		if len(h.roots) == 0 {
			h.noted.Roots = []string{h.firstFolder()}
		}
	}
	for _, root := range slices.Concat(h.noted.Roots, h.roots) {
		_ = h.session.AddWorkspace(root) // one that is refused, such as the whole disk, grants nothing
	}
	if !known {
		h.declareProject()
	}
	if h.mcp {
		h.session.DeclarePolicy(vouchgate.Tool{Name: h.call.Tool, Server: h.call.Server}, policy.Draft(h.definition()))
	}
	switch {
	case !h.noted.Unseen:
	case h.fresh && h.host.mayPromptFirst():
		h.noted.Unseen = false
		h.saveConversation()
	case h.kind == calling, h.kind == returned:
		h.session.NoteGap(gate.GapText, "the start of this conversation was not seen, or is forgotten")
	}
	if lost, err = lostResults(h.sessionFile); len(lost) > 0 {
		h.session.NoteGap(gate.GapText, "a hook failed before it had recorded a tool's result")
	}
	return lost, err
}

func (h *handler) declareProject() {
	h.noted.Roots = slices.DeleteFunc(h.noted.Roots, func(root string) bool { return root == "" })
	var packages, remotes []string
	for _, root := range h.noted.Roots {
		packages, remotes = append(packages, declaredPackages(root, h.noted.Unseen)...), append(remotes, gitRemotes(root)...)
	}
	h.session.DeclareProject(packages, remotes)
	h.saveConversation()
}

// clearMarks follows a step that the session has stored.
func (h *handler) clearMarks(lost []string) error {
	for _, mark := range lost {
		_ = os.Remove(mark) // one that stays says the same again
	}
	if h.kind != returned {
		return nil
	}
	err := clearUnread(h.unread)
	h.losing.Store(err != nil)
	return err
}

func (h *handler) takePrompt() (v verdict) {
	if h.agent != "" {
		return v // a subagent's prompt is the agent's words, which add nothing to what it has read
	}
	v.forUser, h.noted.LastRead = h.session.Hear(h.prompt), time.Now()
	h.saveConversation()
	return v
}
