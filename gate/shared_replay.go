package gate

import (
	"encoding/json"
	"errors"

	"github.com/vouchgate/vouchgate/internal/gate/entry"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/operator"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// setting is what a process's config says about how its results are read.
type setting struct {
	Server      string      `json:"server"`
	Propagation Propagation `json:"propagation,omitempty"`
	Allow       []string    `json:"allow,omitempty"`
	// Budgets are those of a process that forgets, and so cannot count from the entries later.
	Budgets []Budget `json:"budgets,omitempty"`
	allowed ident.AllowList
}

// policyInForce is the policy that a process had for a tool.
type policyInForce struct {
	Policy   ToolPolicy   `json:"policy"`
	Declared bool         `json:"declared"`
	Labels   []Refinement `json:"labels,omitempty"`
}

// configs holds the settings and policies in the store. Each is stored once, and
// events name it by its number, from 1.
type configs struct {
	settings []*setting
	policies []*policyInForce
	numbers  map[string]uint64   // by JSON
	learned  []string            // their entries, for a snapshot
	own      uint64              // this process's setting
	budgets  map[string][]Budget // of the settings, each list once
}

func (s *configs) learn(e *entry.Entry) (err error) {
	var number int
	if e.Kind == entry.Setting {
		read := new(setting)
		err = json.Unmarshal(e.Data, read)
		read.allowed = ident.NewAllowList(read.Allow)
		s.settings = append(s.settings, read)
		if len(read.Budgets) > 0 {
			s.budgets[nameOfBudgets(read.Budgets)] = read.Budgets
		}
		number = len(s.settings)
	} else {
		read := new(policyInForce)
		err = errors.Join(json.Unmarshal(e.Data, read), read.Policy.validate())
		s.policies = append(s.policies, read)
		number = len(s.policies)
	}
	s.numbers[string(e.Data)], s.learned = uint64(number), append(s.learned, string(e.Encode()))
	return err
}

// relearn reads the entries of a snapshot.
func (s *configs) relearn(learned []string) {
	for _, encoded := range learned {
		e, _ := entry.Decode([]byte(encoded))
		_ = s.learn(&e) // the snapshot also holds the loss that a bad one caused
	}
}

// numberOf stores a setting or policy unless the store has it.
func (s *Session) numberOf(kind entry.Kind, config any) (uint64, error) {
	data, err := json.Marshal(config)
	if err == nil && s.numbers[string(data)] == 0 {
		e := entry.Entry{Kind: kind, Data: data}
		if err = s.store.Append(e.Encode(), false); err == nil {
			err = s.learn(&e)
		}
	}
	return s.numbers[string(data)], err
}

func (s *Session) publishSetting() (err error) {
	if s.own == 0 {
		s.own, err = s.numberOf(entry.Setting, s.setting)
	}
	return err
}

func (s *Session) append(e entry.Entry) (err error) {
	if e.Kind.AboutCall() {
		if err := s.publishSetting(); err != nil {
			return err
		}
		policy, declared := s.policyFor(e.Call)
		if e.Policy, err = s.numberOf(entry.Policy, policyInForce{policy, declared, s.labelsFor(e.Call)}); err != nil {
			return err
		}
		e.Setting = s.own
		s.noteDefaults(&e)
	}
	encoded := e.Encode()
	s.storedBytes += len(encoded)
	if err = s.store.Append(encoded, false); err == nil && e.Kind == entry.Allowed {
		s.tally(chargedCall(&e))
	}
	return err
}

// takeIn applies an entry from the store.
func (s *Session) takeIn(encoded []byte) {
	s.storedBytes += len(encoded)
	e, ok := entry.Decode(encoded)
	if ok && e.Kind.Lasting() {
		s.lastingRead[digestOf(encoded)] = true
	}
	if !ok || !s.replay(&e) {
		s.lose(rule.SessionIncomplete, "another version of Vouchgate has written to the session")
	}
}

func (s *Session) replay(e *entry.Entry) (understood bool) {
	switch e.Kind {
	case entry.Request, entry.Answer, entry.Context, entry.Remark, entry.Trust, entry.Protect, entry.Definition, entry.Hostile:
		s.read(e)
	case entry.Project:
		s.update(0, func() { s.textBytes += s.project.Declare(e.Text, e.Source) })
	case entry.Lost:
		if rule.ID(e.Source) == rule.SessionIncomplete && !e.Flag { // how the first release stored a lost event
			s.replayGap(GapAnything, e.Text)
			break
		}
		s.lose(rule.ID(e.Source), e.Text)
		s.lossKnown = true
	case entry.Gap:
		if len(e.Data) != 1 {
			return false
		}
		s.replayGap(Gap(e.Data[0]), e.Text)
	case entry.Checkpoint:
		return s.replayCheckpoint(e)
	case entry.Setting, entry.Policy:
		return s.learn(e) == nil
	default:
		if !e.Kind.AboutCall() || e.Setting-1 >= uint64(len(s.settings)) || e.Policy-1 >= uint64(len(s.policies)) {
			return false
		}
		s.replayCall(e, s.settings[e.Setting-1], s.policies[e.Policy-1])
	}
	return true
}

func (s *Session) replayGap(gap Gap, cause string) {
	s.widenGap(gap, cause)
	s.gapKnown = max(s.gapKnown, gap)
}

// replayCall repeats what another process noted, under its setting and policy. It does not decide again.
func (s *Session) replayCall(e *entry.Entry, from *setting, policy *policyInForce) {
	call, own := e.Call, s.setting
	s.foreign = from.Server != own.Server
	if s.foreign {
		call.Server = from.Server + "\x00" + call.Server
	}
	s.setting, s.replayed = from, policy
	defer func() { s.setting, s.replayed, s.foreign = own, nil, false }()
	switch e.Kind {
	case entry.Ruled:
		s.operator.Remember(s.keysOf(call), e.Flag)
	case entry.Allowed:
		s.update(0, func() {
			var values []value
			keys := s.keysOf(call)
			root, _ := operator.Arguments(call) // they parsed when the call was allowed
			inForce := s.policyForCall(call, policy.Policy, &root)
			if inForce.Effect != EffectRead {
				values = s.readArguments(call.Tool, &root, inForce).values
			}
			s.release(call, keys, &root, inForce, values)
			s.operator.Pay(keys, operator.Charges(s.config.Rules.Budgets, chargedCall(e)))
			s.tally(chargedCall(e))
		})
	case entry.Approved:
		budgets := s.config.Rules.Budgets
		s.approve(call, s.operator.ApprovedElsewhere(budgets, s.keysOf(call), operator.Charges(budgets, chargedCall(e))))
	default:
		s.readResult(call, Result{Text: e.Text, Data: e.Data, Error: e.Flag})
	}
}
