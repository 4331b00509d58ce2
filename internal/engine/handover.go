package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/state/questions"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// A call may pass two doors, such as a host's hook and then a gateway. The first sees what the
// second cannot: that the user named the call's destinations, or has answered its question. It
// hands that over in an entry of the store of questions, which serves that call once.

// handoverLifetime leaves the user time for the host's own question, which comes between the two.
const handoverLifetime = 5 * time.Minute

var handovers = questions.FolderOf("handovers")

// asEveryDoorSeesIt leaves out what hosts change: the server's name, the punctuation in the
// tool's, the spelling of the arguments, and a flag that Gemini CLI adds to them.
func asEveryDoorSeesIt(call gate.Call) gate.Call {
	tool := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, call.Tool)
	args := transcript.WithoutScheduling([]byte(cmp.Or(string(call.Args), "{}")))
	return gate.Call{Tool: tool, Args: jsonx.Canonical(args)}
}

// HandOver leaves an entry for a call that goes ahead, unless it would grant nothing.
func (s *Session) HandOver(call gate.Call, d decision.Decision) {
	if !d.Allowed() || d.Observed {
		return
	}
	e := questions.Entry{State: questions.Noted, Named: namedIn(d.Provenance)}
	e.Call, e.Asked = asEveryDoorSeesIt(call), time.Now()
	s.locked(func() {
		if s.questions.Get(call, questions.Noted) != nil && s.questions.Remove(call, questions.Noted) {
			e.State = questions.Approved
		}
	})
	if e.State == questions.Approved || len(e.Named) > 0 {
		_ = handovers.Put(&e) // without it, the next door decides alone
	}
}

// TakeHandover uses up a call's entry, and returns it or nil.
//
// Where a host joins the names, the hook may take the end of the server's for the start of the
// tool's: help-desk and post-note arrive as help and desk-post-note.
func TakeHandover(call gate.Call) *questions.Entry {
	e := takeHandover(asEveryDoorSeesIt(call))
	if at := strings.IndexAny(call.Server, "-_"); e == nil && at >= 0 {
		call.Tool = call.Server[at+1:] + "_" + call.Tool
		return takeHandover(asEveryDoorSeesIt(call))
	}
	return e
}

func takeHandover(call gate.Call) *questions.Entry {
	e := cmp.Or(handovers.Get(call, questions.Approved), handovers.Get(call, questions.Noted))
	if e == nil || !handovers.Remove(call, e.State) || time.Since(e.Asked) >= handoverLifetime {
		return nil
	}
	return e
}

func valueDigest(value decision.Provenance) string {
	return digest(value.Argument + "\x00" + value.Value)
}

// namedIn leaves out a value that looks like one which the user did not write, as two may
// once they are shortened or masked.
func namedIn(origins []decision.Provenance) (named []string) {
	var others []string
	for _, value := range origins {
		if value.Origin == decision.OriginUser {
			named = append(named, valueDigest(value))
		} else {
			others = append(others, valueDigest(value))
		}
	}
	return slices.DeleteFunc(named, func(digest string) bool { return slices.Contains(others, digest) })
}

// approveNamed approves a call if only destinations stand in its way, and the user wrote them all.
func (s *Session) approveNamed(call gate.Call, d *decision.Decision, named []string) (approved bool) {
	if slices.ContainsFunc(d.Detections, func(f decision.Detection) bool { return f.Score > 0 && rule.Of(f).Group() != rule.Destinations }) {
		return false
	}
	s.Deciding(func(g *gate.Session) {
		values, err := g.Trace(call)
		values = slices.DeleteFunc(values, func(v decision.Provenance) bool {
			return v.Origin == decision.OriginUser || v.Origin == decision.OriginAllowed
		})
		unnamed := slices.ContainsFunc(values, func(v decision.Provenance) bool { return !slices.Contains(named, valueDigest(v)) })
		approved = err == nil && len(values) > 0 && !unnamed && g.Approve(call)
	})
	return approved
}
