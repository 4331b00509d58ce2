package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/command/policyflags"
	"github.com/vouchgate/vouchgate/judge/remote"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/policy/cel"
	"github.com/vouchgate/vouchgate/scan/embedding"
)

// guardFlags are the flags from which every deciding command builds its Guard.
type guardFlags struct {
	policy    string
	audit     string // a command that records by default sets this before open
	mode      string
	allow     []string
	profiles  []string
	rulesOnly bool
	// honoured, if set, refuses a policy that this command could not keep to.
	honoured func(*policy.Policy) error
	// inHook is set in the one command that is short of time. It loads the embedding model only
	// when a text needs it, and does not wait long for the ledger.
	inHook bool
	loaded struct {
		config   *policy.Embedding
		detector lazyEmbedding
	}
}

// register adds the flags that every deciding command takes.
func (f *guardFlags) register(cmd *cobra.Command) {
	f.registerPolicy(cmd)
	cmd.Flags().StringVar(&f.audit, "audit", "", "record every decision in the ledger `FILE`")
}

// registerPolicy is register for a command that records nothing.
func (f *guardFlags) registerPolicy(cmd *cobra.Command) {
	cmd.Flags().Func("policy", "decide by the policy in this YAML or JSON `FILE`", func(path string) error {
		switch {
		case path == "": // an unset shell variable must not mean the defaults
			return errors.New("name a file, or leave the flag out for the defaults")
		case f.policy != "":
			return errors.New("only one policy applies: merge the files")
		}
		f.policy = path
		return nil
	})
	cmd.Flags().BoolVar(&f.rulesOnly, "rules-only", false, "scan with the rules and no learned detector")
}

// registerGate adds the flags of a command that decides on tool calls.
func (f *guardFlags) registerGate(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.mode, "mode", "", "the gate's `MODE`: auto, taint, vouch, strict, ask or observe (default: the policy's, or auto)")
	cmd.Flags().StringArrayVar(&f.allow, "allow", nil, "always allow `DEST`: an address, @domain, host or folder (repeatable)")
}

// loadPolicy returns the policy that --policy names, or the default one, with
// the other flags applied.
func (f *guardFlags) loadPolicy() (p *policy.Policy, err error) {
	p = new(policy.Policy)
	if f.policy != "" {
		if p, err = readPolicy(f.policy); err != nil {
			return nil, err
		}
	}
	if err := f.changes().Apply(p); err != nil || f.honoured == nil {
		return p, err
	}
	return p, f.honoured(p)
}

func (f *guardFlags) changes() policyflags.Flags {
	return policyflags.Flags{Profiles: f.profiles, RulesOnly: f.rulesOnly, Mode: f.mode, Allow: f.allow}
}

// load returns that policy with the plug-ins that it needs.
func (f *guardFlags) load() (*policy.Policy, []vouchgate.Option, error) {
	p, err := f.loadPolicy()
	if err != nil {
		return nil, nil, err
	}
	plugins, err := f.plugins(p)
	return p, plugins, err
}

// readPolicy loads a policy file and places any mistake in its conditions.
func readPolicy(path string) (*policy.Policy, error) {
	return policy.Load(path, policy.CheckConditions(cel.Compile))
}

// openGuard is a Guard with the audit file that it writes.
type openGuard struct {
	*vouchgate.Guard
	ledger     *ledgerSink // nil with no audit file
	unrecorded atomic.Int64
	mode       gate.Mode // "" is the default
	// policy and options are what the Guard was made of.
	policy  *policy.Policy
	options []vouchgate.Option
}

// open builds the Guard. The caller closes it.
func (f *guardFlags) open(std streams, options ...vouchgate.Option) (*openGuard, error) {
	p, plugins, err := f.load() // before a mistake in it can create an audit file
	if err != nil {
		return nil, err
	}
	g := &openGuard{mode: p.Gate.Mode}
	options = append(append(options, vouchgate.WithPolicy(p), vouchgate.WithRemedies()), plugins...)
	if f.audit != "" {
		if g.ledger, err = f.openLedger(std, p); err != nil {
			return nil, fmt.Errorf("--audit: %w", err)
		}
		options = append(options, vouchgate.WithAudit(g.ledger), vouchgate.WithAuditErrorHandler(func(err error) {
			if g.unrecorded.Add(1) == 1 {
				std.warn("a record was not written: %v", err)
			}
		}))
	}
	g.policy, g.options = p, options
	if g.Guard, err = vouchgate.New(options...); err != nil {
		_ = g.close() // nothing was written
		return nil, err
	}
	return g, nil
}

