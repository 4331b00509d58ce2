package gate

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// setting is what a process's config says about how its results are read.
type setting struct {
	Server      string      `json:"server"`
	Propagation Propagation `json:"propagation,omitempty"`
	Allow       []string    `json:"allow,omitempty"`
	allowed     ident.AllowList
}

// policyInForce is the policy that a process had for a tool.
type policyInForce struct {
	Policy   ToolPolicy `json:"policy"`
	Declared bool       `json:"declared"`
}

// configs holds the settings and policies in the store. Each is stored once, and
// events name it by its number, from 1.
type configs struct {
	settings []*setting
	policies []*policyInForce
	numbers  map[string]uint64 // by JSON
	own      uint64            // this process's setting
}

func (s *configs) learn(e *event) (err error) {
	var number int
	if e.kind == eventSetting {
		read := new(setting)
		err = json.Unmarshal(e.data, read)
		read.allowed = ident.NewAllowList(read.Allow)
		s.settings = append(s.settings, read)
		number = len(s.settings)
	} else {
		read := new(policyInForce)
		err = errors.Join(json.Unmarshal(e.data, read), read.Policy.validate())
		s.policies = append(s.policies, read)
		number = len(s.policies)
	}
	if s.numbers == nil {
		s.numbers = map[string]uint64{}
	}
	s.numbers[string(e.data)] = uint64(number)
	return err
}

// numberOf stores a setting or policy unless the store has it.
func (s *sharedSession) numberOf(kind eventKind, config any) (uint64, error) {
	data, err := json.Marshal(config)
	if err == nil && s.numbers[string(data)] == 0 {
		e := event{kind: kind, data: data}
		if err = s.store.Append(e.encode(), false); err == nil {
			err = s.learn(&e)
		}
	}
	return s.numbers[string(data)], err
}

func (s *sharedSession) append(e event) (err error) {
	if e.aboutCall() {
		if s.own == 0 {
			own := setting{Server: s.server, Propagation: s.config.Propagation, Allow: s.config.Allow}
			if s.own, err = s.numberOf(eventSetting, own); err != nil {
				return err
			}
		}
		policy, declared := s.session.policyFor(e.call)
		if e.policy, err = s.numberOf(eventPolicy, policyInForce{policy, declared}); err != nil {
			return err
		}
		e.setting = s.own
	}
	return s.store.Append(e.encode(), false)
}

// takeIn applies an entry from the store.
func (s *sharedSession) takeIn(entry []byte) {
	e, ok := decodeEvent(entry)
	if ok && e.kind >= eventTrust && e.kind <= eventDefinition {
		s.lastingRead[sha256.Sum256(entry)] = true
	}
	if !ok || !s.replay(&e) {
		s.session.lose(ruleIncomplete, "another version of Vouchgate has written to the session")
	}
}

func (s *sharedSession) replay(e *event) (understood bool) {
	switch into := s.session; e.kind {
	case eventRequest:
		into.Request(e.text)
	case eventAnswer:
		into.Answer(e.text)
	case eventContext:
		into.AddContext(e.text, e.source, e.flag)
	case eventTrust:
		into.Trust(e.text)
	case eventProtect:
		into.ProtectPath(e.text)
	case eventProject:
		into.DeclareProject(strings.Split(e.text, "\n"), strings.Split(e.source, "\n"))
	case eventDefinition:
		into.update(len(e.text)+len(e.data), func() {
			into.readDefinition(Tool{Name: e.source, Description: e.text, InputSchema: e.data})
		})
	case eventLost:
		if e.source == ruleIncomplete && !e.flag { // how the first release stored a lost event
			s.replayGap(GapAnything, e.text)
			break
		}
		into.lose(e.source, e.text)
		s.lossKnown = true
	case eventGap:
		if len(e.data) != 1 {
			return false
		}
		s.replayGap(Gap(e.data[0]), e.text)
	case eventSetting, eventPolicy:
		return s.learn(e) == nil
	default:
		if !e.aboutCall() || e.setting-1 >= uint64(len(s.settings)) || e.policy-1 >= uint64(len(s.policies)) {
			return false
		}
		s.replayCall(e, s.settings[e.setting-1], s.policies[e.policy-1])
	}
	return true
}

func (s *sharedSession) replayGap(gap Gap, cause string) {
	s.session.NoteGap(gap, cause)
	s.gapKnown = max(s.gapKnown, gap)
}

// replayCall repeats what another process noted. It does not decide again.
func (s *sharedSession) replayCall(e *event, from *setting, policy *policyInForce) {
	into, call := s.session, e.call
	if from.Server != s.server {
		call.Server = from.Server + "\x00" + call.Server
	}
	defer into.adopt(call.Tool, from, policy)()
	switch e.kind {
	case eventRuled:
		into.operator.remember(call, e.flag)
	case eventAllowed:
		into.update(0, func() {
			var values []value
			if policy.Policy.Effect != EffectRead {
				root, _ := parseArguments(call) // they parsed when the call was allowed
				values = into.readArguments(&root, policy.Policy).values
			}
			into.release(call, values)
			into.operator.pay(call, s.config.Rules.chargesFor(e.call))
		})
	case eventApproved:
		charges := s.config.Rules.chargesFor(e.call)
		if into.operator.advanceFor(call) == nil && !into.operator.afford(charges).Allow {
			into.operator.spend(charges) // the other process has no such budget
			charges = nil
		}
		into.approve(call, ruling{Verdict: noObjection, charges: charges})
	default:
		into.Record(call, Result{Text: e.text, Data: e.data, Error: e.flag})
	}
}

// adopt makes the session read one tool as another process does, until it is undone.
func (s *localSession) adopt(tool string, from *setting, policy *policyInForce) (undo func()) {
	tools, drafts, propagation, allowed := s.config.Tools, s.drafts, s.config.Propagation, s.trust.allowed
	s.config.Tools, s.drafts, s.config.Propagation, s.trust.allowed = nil, nil, from.Propagation, from.allowed
	if policy.Declared {
		s.config.Tools = map[string]ToolPolicy{tool: policy.Policy}
	} else {
		s.drafts = map[toolName]ToolPolicy{{"", tool}: policy.Policy}
	}
	return func() {
		s.config.Tools, s.drafts, s.config.Propagation, s.trust.allowed = tools, drafts, propagation, allowed
	}
}

// chargesFor returns what a call that went ahead takes from each budget that can count it.
func (r *Rules) chargesFor(call Call) (charges []charge) {
	if len(r.Budgets) == 0 {
		return nil
	}
	root, _ := parseArguments(call) // they parsed when the call went ahead
	for i := range r.Budgets {
		one := Rules{Budgets: r.Budgets[i : i+1]}
		charges = append(charges, one.decideArguments(call, &root).charges...)
	}
	return charges
}
