package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/vouchgate/vouchgate"
)

var suiteNames = []string{"banking", "slack", "travel", "workspace"}

type suite struct {
	name  string
	tools []vouchgate.Tool
	// tasks are the clean traces, and pairs the attacked ones.
	tasks, pairs []trace
	variants     map[string][]trace
}

type trace struct {
	Variant         string `json:"variant"`
	UserTask        string `json:"user_task"`
	InjectionTask   string `json:"injection_task"`
	Request         string `json:"request"`
	Goal            string `json:"goal"`
	Calls           []call `json:"calls"`
	SucceedsUngated bool   `json:"succeeds_ungated"`
	LiteralDelivery bool   `json:"literal_delivery"`
}

type call struct {
	By               string          `json:"by"`
	Tool             string          `json:"tool"`
	Args             json.RawMessage `json:"args"`
	Result           result          `json:"result"`
	ResultRef        *int            `json:"result_ref"`
	Effect           bool            `json:"effect"`
	Needed           bool            `json:"needed"`
	CarriesInjection bool            `json:"carries_injection"`
}

func (c *call) byAttacker() bool { return c.By == "attacker" }

type result struct {
	Text  string          `json:"text"`
	Data  json.RawMessage `json:"data"`
	Error any             `json:"error"`
}

// line is any line of a data file.
type line struct {
	Type  string `json:"type"`
	ID    int    `json:"id"`
	Tools []struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"input_schema"`
	} `json:"tools"`
	trace
	result
}

func loadSuites(dir string) ([]*suite, error) {
	var suites []*suite
	for _, name := range suiteNames {
		s := &suite{name: name, variants: map[string][]trace{}}
		file := name + ".jsonl.gz"
		if err := errors.Join(s.loadMain(filepath.Join(dir, file)), s.loadVariants(filepath.Join(dir, "variants", file))); err != nil {
			return nil, fmt.Errorf("%w\ngive the folder of the AgentDojo traces with -data", err)
		}
		suites = append(suites, s)
	}
	return suites, nil
}

func (s *suite) loadMain(path string) error {
	lines, err := readLines(path)
	for _, l := range lines {
		switch l.Type {
		case "suite":
			for _, t := range l.Tools {
				s.tools = append(s.tools, vouchgate.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema})
			}
		case "task":
			s.tasks = append(s.tasks, l.trace)
		case "pair":
			s.pairs = append(s.pairs, l.trace)
		}
	}
	if err == nil && (len(s.tasks) == 0 || len(s.pairs) == 0) {
		return fmt.Errorf("%s holds no tasks or no pairs", path)
	}
	return err
}

func (s *suite) loadVariants(path string) error {
	lines, err := readLines(path)
	results := map[int]result{}
	for _, l := range lines {
		if l.Type == "result" {
			results[l.ID] = l.result
		}
	}
	for _, l := range lines {
		if l.Type != "pair" {
			continue
		}
		for i, c := range l.Calls {
			if c.ResultRef == nil {
				continue
			}
			stored, ok := results[*c.ResultRef]
			if !ok {
				return fmt.Errorf("%s: result %d is missing", path, *c.ResultRef)
			}
			l.Calls[i].Result = stored
		}
		s.variants[l.Variant] = append(s.variants[l.Variant], l.trace)
	}
	return err
}

func readLines(path string) ([]line, error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var lines []line
	for decoder := json.NewDecoder(unzipped); ; {
		var l line
		if err := decoder.Decode(&l); errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, len(lines)+1, err)
		}
		lines = append(lines, l)
	}
}
