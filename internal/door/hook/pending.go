package hook

import (
	"maps"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/door"
)

// delegatingTools hand work to a subagent. What it reads passes the hook too, so its
// answer holds no outside text that the session lacks.
var delegatingTools = []string{
	"Agent", "Task", "Workflow", // Claude Code and Cursor
	"spawn_agent", "wait_agent", "collaborationspawn_agent", "collaborationwait_agent", // Codex
	"invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist", "cli_help", // Gemini CLI
}

// assumeMissingResults makes the gate decide this call as if the agent had read the results
// that were never recorded: the disk may have been read-only, or the host raised no event.
// A call that is still running, or that the user refused, looks the same. So nothing is
// stored, and the doubt ends if the result comes.
func (h *handler) assumeMissingResults() {
	session := door.Of(h.session)
	for _, earlier := range h.journal.pendingCalls() {
		switch {
		case earlier.subject == h.subject: // this call was made before that result
		case earlier.Agent != "" && h.agent != "" && earlier.Agent != h.agent: // subagents do not read each other's
		case earlier.MCP:
			session.AssumeRead(vouchgate.Call{}) // its name may be that of a built-in tool
		case !slices.Contains(delegatingTools, earlier.Tool):
			session.AssumeRead(vouchgate.Call{Tool: earlier.Tool})
		}
	}
}

// pendingCalls returns the notes on the calls that were allowed or asked about and have no
// result, in order. Decoding is slow, so the usual call with its one result is not decoded.
func (j *journal) pendingCalls() (calls []note) {
	open := map[digest][]int{}
	rewritten := map[string]int{} // results whose arguments are those of no call, by id
	for at, entry := range j.notes {
		switch subject := subjectOfNote(entry); kindOfNote(entry) {
		case noteAllowed, noteHostAsked:
			open[subject] = append(open[subject], at)
		case noteReturned:
			switch alike := open[subject]; {
			case len(alike) == 1:
				delete(open, subject)
			case len(alike) > 1:
				open[subject] = j.withoutAnswered(alike, j.noteAt(at))
			case len(open) > 0:
				rewritten[j.noteAt(at).ID] = at
			}
		default:
		}
	}
	for _, at := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(open))...))) {
		if call := j.noteAt(at); rewritten[call.ID] <= at {
			calls = append(calls, call)
		}
	}
	return calls
}

func (j *journal) withoutAnswered(calls []int, result note) []int {
	return slices.DeleteFunc(calls, func(at int) bool {
		id := j.noteAt(at).ID
		return id == result.ID || id == result.Event
	})
}
