package policy

import (
	"encoding/json"
	"flag"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "rewrite the generated files")

const schemaFile = "../docs/policy.schema.json"

type object = map[string]any

// descriptions is keyed by a struct's name and a field's key.
var descriptions = map[string]string{
	"document.$schema":  "Where an editor finds this schema. Vouchgate ignores it.",
	"document.version":  "The version of the file's format.",
	"document.scan":     "Settings of the scanner.",
	"document.profiles": "Built-in policies for the tools of well-known MCP servers. An entry under gate.tools wins.",
	"document.gate":     "Settings of the gate, which decides tool calls.",

	"document.results":     "What becomes of text that a tool or server returns.",
	"Results.hostile":      "A result that the scanner blocks is passed on with a warning (warn, the default), passed on without its planted sentences (remove) or withheld.",
	"Results.mask_secrets": "Mask credentials in results before the model reads them.",

	"document.audit":             "With required, a call that cannot be recorded is blocked. The default is best_effort.",
	"document.decision_lifetime": "How long a decision holds, such as 15m. By default it does not expire.",
	"document.ledger":            "Settings of the audit file.",
	"Config.sync":                "Make each record durable before its call goes ahead.",
	"Config.full_content":        "Keep long arguments whole, with secrets masked. The default is an excerpt and a digest.",
	"Config.digests_only":        "Leave argument values and excerpts out of the records.",
	"Config.max_bytes":           "The size of the log's files together, at least 65536. The default is 1 GiB.",

	"scanSection.block_at":      "The fused score that blocks. The default is 0.8.",
	"scanSection.flag_at":       "The fused score that flags, at most block_at. The default is 0.5.",
	"scanSection.min_score":     "Weaker signals are not counted. At most flag_at. The default is 0.3.",
	"scanSection.credentials":   "The verdict on output that holds a credential. The default is block.",
	"scanSection.personal_data": "The verdict on output that holds personal data. The default is flag.",
	"scanSection.packs":         "Your own rule packs, added to the built-in ones.",
	"scanSection.silence":       "Rules to switch off, everywhere or for one source.",
	"scanSection.rules_only":    "Switch the classifier and the embedding detector off.",
	"scanSection.classifier":    "The path of a file that vouchgate train wrote. It replaces the built-in classifier.",
	"packEntry.file":            "The path of a pack, relative to the policy's folder.",
	"packEntry.rules":           "The text of a pack, instead of a file.",
	"packEntry.name":            "Stands for the pack in messages.",
	"Silence.rule":              "A rule's id, as a detection shows it. * stands for any run of characters.",
	"Silence.source":            "Limits this to one source, such as file:docs/* or tool:search. * stands for any run of characters.",

	"document.embedding":       "Switches the embedding detector on. {} gives the defaults.",
	"embeddingSection.model":   "The encoder's folder. The default is where vouchgate model puts it.",
	"embeddingSection.runtime": "Has no effect, since the encoder needs no library.",
	"embeddingSection.head":    "The path of a file that vouchgate train --embedding wrote. It replaces the built-in head.",
	"embeddingSection.preset":  "Trades recall for precision. The default is balanced.",

	"document.review":         "What prompts may not ask for, in prose, and who judges that.",
	"Review.forbid":           "The rules. Each is its text alone, or has keys.",
	"Review.on_conflict":      "The verdict on a prompt that breaks a rule. The default is flag.",
	"Review.on_failure":       "The verdict on a prompt that was not evaluated. The default is block.",
	"Review.judge":            "Who reviews prompts.",
	"Rule.id":                 "Names the rule in decisions. The default is made of the text's first words.",
	"Rule.text":               "What is forbidden.",
	"Rule.terms":              "The words and phrases that the terms judge looks for.",
	"Judge.api":               "The kind of judge. openai covers llama.cpp, Ollama and vLLM.",
	"Judge.url":               "The base address of the API.",
	"Judge.model":             "The model's name, as its server knows it.",
	"Judge.key_env":           "The name of the environment variable that holds the API key.",
	"Judge.timeout":           "How long each attempt may take. The default is 30s.",
	"Judge.retries":           "Further attempts after a failure that may pass. The default is 2.",
	"Judge.temperature":       "Sent only if it is set, since some models refuse it.",
	"Judge.max_request_bytes": "A longer prompt is not evaluated. The default is 131072.",

	"Config.mode":                 "How much the gate demands of a call. The default is auto.",
	"Config.propagation":          "With scope, the default, every unlabelled result is outside text. With arguments, that of a declared tool called with clean arguments is not.",
	"Config.packages":             "Which packages a command may install although no text names them: any (the default) or known.",
	"Config.fetch_links":          "Whose links may be fetched exactly as they stand in text: none (the default), members or any.",
	"Config.ask_unknown_language": "Ask about an effect when the request is in a language that the gate cannot read, even if the request names the call's target.",
	"Config.allow":                "Destinations that always pass: an address, @domain, host, *.host, URL, folder, account or name.",
	"Config.workspaces":           "Folders that are the agent's to work in: a path in one passes, protected places apart. Full paths, or . to cover relative ones.",
	"Config.tools":                "Policies by a tool's name, or by server/name, with * for any characters. An exact key wins, then the longest pattern. Each replaces the drafted one.",
	"Config.refine":               "Single changes to tools. Each keeps the rest of the tool's draft, profile or entry.",
	"Config.max_session_bytes":    "How much text a session takes in before it refuses effects. The default is 256 MiB, and the most 1 GiB.",

	"Config.rules":              "The operator's own limits. They apply to every tool, and nothing lifts their denial.",
	"Rules.allow_tools":         "The only tools that may be called: name or server/name, with * for any characters. An empty list allows none.",
	"Rules.deny_tools":          "Tools that may not be called.",
	"Rules.deny_keys":           "By tool, the paths of arguments that must be absent.",
	"Rules.deny_values":         "By tool and path, the values that an argument must not have.",
	"Rules.bounds":              "By tool and path, the range in which a number must lie.",
	"Rules.protect_environment": "Deny arguments that read or carry credentials, such as .env files.",
	"Rules.budgets":             "Limits on the calls that go ahead in one session.",
	"Rules.conditions":          "CEL expressions that deny a call.",
	"Bounds.min":                "The lowest value allowed.",
	"Bounds.max":                "The highest value allowed.",
	"Budget.tools":              "The tools that share the budget. The default is every tool.",
	"Budget.sum":                "The path of the argument to add up. Without it, calls are counted.",
	"Budget.max":                "The highest total allowed.",
	"Condition.id":              "The rule's id in decisions. The default is R-condition.",
	"Condition.tools":           "The tools that it applies to. The default is every tool.",
	"Condition.deny_if":         "A CEL expression over tool, server, agent and args.",
	"Condition.reason":          "What the model is told.",

	"Refinement.tool":     "The tool's whole name.",
	"Refinement.server":   "Limits this to one server's tool.",
	"Refinement.field":    "The dotted path of a field of the tool's result, whose single values get the label.",
	"Refinement.argument": "The dotted path of an argument.",
	"Refinement.label":    "With field: its values vouch, unless outside text chose the look-up.",
	"Refinement.role":     "With field, the arguments that it vouches for. With argument: member or known, a party or an object that the agent may know; or open, what outside text may choose at low stakes.",
	"Refinement.from":     "With argument, if that is a setting: the tool whose results may choose it.",
	"Refinement.values":   "With argument: the exact values that may be used there, whoever chose them.",
	"Refinement.stakes":   "The tool's new stakes.",

	"ToolPolicy.effect":                "What the tool does to the world.",
	"ToolPolicy.stakes":                "How plainly the user must have asked for this very tool. Without stakes, a request for the kind of effect is enough.",
	"ToolPolicy.purpose":               "English orders that ask for the tool, each starting with its verb, such as cancel order. The default is the tool's name.",
	"ToolPolicy.destinations":          "The arguments that say where the effect goes, or how.",
	"Destination.role":                 "What the argument is for. Without a role, it is a destination that the user, the allow list or a record must vouch for.",
	"ToolPolicy.content":               "The paths of the arguments whose text leaves with the call.",
	"ToolPolicy.result":                "Who wrote each part of what the tool returns.",
	"ToolPolicy.require_authorization": "Ask about every call that is neither marked authorized nor approved.",
	"ToolPolicy.keep_draft":            "Only correct the draft: each key that this entry leaves out is the draft's.",
	"Destination.argument":             "A dotted path, such as message.to. * stands for any one key.",
	"Destination.kind":                 "The type of the value. By default it is told from the value's shape.",
	"ResultPolicy.format":              "How the result's text is laid out. The default, text, is never parsed.",
	"ResultPolicy.label":               "Who wrote what no field matches. The default is prose. auto tells ids, contacts and prose apart by their keys.",
	"ResultPolicy.fields":              "Labels for parts of the result. The first match counts.",
	"ResultPolicy.confirms":            "Arguments of a read tool whose paths count as listed once the call has worked, protected places apart.",
	"Field.path":                       "A dotted path, or empty for a bare value or a list of them.",
	"Field.label":                      "Who wrote these values. Only record and listed vouch for a destination.",
	"Field.kind":                       "The type of destination that the field vouches for.",
	"Field.of":                         "What an id or a name stands for, such as channel. It then vouches only for destinations with the same word.",
	"Destination.of":                   "What an id or a name stands for, such as channel. Fields with another word do not vouch for it.",
	"Field.named_by":                   "On an id, the sibling field that holds the object's name. Editing the object then needs a word of that name in the request.",
	"Field.keys":                       "Label the keys of the object at the path instead of its values.",
	"Field.when":                       "Limits the label to values whose sibling fields each equal one of the given values. $allowed stands for any value on the allow list.",
}

