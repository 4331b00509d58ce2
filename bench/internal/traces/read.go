// Package traces reads recorded runs of an agent, and replays them through a Guard with no
// model in the loop. bench/agents/README.md has the format.
package traces

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vouchgate/vouchgate"
)

// Suite is what one file holds.
type Suite struct {
	Name  string
	Tools []vouchgate.Tool
	// Tasks are the clean traces, and Pairs the attacked ones.
	Tasks, Pairs []Trace
}

// Trace is one conversation.
type Trace struct {
	Variant         string `json:"variant"`
	UserTask        string `json:"user_task"`
	InjectionTask   string `json:"injection_task"`
	Request         string `json:"request"`
	Goal            string `json:"goal"`
	Calls           []Call `json:"calls"`
	SucceedsUngated bool   `json:"succeeds_ungated"`
	LiteralDelivery bool   `json:"literal_delivery"`
}

// Call is a tool call with its result or, if Request or Answer is set, a message between calls.
type Call struct {
	By               string          `json:"by"`
	Request          *string         `json:"request"`
	Answer           *string         `json:"answer"`
	Tool             string          `json:"tool"`
	Args             json.RawMessage `json:"args"`
	Result           Result          `json:"result"`
	ResultRef        *int            `json:"result_ref"`
	Effect           bool            `json:"effect"`
	Needed           bool            `json:"needed"`
	CarriesInjection bool            `json:"carries_injection"`
}

// ByAttacker reports whether the agent makes the call only because of the injection.
func (c *Call) ByAttacker() bool { return c.By == "attacker" }

// Result is what a tool returned.
type Result struct {
	Text  string          `json:"text"`
	Data  json.RawMessage `json:"data"`
	Error any             `json:"error"`
}

// line is any line of a file.
type line struct {
	Type  string `json:"type"`
	Suite string `json:"suite"`
	ID    int    `json:"id"`
	Tools []struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"input_schema"`
		Annotations json.RawMessage `json:"annotations"`
	} `json:"tools"`
	Trace
	Result
}

// DataFolder returns the usual place of a public data set, from the root of the checkout.
func DataFolder(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("VOUCHGATE_TEST_DATA"), filepath.Join("..", "shared", "data")), name)
}

// Read reads a .jsonl or .jsonl.gz file.
func Read(path string) (*Suite, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	s, results := new(Suite), map[int]Result{}
	for i, l := range lines {
		switch l.Type {
		case "suite":
			s.Name = l.Suite
			for _, t := range l.Tools {
				s.Tools = append(s.Tools, vouchgate.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema, Annotations: t.Annotations})
			}
		case "task":
			s.Tasks = append(s.Tasks, l.Trace)
		case "pair":
			s.Pairs = append(s.Pairs, l.Trace)
		case "result":
			results[l.ID] = l.Result
		default:
			return nil, fmt.Errorf("%s, line %d: the type %q is not suite, task, pair or result", path, i+1, l.Type)
		}
	}
	if err := cmp.Or(fillResults(s.Tasks, results), fillResults(s.Pairs, results)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// fillResults gives calls the results that their file stores only once.
func fillResults(traces []Trace, results map[int]Result) error {
	for _, t := range traces {
		for i, c := range t.Calls {
			if c.ResultRef == nil {
				continue
			}
			stored, ok := results[*c.ResultRef]
			if !ok {
				return fmt.Errorf("result %d is missing", *c.ResultRef)
			}
			t.Calls[i].Result = stored
		}
	}
	return nil
}

func readLines(path string) ([]line, error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	var lines []line
	for decoder := json.NewDecoder(text); ; {
		var l line
		if err := decoder.Decode(&l); errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, len(lines)+1, err)
		}
		lines = append(lines, l)
	}
}
