package cli

import (
	"context"
	"reflect"
	"sync"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/judge/remote"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/policy/cel"
	"github.com/vouchgate/vouchgate/scan/embedding"
)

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