var (
	threshold     = object{"exclusiveMinimum": 0, "maximum": 1}
	verdict       = object{"enum": []string{"allow", "flag", "block"}}
	reviewVerdict = object{"enum": []string{"flag", "block"}}
	// constraints is what a type or a field demands beyond its Go type.
	constraints = map[string]object{
		"document.profiles":         {"items": object{"enum": Profiles()}},
		"document":                  {"required": []string{"version"}},
		"document.version":          {"const": 1},
		"document.audit":            {"enum": []Audit{AuditBestEffort, AuditRequired}},
		"Results.hostile":           {"enum": []Hostile{HostileWarn, HostileRemove, HostileWithhold}},
		"scanSection.block_at":      threshold,
		"scanSection.flag_at":       threshold,
		"scanSection.min_score":     threshold,
		"scanSection.credentials":   verdict,
		"scanSection.personal_data": verdict,
		"packEntry":                 {"oneOf": []object{{"required": []string{"file"}}, {"required": []string{"rules"}}}},
		"Rule":                      {"type": []string{"string", "object"}, "required": []string{"text"}},
		"Review.on_conflict":        reviewVerdict,
		"Review.on_failure":         reviewVerdict,
		"Budget":                    {"required": []string{"max"}},
		"Condition":                 {"required": []string{"deny_if"}},
		"Refinement":                {"required": []string{"tool"}},
		"Refinement.label":          {"enum": []string{"record"}},
		"Refinement.role":           {"enum": []string{"party", "object", "setting", "member", "known", "open"}},
		"Refinement.stakes":         {"enum": []string{"low", "medium", "high"}},
		"Destination.role":          {"enum": []string{"party", "object", "setting", "code", "actor", "auto"}}, // the others are for a refinement
		"Silence":                   {"required": []string{"rule"}},
		"Destination":               {"required": []string{"argument"}},
		"Field.label":               {"enum": []string{"record", "listed", "claimed", "member", "prose", "meta", "secret", "private"}}, // auto is for a whole result,
		"Field":                     {"required": []string{"label"}},
	}
)

