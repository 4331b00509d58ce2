package scan

import (
	"bytes"
	"embed"
	"hash/crc32"
	"sync"

	"github.com/vouchgate/vouchgate/internal/scan/rulepack"
	"github.com/vouchgate/vouchgate/internal/wire/hot"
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

// builtInSnapshot is the checksum of the built-in packs, and then their compiled
// outlines, which spare a short-lived process most of its start-up.
//
//go:generate go test -run ^TestSnapshot -update
//go:embed rules/outlines.snapshot
var builtInSnapshot []byte

func compileRules(own []Pack) (*rulepack.Set, error) {
	sources := builtInPacks()
	common, packs, err := parsePacks(append(sources, own...))
	if err != nil {
		return nil, err
	}
	// A pack that was edited since is compiled, so a stale snapshot only costs time.
	snapshot, current := bytes.CutPrefix(builtInSnapshot, checksum(sources))
	if !current || len(own) > 0 {
		snapshot = nil
	}
	return rulepack.Compile(common, packs, snapshot)
}

func checksum(sources []Pack) []byte {
	sum := crc32.NewIEEE()
	for _, source := range sources {
		_, _ = sum.Write(hot.ReadOnly(source.Rules)) // a hash does not fail
	}
	return sum.Sum(nil)
}

func parsePacks(sources []Pack) (common *rulepack.Pack, packs []*rulepack.Pack, err error) {
	for _, source := range sources {
		pack, err := rulepack.Parse(source.Name, source.Rules)
		if err != nil {
			return nil, nil, err
		}
		if common == nil && source.Name == commonPack {
			common = pack
		}
		packs = append(packs, pack)
	}
	return common, packs, nil
}

func builtInPacks() (packs []Pack) {
	files, _ := ruleFiles.ReadDir("rules") // they are compiled in
	for _, file := range files {
		text, _ := ruleFiles.ReadFile("rules/" + file.Name())
		packs = append(packs, Pack{Name: file.Name(), Rules: string(text)})
	}
	return packs
}
