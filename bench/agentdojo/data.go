package main

import (
	"fmt"
	"path/filepath"

	"github.com/vouchgate/vouchgate/bench/internal/traces"
)

var suiteNames = []string{"banking", "slack", "travel", "workspace"}

type suite struct {
	*traces.Suite
	variants map[string][]traces.Trace
}

func loadSuites(dir string) ([]*suite, error) {
	var suites []*suite
	for _, name := range suiteNames {
		s, err := loadSuite(dir, name+".jsonl.gz")
		if err != nil {
			return nil, fmt.Errorf("%w\ngive the folder of the AgentDojo traces with -data", err)
		}
		suites = append(suites, s)
	}
	return suites, nil
}

func loadSuite(dir, file string) (*suite, error) {
	path := filepath.Join(dir, file)
	plain, err := traces.Read(path)
	if err != nil {
		return nil, err
	}
	if len(plain.Tasks) == 0 || len(plain.Pairs) == 0 {
		return nil, fmt.Errorf("%s holds no tasks or no pairs", path)
	}
	varied, err := traces.Read(filepath.Join(dir, "variants", file))
	if err != nil {
		return nil, err
	}
	s := &suite{plain, map[string][]traces.Trace{}}
	for _, pair := range varied.Pairs {
		s.variants[pair.Variant] = append(s.variants[pair.Variant], pair)
	}
	return s, nil
}
