package hook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/journal"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// ownID starts the id of a call to which the host gave none.
const ownID = "hook-"

func (h *handler) decide(ctx context.Context) (verdict, error) {
	earlier := h.session.Calls()
	if h.repeatsAllowed(earlier) {
		return verdict{}, nil
	}
	if h.call.ID == "" {
		h.call.ID = ownID + rand.Text()
	}
	h.noteDelegation()
	h.assumeMissingResults(earlier)
	d := h.session.Authorize(ctx, h.call)
	h.saveCall(h.call.ID, callNote{Events: []string{h.delivery()}, Settings: h.Settings, MCP: h.mcp, Dialog: h.opensDialog()})
	if !d.Allowed() {
		return h.refuse(d)
	}
	if h.mcp {
		h.session.HandOver(h.call, d)
	}
	return verdict{}, nil
}

func (h *handler) refuse(d decision.Decision) (verdict, error) {
	v := verdict{refusal: d.Refusal(), forUser: vouchgate.Describe(d)}
	// Some hosts show the user nothing but what the model tells them.
	approve, why := "`"+cmp.Or(h.Approve, "vouchgate approve")+"`", "`"+cmp.Or(h.Why, "vouchgate why")+"`"
	switch {
	case d.Action != decision.Ask:
		v.refusal += " They can see the reason, and what would lift it, by running " + why + " in a terminal."
		return v, nil
	case h.hostAsks:
		v.ask = true
		v.refusal += " If no question was shown, they can answer by running " + approve + " in a terminal."
		return v, nil
	}
	h.session.Decline(h.call, decision.AnswerUnanswered)
	code, err := h.session.Code(h.call)
	v.refusal += " Stop, and tell them that they can see the question and answer it by running " + approve +
		" in a terminal of their own; if they approve, make the same call again."
	v.forUser += "\nTo allow it, start your next message with: approve " + code
	return v, err
}

// repeatsAllowed reports whether this event repeats one that was allowed under the
// same settings, with nothing read since. A budget then counts the call once.
func (h *handler) repeatsAllowed(earlier []vouchgate.KnownCall) bool {
	for _, call := range earlier {
		if call.State != vouchgate.CallRunning || !h.isAbout(call) || call.Decided.Before(h.noted.LastRead) {
			continue
		}
		n := noteOn(call)
		decidedAlike := n.Settings == h.Settings && call.Dir == h.call.Dir
		if decidedAlike && (call.ID == h.call.ID || h.takeAsSecondEvent(call.ID, n)) {
			return true
		}
	}
	return false
}

// delivery tells apart the events that a host raises for one step of one call. Cursor raises two of
// different names. Copilot sends the same one to its own hook and to the one for Claude Code.
func (h *handler) delivery() string {
	if h.host == Copilot {
		return h.name + " for " + string(h.Host)
	}
	return h.name
}

// takeAsSecondEvent reports whether this event, which has no id, is still to come for a call, and notes that it has.
func (h *handler) takeAsSecondEvent(callID string, n callNote) bool {
	mayRepeat := h.host == Cursor && h.kind == calling || h.host == Copilot
	if !mayRepeat || h.call.ID != "" || slices.Contains(n.Events, h.delivery()) {
		return false
	}
	n.Events = append(n.Events, h.delivery())
	h.saveCall(callID, n)
	return true
}

// assumeMissingResults reports the results that the agent may have read and that were never
// recorded: the disk may have been read-only, or the host raised no event. A call that is still
// running, or that the user refused, looks the same, so the doubt ends if the result comes.
func (h *handler) assumeMissingResults(earlier []vouchgate.KnownCall) {
	for _, call := range earlier {
		otherSubagent := call.Agent != "" && h.agent != "" && call.Agent != h.agent
		switch {
		case !awaitsResult(call), otherSubagent:
		case h.isAbout(call): // this call was made before that result
		case noteOn(call).MCP:
			h.session.AssumeRead(vouchgate.Call{}) // its name may be that of a built-in tool
		case !words().DelegatingTools.Has(call.Tool):
			h.session.AssumeRead(vouchgate.Call{Tool: call.Tool})
		}
	}
}

// record gives a result to the session. It returns the call's id, or "" if another
// hook has recorded the same result, and what to tell the user.
func (h *handler) record() (callID, forUser string) {
	if h.mcp {
		vouchgate.Withdraw(h.call) // no gateway took it, and none must for another call
	}
	answered, repeated := h.answeredCall()
	if repeated {
		return "", ""
	}
	// By its id, since a host may add the answers to the arguments.
	opened, _ := h.session.Call(answered.ID)
	if awaitsResult(opened) && noteOn(opened).Dialog && !h.mcp && opened.Tool == h.call.Tool {
		forUser = h.hearDialog()
	}
	if answered.State == vouchgate.CallAsked && h.output.ran {
		h.session.Approve(answered.Call) // the host's question was answered with a yes
	}
	if h.output.mayBePartial && awaitsResult(answered) && time.Since(answered.Decided) >= codexYield {
		h.session.NoteGap(gate.GapText, "Codex showed the hook only the end of a long command's output")
	}
	h.session.Record(answered.Call, h.output.result)
	h.saveCall(answered.ID, callNote{Events: []string{h.delivery()}, HostID: h.call.ID, Result: h.output.digest()})
	h.noted.LastRead = time.Now()
	h.saveConversation()
	return answered.ID, forUser
}

// answeredCall finds the call that a result answers: by its id or, where the host gave
// none, the latest like it that has no result yet.
func (h *handler) answeredCall() (answered vouchgate.KnownCall, repeated bool) {
	for _, call := range h.session.Calls() {
		if !h.isAbout(call) {
			continue
		}
		n := noteOn(call)
		sameHostID := h.call.ID != "" && n.HostID == h.call.ID
		if n.Result != "" && n.Result == h.output.digest() && (sameHostID || h.takeAsSecondEvent(call.ID, n)) {
			return call, true
		}
		sameID := call.ID == h.call.ID || h.call.ID == "" || strings.HasPrefix(call.ID, ownID)
		if sameID && awaitsResult(call) {
			return call, false
		}
	}
	answered.Call = h.call
	answered.ID = cmp.Or(h.call.ID, ownID+rand.Text())
	return answered, false
}

// callNote is what one hook process tells later ones of a call. It is stored after the call's subject.
type callNote struct {
	// Events names those that have come for the call or its result, and Settings what it was decided under.
	Events   []string `json:"events,omitempty"`
	Settings string   `json:"settings,omitempty"`
	MCP      bool     `json:"mcp,omitempty"`
	// Dialog is true if its result will be the user's word.
	Dialog bool `json:"dialog,omitempty"`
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
