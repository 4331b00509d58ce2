package gate_test

import (
	"encoding/json"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
)

func TestRulesOnValuesJudgeAToolsDefaults(t *testing.T) {
	s := &scene{t: t, Session: gate.NewSession(gate.Config{Rules: gate.Rules{
		Bounds:     map[string]map[string]gate.Bounds{"*": {"limit": {Max: "50"}}},
		DenyValues: map[string]map[string][]json.RawMessage{"*": {"hidden": {[]byte("true")}, "scope": {[]byte(`"all"`)}}},
		DenyKeys:   map[string][]string{"*": {"debug"}},
	}})}
	for name, properties := range map[string]string{
		"list_orders": `"limit":{"type":"integer","default":100},"debug":{"default":false}`,
		"list_notes":  `"limit":{"default":null},"hidden":{"default":true},"scope":{"default":"all"}`,
		"list_users":  `"filter":{"properties":{"limit":{"default":100}}}`,
	} {
		tool := gate.Tool{Name: name, InputSchema: []byte(`{"properties":{` + properties + `}}`)}
		s.Declare(tool, gate.Draft(tool))
	}
	s.want(`list_orders {}`, "block R-bounds").
		want(`list_orders null`, "block R-bounds").
		want(`list_orders {"LIMIT":5}`, "block").
		want(`list_orders {"limit":5}`, "allow").
		want(`list_notes {"hidden":false}`, "block R-equals").
		want(`list_notes {"scope":"mine"}`, "block R-equals").
		want(`list_notes {"hidden":false,"scope":"mine"}`, "allow").
		want(`list_users {"filter":{}}`, "block R-bounds").
		want(`list_users {"filter":{"limit":5}}`, "allow")
}
