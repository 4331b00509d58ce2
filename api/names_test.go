package api_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/vouchgate/vouchgate/internal/command/hosts"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

var (
	subcommand = regexp.MustCompile(`(?m)^  ([a-z]+) `)
	flag       = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?`)
)

func (u user) commandsUnder(path ...string) []string {
	name, help := strings.Join(append([]string{"vouchgate"}, path...), " "), u.run(0, "", append(path, "--help")...)
	section := func(title string) string {
		_, text, _ := strings.Cut(help, "\n"+title+":\n")
		text, _, _ = strings.Cut(text, "\n\n")
		return text
	}
	lines := []string{name}
	for _, found := range flag.FindAllStringSubmatch(section("Flags")+"\n"+section("Global Flags"), -1) {
		for _, spelling := range found[1:3] {
			if spelling != "" && found[2] != "--help" {
				lines = append(lines, name+" "+spelling+strings.Repeat(" VALUE", min(1, len(found[3]))))
			}
		}
	}
	for _, found := range subcommand.FindAllStringSubmatch(section("Available Commands"), -1) {
		lines = append(lines, u.commandsUnder(append(slices.Clip(path), found[1])...)...)
	}
	return lines
}

func TestCommands(t *testing.T) { testenv.HoldListing(t, "commands", newUser(t).commandsUnder()) }

// Policies and installs name these, and are refused once one is gone.
func TestBuiltInNames(t *testing.T) {
	var lines []string
	for _, name := range policy.Profiles() {
		lines = append(lines, "profile "+name)
	}
	for _, name := range hosts.Names() {
		lines = append(lines, "host "+name)
	}
	for _, id := range must(scan.New(scan.Config{})).RuleIDs("*") {
		lines = append(lines, "rule "+id)
	}
	for _, row := range testenv.RuleTable(t) {
		lines = append(lines, "rule "+row.ID)
	}
	testenv.HoldListing(t, "names", lines)
}

type object = map[string]any

func readSchema(t *testing.T, path string) (schema object) {
	t.Helper()
	if err := yaml.Unmarshal(must(os.ReadFile(path)), &schema); err != nil {
		t.Fatal(err)
	}
	return schema
}

func list(value any) []any {
	elements, _ := value.([]any)
	return elements
}

// members lists the keys, types and values that a JSON Schema knows, by their paths.
func members(path string, value any) (lines []string) {
	schema, _ := value.(object)
	if target, ok := schema["$ref"].(string); ok {
		lines = append(lines, path+": "+target[strings.LastIndexByte(target, '/')+1:])
	}
	kinds := list(schema["type"])
	if kind, ok := schema["type"].(string); ok {
		kinds = []any{kind}
	}
	for _, kind := range kinds {
		lines = append(lines, fmt.Sprint(path, ": ", kind))
	}
	for _, choice := range append(list(schema["enum"]), schema["const"]) {
		if choice != nil {
			lines = append(lines, fmt.Sprint(path, " = ", choice))
		}
	}
	// A key that becomes required breaks senders, and one that no longer is breaks readers.
	if properties, ok := schema["properties"].(object); ok {
		for key, property := range properties {
			if !slices.Contains(list(schema["required"]), any(key)) {
				key += "?"
			}
			inner := members(path+"."+key, property)
			if lines = append(lines, inner...); inner == nil {
				lines = append(lines, path+"."+key)
			}
		}
	}
	for _, choice := range slices.Concat(list(schema["oneOf"]), list(schema["anyOf"]), list(schema["allOf"])) {
		lines = append(lines, members(path, choice)...)
	}
	for suffix, inner := range map[string]any{"[]": schema["items"], ".*": schema["additionalProperties"]} {
		if inner != nil {
			lines = append(lines, members(path+suffix, inner)...)
		}
	}
	return lines
}

func definitions(byName any) (lines []string) {
	named, _ := byName.(object)
	for name, schema := range named {
		lines = append(lines, members(name, schema)...)
	}
	return lines
}

// Package policy holds that schema to the code.
func TestPolicyKeys(t *testing.T) {
	schema := readSchema(t, "../docs/policy.schema.json")
	testenv.HoldListing(t, "policy", slices.Concat(members("policy", schema), definitions(schema["$defs"]), definitions(schema["definitions"])))
}

// Package service holds that description to the code. It covers the record and the events too.
func TestRoutes(t *testing.T) {
	description := readSchema(t, "../internal/door/service/openapi.yaml")
	components := description["components"].(object)
	lines := definitions(components["schemas"])
	for path, item := range description["paths"].(object) {
		for _, method := range slices.Sorted(maps.Keys(item.(object))) {
			if operation, ok := item.(object)[method].(object); ok {
				lines = append(lines, operationLines(strings.ToUpper(method)+" "+path, operation, components)...)
			}
		}
	}
	testenv.HoldListing(t, "http", lines)
}

func operationLines(route string, operation, components object) []string {
	resolved := func(value any) object {
		o, _ := value.(object)
		if target, ok := o["$ref"].(string); ok {
			steps := strings.Split(target, "/")
			return components[steps[2]].(object)[steps[3]].(object)
		}
		return o
	}
	lines := []string{route}
	for _, parameter := range list(operation["parameters"]) {
		lines = append(lines, fmt.Sprint(route, " parameter ", resolved(parameter)["name"]))
	}
	bodies := maps.Clone(operation["responses"].(object))
	bodies["request"] = operation["requestBody"]
	for name, body := range bodies {
		content, _ := resolved(body)["content"].(object)
		for _, media := range content {
			lines = append(lines, members(route+" "+name, media.(object)["schema"])...)
		}
	}
	return lines
}
