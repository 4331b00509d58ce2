package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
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
	// Transcript is where the agent's last words will be by the next prompt.
	Transcript string `json:"transcript,omitempty"`
}

func (h *handler) saveConversation() { h.session.SetNote("", jsonx.Encode(h.noted)) }

func (h *handler) handle(ctx context.Context) (v verdict, err error) {
	h.nameAsInPolicy(h.guard.ToolNames())
	h.completeOutput()
	if err = h.joinFirstAncestor(); err != nil {
		return v, err
	}
	var options []vouchgate.SessionOption
	if h.kind != calling {
		options = append(options, vouchgate.MostlyAdding())
	}
	if h.session, err = h.open(h.conversation, options...); err != nil {
		return v, err
	}
	var callID, told string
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
			callID, told = h.record()
		case ended:
			h.takeLastWords()
		}
	})
	if err = cmp.Or(fault, err); err == nil {
		err = h.clearMarks(lost)
	}
	if err == nil && h.kind == returned {
		v = h.screen(ctx, callID) // slow, and needs no lock
		v.forUser = told
	}
	return v, errors.Join(err, h.session.Close())
}

func (h *handler) open(conversation string, options ...vouchgate.SessionOption) (*vouchgate.Session, error) {
	options = append(options, vouchgate.WithSessionGroup(h.group()), vouchgate.WithSessionStore(nil, "hook"))
	return h.guard.OpenSession(conversation, options...)
}

// file is where the conversation is stored.
func (h *handler) file() string {
	return filepath.Join(h.state, fmt.Sprintf("%s%x.jsonl", h.group(), journal.DigestOf(h.conversation)))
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
	if h.mcp || h.call.Tool != "" && !h.host.hasBuiltIn(h.call.Tool) {
		h.session.DeclarePolicy(vouchgate.Tool{Name: h.call.Tool, Server: h.call.Server}, h.draft())
	}
	switch {
	case !h.noted.Unseen:
	case h.fresh && h.host.mayPromptFirst():
		h.noted.Unseen = false
		h.saveConversation()
	case h.kind == calling, h.kind == returned:
		h.session.NoteGap(gate.GapText, "the start of this conversation was not seen, or is forgotten")
	}
	if lost, err = lostResults(h.file()); len(lost) > 0 {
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
	for _, root := range h.noted.Roots {
		for _, worktree := range gitWorktrees(root) {
			_ = h.session.AddWorkspace(worktree) // one too many grants nothing
		}
	}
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
