package gate

import (
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// Request notes what the user wrote. Requests add up. The values that one names
// are trusted, so it must never hold text that an agent or a document wrote.
func (s *Session) Request(text string) { s.tell(entry.Entry{Kind: entry.Request, Text: text}) }

// Trust notes a text that the operator wrote, and outlasts a reset. The values that it names
// count as allowed. Unlike a request, it does not switch [ModeAuto] to [ModeVouch].
func (s *Session) Trust(text string) { s.tell(entry.Entry{Kind: entry.Trust, Text: text}) }

// Answer notes what the agent said to the user. Outside text may have steered it, so it
// vouches for nothing, unless it makes an offer to which the next request says yes.
func (s *Session) Answer(text string) { s.tell(entry.Entry{Kind: entry.Answer, Text: text}) }

// AddContext notes a document that the agent was shown. The values in a trusted
// one are records; any other is prose.
func (s *Session) AddContext(text, source string, trusted bool) {
	s.tell(entry.Entry{Kind: entry.Context, Text: text, Source: source, Flag: trusted})
}

// AddRemark notes what a server said outside a result. Servers repeat the agent's own
// values there, so whatever a recent call sent is an echo and keeps the origin it had.
func (s *Session) AddRemark(remark Remark) {
	s.tell(entry.Entry{Kind: entry.Remark, Text: remark.Text, Source: remark.Source, Flag: remark.IdentifiersOnly})
}

// NoteHostile notes that a scanner suspects the result of the call with an id, or if that is
// empty, the document of a source. It can turn a question into a block, and never loosens.
func (s *Session) NoteHostile(callID, source string) {
	s.tell(entry.Entry{Kind: entry.Hostile, Text: callID, Source: source})
}

// NoteHostileDefinition notes that a scanner suspects the text of a tool's definition. The
// values that it gives as examples are then prose too.
func (s *Session) NoteHostileDefinition(tool, text string) {
	s.tell(entry.Entry{Kind: entry.Definition, Source: tool, Text: text, Flag: true})
}

// Record notes what a call returned. Its policy's labels vouch only if this very
// call was allowed or approved, and did not fail. It reports whether an outsider
// could have written any of the result.
func (s *Session) Record(call Call, result Result) (untrusted bool) {
	s.lockedStep(func(err error) {
		s.keep(entry.Entry{Kind: entry.Result, Call: call, Text: result.Text, Data: result.Data, Flag: result.Error}, err)
		untrusted = s.readResult(call, result)
	})
	return untrusted
}

// read takes in an event that is about no call.
func (s *Session) read(e *entry.Entry) {
	if blank := strings.TrimSpace(e.Text) == ""; blank && (e.Kind == entry.Request || e.Kind == entry.Remark) {
		return
	}
	size := len(e.Text) + len(e.Data)
	if e.Kind == entry.Protect { // places have a limit of their own
		size = 0
	}
	s.update(size, func() {
		switch e.Kind {
		case entry.Request:
			s.readRequest(e.Text)
		case entry.Trust:
			id := s.index.AddSource(index.Source{Origin: decision.OriginAllowed, Name: "trust"})
			namedIn(e.Text, func(v ident.Value) { s.index.Name(v, id) })
		case entry.Context:
			s.readContext(e.Text, e.Source, e.Flag)
		case entry.Remark:
			s.readRemark(e.Text, e.Source, e.Flag)
		case entry.Definition:
			s.readDefinition(Tool{Name: e.Source, Description: e.Text, InputSchema: e.Data}, e.Flag)
		case entry.Protect:
			if err := s.places.Protect(e.Text, e.Flag); err != nil {
				s.lose(rule.SessionFull, err.Error())
			}
		case entry.Hostile:
			s.hostile[s.keyOfText(e.Text, s.display(cmp.Or(e.Source, "context")))] = true
			s.index.KeepMarksOf(s.wasFlagged)
		default:
			s.intent.Answer(e.Text)
		}
	})
}

func (s *Session) readRequest(text string) {
	s.requested = true
	s.index.LetMarksLapse(false)
	clear(s.codeDue)
	accepted := s.intent.Add(text)
	if accepted != "" {
		s.nameValuesOf(accepted, index.Source{Origin: decision.OriginUser, Name: "agreement"})
		s.project.NoteNames(accepted)
	}
	s.project.NoteNames(text)
	s.latestRequest = s.nameValuesOf(text, fromRequest)
	s.noteAddressees(text + "\n" + accepted)
}

func (s *Session) nameValuesOf(text string, from index.Source) index.SourceID {
	id := s.index.AddSource(from)
	s.index.AddRequestWords(text)
	namedIn(text, func(v ident.Value) {
		s.index.Name(v, id)
		if v.Form == ident.Email {
			s.latestSender = 0
		} else if v.Form == ident.Path {
			s.index.AddRequestedPath(v.Text)
		} else if tail := phoneTail(v); tail.Exact != "" {
			s.index.AddFact(index.NamedPhone, tail, "")
		} else if v.Form == ident.URL {
			s.index.AddFact(index.NamedSite, siteOf(v), "")
		}
	})
	return id
}

func (s *Session) readContext(text, source string, trusted bool) {
	r := s.newReader(index.Source{Name: cmp.Or(source, "context"), Pointed: s.userNamed(source)}, s.index.NewEcho())
	field := Field{Label: LabelProse}
	if trusted {
		field = Field{Label: LabelRecord, Kind: KindText}
	}
	r.leaf(text, field, nil)
}

func (s *Session) readRemark(text, source string, identifiersOnly bool) {
	r := s.newReader(index.Source{Name: cmp.Or(source, "remark")}, s.index.RecentEcho())
	s.index.KeepIfNew(func() {
		if identifiersOnly {
			s.index.AddIdentifiers(text, r.sourceOf(decision.OriginProse, nil), r.sent)
		} else {
			r.leaf(text, Field{Label: LabelProse}, nil)
		}
	})
}

func (s *Session) readResult(call Call, result Result) (untrusted bool) {
	untrusted = true // if it cannot be taken in
	s.update(len(result.Text)+len(result.Data), func() {
		allowed, doubted := s.finish(s.keysOf(call))
		policy, declared := s.policyFor(call)
		args, _ := operator.Arguments(call) // arguments that do not parse echo nothing
		policy = s.policyForCall(call, policy, &args)
		paths := pathsIn(&args)

		sent := s.echoOf(&args, paths, policy.Effect, result.Error)
		r := s.newReader(index.Source{Name: "tool:" + call.Tool, CallID: call.ID, Pointed: s.pointsAtSource(&args)}, sent)
		r.policy, r.labels, r.distrusted = policy.Result, s.labelsFor(call), !allowed || result.Error
		r.changed = policy.Effect != EffectRead && policy.Effect != EffectFetch
		r.doubt, r.site = doubted, s.namedSiteOf(&args, policy)
		if declared && s.passesCleanly(&args, policy) {
			r.policy.Label = LabelMeta
		}
		if !result.Error && s.readsElsewhere(call, &args, policy) {
			s.noteElsewhere(call, result)
		}
		if !r.distrusted {
			s.noteFiles(call, &args, policy, result)
			s.noteSuccess(&args, paths, policy.Effect)
		}
		if allowed && r.changed && tellsOfFailure(result) {
			s.noteFailure(call, &args, policy)
		}
		r.kind = s.sourceKindOf(call, &args, policy)
		r.spot = s.spotOf(call, &args, policy)
		s.noteInbound(r, call, &args)
		s.index.KeepIfNew(func() { r.read(result) })
		s.noteCommands(call, &args, policy, result)
		s.noteWork(call, &args, policy, result)
		untrusted = r.outside
	})
	return untrusted
}

func (s *Session) newReader(base index.Source, sent *index.Echo) *reader {
	base.Name = s.display(base.Name)
	return &reader{session: s, base: base, sent: sent, ids: map[index.Source]index.SourceID{}}
}

// finish reports whether the call was allowed, and with what doubts. It forgets both.
func (s *Session) finish(call operator.Keys) (allowed bool, doubted doubt) {
	s.operator.Returned(call)
	k := s.occurrence(call)
	count, doubted := s.running[k], s.doubts[k]
	if count > 1 {
		s.running[k]--
	} else {
		delete(s.running, k)
		delete(s.doubts, k)
	}
	if count > 0 {
		delete(s.approvedCalls, call.Question)
	}
	return count > 0, doubted
}

// passesCleanly reports whether [PropagationArguments] spares a result.
func (s *Session) passesCleanly(args *tree.Node, policy ToolPolicy) bool {
	if s.setting.Propagation != PropagationArguments || policy.Result.Label != "" || policy.Effect == EffectFetch {
		return false
	}
	read := s.readArguments("", args, ToolPolicy{})
	for _, v := range read.values {
		if v.from.Suspect() {
			return false
		}
	}
	return !read.cut()
}