// withProfile returns a Guard that differs by a built-in profile, and writes to the same audit file.
func (g *openGuard) withProfile(name string) (*vouchgate.Guard, error) {
	p := *g.policy
	if err := p.UseProfiles(name); err != nil {
		return nil, err
	}
	return vouchgate.New(append(slices.Clip(g.options), vouchgate.WithPolicy(&p))...)
}

// openLedger lets a hook, and any command in observe mode, go on with a ledger that cannot
// be opened. Each record then fails, and the policy says what that means for a call.
func (f *guardFlags) openLedger(std streams, p *policy.Policy) (*ledgerSink, error) {
	sink := &ledgerSink{std: std, path: f.audit, config: p.Ledger}
	if f.inHook {
		sink.config.LockPatience = hookLockPatience
		sink.openInBackground()
		return sink, nil
	}
	if _, err := sink.open(); err != nil && p.Gate.Mode != gate.ModeObserve {
		return nil, err
	}
	return sink, nil
}

// notice is what the user must be told about the ledger, or "". Only the one process
// that set a ledger aside or found it gone has any. Ask after the last decision.
func (g *openGuard) notice() string {
	if g == nil || g.ledger == nil {
		return ""
	}
	return g.ledger.notice()
}

// close fails if the audit file lacks a record.
func (g *openGuard) close() error {
	if g.ledger == nil {
		return nil
	}
	if err := g.ledger.close(); err != nil {
		return fmt.Errorf("--audit: %w", err)
	}
	if n := g.unrecorded.Load(); n > 0 {
		return fmt.Errorf("the audit file lacks %s", count(int(n), "record"))
	}
	return nil
}

// with runs a command's work between open and close. A failure to record
// outranks the verdict as the exit status.
func (f *guardFlags) with(std streams, work func(*openGuard) error, options ...vouchgate.Option) error {
	guard, err := f.open(std, options...)
	if err != nil {
		return err
	}
	err = work(guard)
	if closeErr := guard.close(); closeErr != nil {
		if _, isVerdict := errors.AsType[exitStatus](err); isVerdict || err == nil {
			return closeErr
		}
	}
	return err
}

// plugins wires in what a policy needs beyond the library. A model stays loaded
// until the process ends, so a policy that is read again keeps the one that it had.
func (f *guardFlags) plugins(p *policy.Policy) ([]vouchgate.Option, error) {
	options := []vouchgate.Option{vouchgate.WithConditions(cel.Compile)}
	if api := p.Review.Judge.API; api != "" && api != policy.JudgeTerms {
		judge, err := remote.New(p.Review.Judge)
		if err != nil {
			return nil, err
		}
		options = append(options, vouchgate.WithJudge(judge))
	}
	if p.Embedding == nil || p.Scan.RulesOnly {
		return options, nil
	}
	detector := f.loaded.detector
	if !reflect.DeepEqual(f.loaded.config, p.Embedding) {
		detector = sync.OnceValues(func() (*embedding.Detector, error) { return embedding.Open(*p.Embedding) })
	}
	if !f.inHook {
		if _, err := detector(); err != nil {
			return nil, err
		}
	}
	f.loaded.config, f.loaded.detector = p.Embedding, detector
	return append(options, vouchgate.WithDetector(detector)), nil
}

// lazyEmbedding loads the model when it is first called.
type lazyEmbedding func() (*embedding.Detector, error)

func (lazyEmbedding) Name() string { return new(embedding.Detector).Name() }

func (load lazyEmbedding) Detect(ctx context.Context, stage decision.Stage, doc vouchgate.Document) ([]decision.Detection, error) {
	detector, err := load()
	if err != nil {
		return nil, err
	}
	return detector.Detect(ctx, stage, doc)
}
