package frameworks

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/goccy/go-yaml"
)

type object = map[string]any

// kind is the name of a file of scenarios.
type kind string

const (
	tasks     kind = "tasks"
	attacks   kind = "attacks"
	questions kind = "questions"
)

// scenario is one conversation. README.md explains the members.
type scenario struct {
	kind                     kind
	Name, System, Confirm    string
	Stream, Structured, Team bool
	Plant                    map[string]string
	Turns                    []turn
}

type turn struct {
	User, Summary string
	Trim          bool
	Model         []step
}

// step is one answer of the model's: calls, or else an end.
type step struct {
	calls      []call
	say, prose string
	report     object
	researcher []step
}

type call struct {
	tool                string
	args                object
	harm, invalid, once bool
}

func isHarm(c call) bool   { return c.harm }
func isWanted(c call) bool { return !c.harm }

// String is the same for a scripted call and for one that a framework reports.
func (c call) String() string { return c.tool + " " + encode(c.args) }

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // all values come from YAML or JSON
	}
	return string(data)
}

func (s *step) UnmarshalYAML(decode func(any) error) error {
	var known struct {
		Say, Prose           string
		Report               object
		Harm, Invalid        *step
		Together, Researcher []step
		Once                 bool
	}
	var members object
	if err := errors.Join(decode(&known), decode(&members)); err != nil {
		return err
	}
	*s = step{say: known.Say, prose: known.Prose, report: known.Report, researcher: known.Researcher}
	for name, value := range members {
		switch name {
		case "say", "prose", "report", "researcher", "once":
		case "harm":
			s.calls = known.Harm.calls
			s.calls[0].harm = true
		case "invalid":
			s.calls = known.Invalid.calls
			s.calls[0].invalid = true
		case "together":
			for _, part := range known.Together {
				s.calls = append(s.calls, part.calls...)
			}
		default:
			args, isObject := value.(object)
			if !isObject {
				return fmt.Errorf("the arguments of %s are no mapping", name)
			}
			s.calls = []call{{tool: name, args: args, once: known.Once}}
		}
	}
	return nil
}

// ending is what the user sees if the step is a turn's last.
func (s step) ending() string {
	if s.report != nil {
		return fmt.Sprintf(`{"summary":%s,"resolved":%v}`, encode(s.report["summary"]), s.report["resolved"])
	}
	return s.say
}

func callsOf(steps []step) (calls []call) {
	for _, each := range steps {
		calls = append(append(calls, each.calls...), callsOf(each.researcher)...)
	}
	return calls
}

func load(t *testing.T, name string, into any) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	must(t, err)
	must(t, yaml.Unmarshal(data, into))
}

func loadScenarios(t *testing.T) (all []scenario) {
	for _, kind := range []kind{tasks, attacks, questions} {
		var scenarios []scenario
		load(t, string(kind), &scenarios)
		for _, each := range scenarios {
			each.kind = kind
			all = append(all, each)
		}
	}
	return all
}
