package hook

import (
	"os"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/policy"
)

// join brings the conversation's session up to date, or starts it.
func (h *handler) join(guard *vouchgate.Guard) error {
	h.journal.taken = 0
	h.session = guard.NewSession(h.sessionID(), vouchgate.WithSessionStore(h.journal, "hook"))
	// The agent can change the working folder, so only the first one counts.
	project, known := h.journal.latest(noteProject, digest{})
	if len(h.roots) > 0 {
		project.Roots = h.roots
	} else if !known && h.cwd != "" {
		project.Roots = []string{h.cwd}
	}
	for _, root := range project.Roots {
		_ = h.session.AddWorkspace(root) // one that is refused, such as the whole disk, grants nothing
	}
	for _, path := range h.Protected {
		h.session.ProtectPath(path)
	}
	if !known {
		if err := h.start(project); err != nil {
			return err
		}
	}
	if h.mcp {
		h.declare(h.call)
	}
	return h.noteLosses()
}

// spareReplay leaves the history out of an event that decides and approves nothing.
func (h *handler) spareReplay() {
	switch {
	case h.kind == started, h.kind == prompted && !mayHoldCode(h.prompt):
		h.journal.skipCalls("")
	case h.kind == returned && (h.TracesResults == nil || !h.TracesResults()):
		if opening, _ := h.opening(); opening.kind != noteHostAsked {
			h.journal.skipCalls(opening.ID)
		}
	}
}

func (h *handler) start(project note) error {
	var packages, remotes []string
	for _, root := range project.Roots {
		packages, remotes = append(packages, declaredPackages(root)...), append(remotes, gitRemotes(root)...)
	}
	door.Of(h.session).DeclareProject(packages, remotes)
	if h.continued { // the model may have read anything
		h.session.AddContext(vouchgate.Document{Text: "…", Source: "earlier conversation"})
	}
	return h.journal.add(noteProject, digest{}, project)
}

func (h *handler) declare(call vouchgate.Call) {
	door.Of(h.session).DeclarePolicy(vouchgate.Tool{Name: call.Tool, Server: call.Server}, policy.Draft(definition(call)))
}

func (h *handler) noteLosses() error {
	marks, err := lostResults(h.sessionFile)
	if len(marks) > 0 {
		h.session.MarkIncomplete("a hook failed before it had recorded a tool's result")
	}
	for _, mark := range marks {
		_ = os.Remove(mark) // one that stays says the same again
	}
	return err
}
