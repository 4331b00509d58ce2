package scan

import (
	"embed"
	"io/fs"
	"path"
	"sync"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/phrase"
	"github.com/vouchgate/vouchgate/internal/rulepack"
)

//go:embed rules/*.rules
var ruleFiles embed.FS

// commonPack holds the classes that every pack may use.
const commonPack = "common.rules"

var builtInRules = sync.OnceValues(func() (*rulepack.Set, error) { return compileRules(nil) })

// loadRules compiles the operator's packs into one set with the built-in ones,
// so that they cost no second pass. Without any, compiling waits for the first
// scan: a process that only decides tool calls never pays for it.
func loadRules(own []Pack) (func() (*rulepack.Set, error), error) {
	if len(own) == 0 {
		return builtInRules, nil
	}
	set, err := compileRules(own)
	if err != nil {
		return nil, err
	}
	return func() (*rulepack.Set, error) { return set, nil }, set.Check()
}

func compileRules(own []Pack) (*rulepack.Set, error) {
	sources, err := builtInPacks()
	if err != nil {
		return nil, err
	}
	var common *rulepack.Pack
	var packs []*rulepack.Pack
	for _, source := range append(sources, own...) {
		pack, err := rulepack.Parse(source.Name, source.Rules)
		if err != nil {
			return nil, err
		}
		if common == nil && source.Name == commonPack {
			common = pack
		}
		packs = append(packs, pack)
	}
	return rulepack.Compile(common, packs...)
}

func builtInPacks() ([]Pack, error) {
	names, err := fs.Glob(ruleFiles, "rules/*")
	if err != nil {
		return nil, err
	}
	packs := make([]Pack, len(names))
	for i, name := range names {
		text, err := ruleFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		packs[i] = Pack{Name: path.Base(name), Rules: string(text)}
	}
	return packs, nil
}

func ruleStage(stage decision.Stage) phrase.Groups {
	switch stage {
	case decision.StageInput:
		return rulepack.Input
	case decision.StageContext:
		return rulepack.Context
	case decision.StageOutput:
		return rulepack.Output
	}
	return 0
}
