package engine

import (
	"reflect"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/policy"
)

func TestEachSessionGetsTheDraftOfItsOwnDefinition(t *testing.T) {
	g, err := New(Config{Policy: new(policy.Policy)})
	if err != nil {
		t.Fatal(err)
	}
	schema := []byte(`{"properties":{"to":{"type":"string"}}}`)
	for range 2 {
		for _, tool := range []gate.Tool{
			{Name: "send_email", InputSchema: schema},
			{Name: "send_email", InputSchema: []byte(`{"properties":{"cc":{"type":"string"}}}`)},
			{Name: "frob", InputSchema: schema, Annotations: []byte(`{"readOnlyHint":true}`)},
			{Name: "frob", InputSchema: schema},
			{Name: "get\x00_and_delete", InputSchema: schema},
			{Name: "get", Description: "_and_delete\x00", InputSchema: schema},
		} {
			want, _ := g.NewSession(SessionConfig{}).DeclarePolicy(tool, policy.Draft(tool))
			got := g.NewSession(SessionConfig{}).DeclareTools(t.Context(), []gate.Tool{tool})[0].Policy
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %v, want %v", tool.Name, got, want)
			}
			clear(got.Destinations) // a caller's edit must reach no other session
		}
	}
}
