package gate

import "testing"

func TestAnotherProcessReadsAResultUnderItsWritersLabels(t *testing.T) {
	label := Config{Refine: []Refinement{{Tool: "get_order", Field: "rep", Label: LabelRecord, Role: RoleParty}}}
	for _, writers := range []Config{label, {}} {
		written, read := new(listStore), Call{ID: "1", Tool: "get_order", Args: []byte(`{}`)}
		writer := JoinSession(writers, written, "")
		writer.Declare(Tool{Name: "get_order"}, ToolPolicy{Effect: EffectRead, Result: ResultPolicy{Label: LabelAuto}})
		writer.Authorize(t.Context(), read)
		writer.Record(read, Result{Text: `{"rep":"lee@partner.example"}`})

		readers, labelled := label, writers.Refine != nil
		if labelled {
			readers = Config{}
		}
		reader := JoinSession(readers, &listStore{entries: written.entries}, "")
		if d := reader.Authorize(t.Context(), Call{Tool: "send_email", Args: []byte(`{"to":"lee@partner.example"}`)}); d.Allowed() != labelled {
			t.Errorf("with the writer's label %v: %s", labelled, d.Explain())
		}
	}
}
