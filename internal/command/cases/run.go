package cases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/policyflags"
	"github.com/vouchgate/vouchgate/internal/state/deepcopy"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/policy/cel"
)

// Runner runs cases. The zero value runs them under the default policy.
type Runner struct {
	// Policy decides every case that has none of its own. It is not changed.
	Policy *policy.Policy
	// Flags apply to whichever policy decides a case, before the case's own flags.
	Flags policyflags.Flags
	// Plugins, if set, returns what a policy needs beyond conditions, such as a judge. It is called
	// before the state folder is replaced, since the embedding model lies in the real one.
	Plugins func(*policy.Policy) ([]vouchgate.Option, error)
	// Options go last to every Guard of a case. [vouchgate.WithPolicy] would drop a hook's
	// profiles: change Policy, Flags or the Case instead.
	Options []vouchgate.Option
	// Watch, if set, sees each verdict before the next step runs. VOUCHGATE_HOME is then the
	// case's state folder, and project is what $PROJECT stands for. It must not run a case itself.
	Watch func(v Verdict, project string)
}

// oneAtATime guards VOUCHGATE_HOME, which the whole process shares.
var oneAtATime sync.Mutex

// Run runs a case in a scratch folder, which it removes. Mode observe counts as auto.
// While it runs, nothing else in the process may use the state folder.
func (r Runner) Run(ctx context.Context, c Case) Result {
	if c.Fault != nil {
		return resultOf(c, nil, c.Fault)
	}
	if !slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Expect != "" }) {
		return resultOf(c, nil, errors.New(`the case expects nothing: add "expect" to the call or text that it is about`))
	}
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	folder, err := newScratch()
	if err != nil {
		return resultOf(c, nil, err)
	}
	var verdicts []Verdict
	guards, err := r.guardsFor(c, folder)
	if err == nil {
		err = folder.asState(func() (err error) {
			verdicts, err = r.play(ctx, c, folder, guards)
			return err
		})
	}
	return resultOf(c, verdicts, cmp.Or(err, folder.remove()))
}

// guardMaker builds a Guard for a case, with a host's profiles.
type guardMaker func(profiles []string, options ...vouchgate.Option) (*vouchgate.Guard, error)

func (r Runner) guardsFor(c Case, folder scratch) (guardMaker, error) {
	if c.Door == Hook {
		c.Policy, c.Flags.Allow = folder.expand(c.Policy), slices.Clone(c.Flags.Allow)
		for i, destination := range c.Flags.Allow {
			c.Flags.Allow[i] = folder.expand(destination)
		}
	}
	p, err := r.policyFor(c)
	if err != nil {
		return nil, err
	}
	var plugins []vouchgate.Option
	if r.Plugins != nil {
		if plugins, err = r.Plugins(p); err != nil {
			return nil, err
		}
	}
	return func(profiles []string, options ...vouchgate.Option) (*vouchgate.Guard, error) {
		withProfiles := deepcopy.Of(p)
		if err := withProfiles.UseProfiles(profiles...); err != nil {
			return nil, err
		}
		common := []vouchgate.Option{vouchgate.WithPolicy(withProfiles), vouchgate.WithConditions(cel.Compile)}
		return vouchgate.New(slices.Concat(common, plugins, options, r.Options)...)
	}, nil
}

func (r Runner) policyFor(c Case) (p *policy.Policy, err error) {
	if c.Policy == "" {
		p = deepcopy.Of(cmp.Or(r.Policy, new(policy.Policy)))
	} else if p, err = ownPolicy(c.Policy); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.Flags.Apply(p), c.Flags.Apply(p)); err != nil {
		return nil, err
	}
	if p.Gate.Mode == gate.ModeObserve { // it decides as auto does, but a hook would tell of no refusal
		p.Gate.Mode = gate.ModeAuto
	}
	return p, nil
}

// ownPolicy refuses a remote judge, through which a case file could send any variable of a CI job to any address.
func ownPolicy(text string) (*policy.Policy, error) {
	p, err := policy.Parse("its policy", []byte(text), policy.CheckConditions(cel.Compile))
	if err != nil {
		return nil, err
	}
	if api := p.Review.Judge.API; api != "" && api != policy.JudgeTerms {
		return nil, errors.New("its policy names a remote judge: put that policy in a file, and name it with --policy")
	}
	return p, nil
}

// player takes the steps of one case to a door.
type player interface {
	// play returns the door's answer, with no action if the step gets none.
	play(ctx context.Context, number int, step Step) (answer, error)
	end(ctx context.Context)
}

type answer struct {
	action   decision.Action
	decision *decision.Decision
}

func newPlayer(ctx context.Context, c Case, folder scratch, guards guardMaker) (player, error) {
	switch c.Door {
	case Scan, Gate:
		return newEventPlayer(c, guards)
	case Hook:
		return newHookPlayer(ctx, c, folder, guards)
	}
	return nil, fmt.Errorf("there is no door %q", c.Door)
}

func (r Runner) play(ctx context.Context, c Case, folder scratch, guards guardMaker) (verdicts []Verdict, err error) {
	door, err := newPlayer(ctx, c, folder, guards)
	if err != nil {
		return nil, err
	}
	defer door.end(ctx)
	for i, step := range c.Steps {
		got, err := door.play(ctx, i+1, step)
		if err = cmp.Or(err, ctx.Err(), got.fault(step)); err != nil {
			return verdicts, fmt.Errorf("step %d (%s): %w", i+1, step.Label, err)
		}
		if got.action == "" {
			continue
		}
		v := Verdict{Step: i + 1, Label: step.Label, Expect: step.Expect, Got: got.action, Failed: step.failsOn(got.action), Decision: got.decision}
		verdicts = append(verdicts, v)
		if r.Watch != nil {
			r.Watch(v, folder.project())
		}
	}
	return verdicts, nil
}

// fault says why an answer cannot be held to an expectation. A door blocks what it
// cannot read or check, and that must not pass for the refusal that a case wants.
func (a answer) fault(step Step) error {
	switch {
	case a.action == "" && step.Expect != "":
		return errors.New(`the door gave no verdict on it: put "expect" on a call, or on an event that has "reply":true`)
	case a.decision == nil || a.decision.Evaluated:
		return nil
	case len(a.decision.Detections) == 0:
		return errors.New("it could not be evaluated")
	}
	cause := a.decision.Detections[0]
	return fmt.Errorf("it could not be evaluated: %s: %s", cause.Rule, cause.Reason)
}