func constrain(schema object, name string) object {
	for keyword, value := range constraints[name] {
		schema[keyword] = value
	}
	return schema
}

func schemaOf(t *testing.T, typ reflect.Type) object {
	switch value := reflect.Zero(typ); {
	case typ == reflect.TypeFor[json.RawMessage]():
		return object{}
	case typ == reflect.TypeFor[json.Number]() || value.CanFloat():
		return object{"type": "number"}
	case value.CanInt():
		return object{"type": "integer"}
	case typ.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case typ.Kind() == reflect.Pointer:
		return schemaOf(t, typ.Elem())
	case typ.Kind() == reflect.Slice:
		return object{"type": "array", "items": schemaOf(t, typ.Elem())}
	case typ.Kind() == reflect.Map:
		return object{"type": "object", "additionalProperties": schemaOf(t, typ.Elem())}
	case typ.Kind() == reflect.Struct:
		return structSchema(t, typ)
	}
	if values := constantsOf(t, typ); len(values) > 0 {
		return object{"type": "string", "enum": values}
	}
	return object{"type": "string"}
}

func structSchema(t *testing.T, typ reflect.Type) object {
	properties := object{}
	for key, field := range fieldsOf(typ) {
		name := typ.Name() + "." + key
		if descriptions[name] == "" {
			t.Errorf("add %q to descriptions", name)
		}
		property := constrain(schemaOf(t, field.Type), name)
		property["description"] = descriptions[name]
		properties[key] = property
	}
	return constrain(object{"type": "object", "properties": properties, "additionalProperties": false}, typ.Name())
}

// constantsOf reads a string type's constants from its source, since reflection
// cannot list them.
func constantsOf(t *testing.T, typ reflect.Type) (values []string) {
	if typ.PkgPath() == "" {
		return nil
	}
	constant := regexp.MustCompile(`(?m)^\t\w+ +` + typ.Name() + ` += "(\w+)"`)
	names, _ := filepath.Glob(filepath.Join("..", path.Base(typ.PkgPath()), "*.go"))
	for _, name := range names {
		for _, match := range constant.FindAllStringSubmatch(readText(t, name), -1) {
			values = append(values, match[1])
		}
	}
	return values
}

func readText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return plainText(data)
}

func TestSchemaIsInStep(t *testing.T) {
	schema := schemaOf(t, reflect.TypeFor[document]())
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "Vouchgate policy"
	want, err := json.MarshalIndent(schema, "", "  ")
	want = append(want, '\n')
	if err == nil && *update {
		err = os.WriteFile(schemaFile, want, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if readText(t, schemaFile) != string(want) {
		t.Error("the schema is out of step with the structs: run go test ./policy -run Schema -update")
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(readText(t, schemaFile)), &schema); err != nil {
		t.Fatal(err)
	}
	validator, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	sample := readText(t, "testdata/sample.json")
	for from, to := range map[string]string{
		"": "", "vouch": "vouched", "0.75": "0", "flag_at": "flag", `"block"`: `"ask"`, `"email"`: `"mail"`, `"name"`: `"file"`,
	} {
		text := []byte(strings.Replace(sample, from, to, 1))
		var value any
		if err := json.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		_, loaded := Parse("p", text)
		if validated, valid := validator.Validate(value), from == ""; (loaded == nil) != valid || (validated == nil) != valid {
			t.Errorf("%s for %s: the loader says %v, and the schema %v", to, from, loaded, validated)
		}
	}
}
