package hook

import (
	"cmp"
	"os"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/policy"
)

// join brings the conversation's session up to date, or starts it.
func (h *handler) join(guard *vouchgate.Guard) error {
	h.journal.taken = 0
	h.session = guard.NewSession(h.sessionID(), vouchgate.WithSessionStore(h.journal, "hook"))
	project, known := h.journal.latest(noteProject, aboutConversation)
	if len(h.roots) > 0 {
		project.Roots = h.roots
	} else if !known {
		if folder := h.firstFolder(); folder != "" {
			project.Roots = []string{folder}
		}
	}
	for _, root := range project.Roots {
		_ = h.session.AddWorkspace(root) // one that is refused, such as the whole disk, grants nothing
	}
	for _, path := range h.Protected {
		h.session.ProtectPath(path)
	}
	if !known {
		project.Unseen = !h.fresh
		if err := h.start(project); err != nil {
			return err
		}
	}
	if h.mcp {
		h.declare(h.call)
	}
	return h.noteGaps(project)
}

// load reads as little of the session as the event needs. One that decides and approves
// nothing is spared the history.
func (h *handler) load(j *journal) error {
	h.journal = j
	switch {
	case h.kind == started, h.kind == prompted && !mayHoldCode(h.prompt):
		j.skipCalls("")
	case h.kind == returned && (h.TracesResults == nil || !h.TracesResults()):
		if err := j.loadOutline(); err != nil {
			return err
		}
		if opening, _ := h.opening(); opening.kind != noteHostAsked {
			j.skipCalls(opening.ID)
			return nil
		}
	}
	return j.load()
}

func (h *handler) start(project note) error {
	var packages, remotes []string
	for _, root := range project.Roots {
		packages, remotes = append(packages, declaredPackages(root, project.Unseen)...), append(remotes, gitRemotes(root)...)
	}
	door.Of(h.session).DeclareProject(packages, remotes)
	return h.journal.add(noteProject, aboutConversation, project)
}

func (h *handler) declare(call vouchgate.Call) {
	door.Of(h.session).DeclarePolicy(vouchgate.Tool{Name: call.Tool, Server: call.Server}, policy.Draft(definition(call)))
}

// noteGaps tells the gate of all that the conversation's session is known to have missed.
func (h *handler) noteGaps(project note) error {
	session := door.Of(h.session)
	startUnseen := project.Unseen
	for n := range h.journal.about(aboutConversation) {
		switch n.kind {
		case noteStarted:
			startUnseen = false
		case noteTorn:
			session.NoteGap(gate.GapText, lostResult)
		case noteDamaged:
			session.NoteGap(gate.GapCalls, "part of what was stored of this conversation is damaged or gone")
		default:
		}
	}
	switch {
	case !startUnseen:
	case h.fresh && h.host.mayPromptFirst():
		_ = h.journal.add(noteStarted, aboutConversation, note{}) // the journal keeps its failure
	case h.kind == calling, h.kind == returned:
		session.NoteGap(gate.GapText, "the start of this conversation was not seen, or is forgotten")
	}

	marks, err := lostResults(h.sessionFile)
	if len(marks) > 0 {
		session.NoteGap(gate.GapText, lostResult)
	}
	if err = cmp.Or(err, h.journal.failure); err != nil {
		return err
	}
	for _, mark := range marks {
		_ = os.Remove(mark) // one that stays says the same again
	}
	return nil
}

const lostResult = "a hook failed before it had recorded a tool's result"
