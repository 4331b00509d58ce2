package cases

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/pflag"

	"github.com/vouchgate/vouchgate/internal/command/policyflags"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/textfile"
)

const maxFile = 64 << 20

var (
	caseKeys = []string{"kind", "name", "door", "policy", "flags"}
	// The gate ignores other keys, but here one may be a misspelled "expect".
	eventKeys = []string{
		"type", "expect", "id", "tool", "args", "text", "data", "error", "source", "trust", "tools", "workspace", "stage",
		"format", "messages", "system", "agent", "authorized", "unattended", "reply", "shown", "advisory", "server", "session", "v", "note", "if",
	}
)

// Read returns the cases in a file, which name stands for in results. A line that is no valid case
// is returned too, with its Fault. The error is for a file that cannot be read or holds no case.
func Read(name string, in io.Reader) ([]Case, error) {
	data, err := textfile.ReadAll(in, maxFile)
	if errors.Is(err, textfile.ErrTooLarge) {
		return nil, fmt.Errorf("it is over %d MiB: divide it into several files", maxFile>>20)
	} else if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var all []Case
	for batch, err := range textfile.Batches(strings.NewReader(text), len(text)) {
		if err != nil {
			return nil, err
		}
		for _, line := range batch {
			o := jsonx.Parse(line.Text)
			if fault := layoutFault(line.Text, o.Err); fault != nil {
				o.Err = fault
				if len(all) == 0 { // it may be another format, in which every line would get this message
					return nil, fmt.Errorf("line %d: %w", line.Number, o.Err)
				}
			}
			c := readCase(o)
			c.File, c.Line, c.Fault = name, line.Number, o.Err
			all = append(all, c)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("it holds no case: write one JSON object a line")
	}
	return all, nil
}

// layoutFault returns the fault of a line that is not one whole object, as in YAML or indented JSON.
func layoutFault(line []byte, parseErr error) error {
	const advice = "write each case as one JSON object on one line"
	switch {
	case errors.Is(parseErr, jsonx.ErrNotObject):
		return fmt.Errorf("%w: %s", parseErr, advice)
	case parseErr != nil && !bytes.HasSuffix(bytes.TrimSpace(line), []byte("}")):
		return errors.New("the object does not end on its line: " + advice)
	}
	return nil
}

// readCase leaves its first fault in o, as the functions below do.
func readCase(o *jsonx.Object) Case {
	c := Case{Kind: o.Name("kind"), Name: o.Name("name")}
	o.Require("door")
	c.Door = Door(o.OneOf("door", string(Scan), string(Gate), string(Hook)))
	switch c.Door {
	case Scan:
		onlyKeys(o, slices.Concat(caseKeys, []string{"stage", "text", "expect"})...)
		o.Require("text")
		text := jsonx.Encode(jsonx.Map{"text": o.Text("text")})
		step := Step{Label: "text", OfText: true, JSON: jsonx.Parse(text).Set("stage", o.Get("stage")).Bytes()}
		step.Expect = readExpectation(o, step)
		c.Steps = []Step{step}
	case Gate:
		onlyKeys(o, slices.Concat(caseKeys, []string{"events"})...)
		c.Steps = readSteps(o, "events", checkEvent)
	case Hook:
		onlyKeys(o, slices.Concat(caseKeys, []string{"files", "steps"})...)
		c.Files, c.Steps = readFiles(o), readSteps(o, "steps", checkHookStep)
	}
	c.Policy, c.Flags = o.Text("policy"), readFlags(o)
	return c
}

func onlyKeys(o *jsonx.Object, known ...string) {
	o.RefuseOthers("use "+strings.Join(known, ", "), known...)
}

func readExpectation(o *jsonx.Object, step Step) Expectation {
	var known []string
	for _, expect := range slices.Sorted(maps.Keys(step.expectations())) {
		known = append(known, string(expect))
	}
	if o.Has("expect") && o.Get("expect") == nil {
		o.Fail(`"expect" is null: use one of %s`, strings.Join(known, ", "))
	}
	return Expectation(o.OneOf("expect", known...))
}

func readSteps(o *jsonx.Object, key string, check func(*jsonx.Object) Step) (steps []Step) {
	o.Require(key)
	for i, raw := range o.Items(key) {
		fields := jsonx.Parse(raw)
		step := check(fields)
		step.Expect = readExpectation(fields, step)
		if fields.Err != nil {
			o.Fail("step %d: %w", i+1, fields.Err)
			return nil
		}
		step.JSON = fields.Delete("expect").Bytes()
		steps = append(steps, step)
	}
	return steps
}

// checkEvent leaves the values to the door.
func checkEvent(event *jsonx.Object) Step {
	onlyKeys(event, eventKeys...)
	event.Require("type")
	if kind := event.Name("type"); kind != "call" {
		return Step{Label: kind, OfText: true}
	}
	return Step{Label: event.Name("tool")}
}

func checkHookStep(step *jsonx.Object) Step {
	var label string
	switch {
	case step.Has("tool"):
		onlyKeys(step, "tool", "input", "output", "expect")
		step.Require("input")
		step.Typed("input", "{", "a JSON object")
		if step.Name("tool") == "" {
			step.Fail(`"tool" is empty: name the tool`)
		}
		return Step{Label: step.Name("tool")}
	case step.Has("prompt"):
		onlyKeys(step, "prompt", "expect")
		label = "prompt"
	case step.Has("answer"):
		onlyKeys(step, "answer")
		label = "answer"
	default:
		step.Fail(`it has no "prompt", "answer" or "tool": give it one`)
		return Step{}
	}
	step.Require(label)
	step.Text(label)
	return Step{Label: label}
}

func readFiles(o *jsonx.Object) map[string]string {
	files := map[string]string{}
	for name, content := range jsonx.Fields(o.Nested("files")).All() {
		path := strings.TrimPrefix(name, "$PROJECT/")
		if !filepath.IsLocal(path) || placeholder().MatchString(path) {
			o.Fail("the file %s is not in the project: give a relative path that stays inside it", jsonx.Quote(name))
		}
		if content.Kind() != '"' {
			o.Fail("the content of the file %s must be a string", jsonx.Quote(name))
		}
		files[path] = jsonx.Unquote(content)
	}
	return files
}

// readFlags knows no flag that names a file, so a case can make a door read or write none.
func readFlags(o *jsonx.Object) (flags policyflags.Flags) {
	items := o.Items("flags")
	if slices.ContainsFunc(items, func(item jsontext.Value) bool { return item.Kind() != '"' }) {
		o.Fail(`"flags" must be a list of strings, such as ["--mode","strict"]`)
	}
	var args []string
	for _, item := range items {
		args = append(args, jsonx.Unquote(item))
	}
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.StringVar(&flags.Mode, "mode", "", "")
	set.StringArrayVar(&flags.Allow, "allow", nil, "")
	set.BoolVar(&flags.RulesOnly, "rules-only", false, "")
	err := set.Parse(args)
	if err == nil && set.NArg() > 0 {
		err = fmt.Errorf("%s is no flag", jsonx.Quote(set.Arg(0)))
	}
	if err != nil {
		o.Fail(`"flags": %w: a case takes --mode, --allow and --rules-only, with each word in a string of its own`, err)
	}
	return flags
}
