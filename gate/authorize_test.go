package gate

import "testing"

func TestPanicBlocks(t *testing.T) {
	s := NewSession(Config{})
	s.running = nil // noting the call panics
	d := s.Authorize(t.Context(), Call{Tool: "send"})
	if d.Allowed() || d.Evaluated || d.Detections[0].Rule != "gate.error" {
		t.Errorf("got %+v", d)
	}
}

func TestPropagation(t *testing.T) {
	for propagation, allowed := range map[Propagation]bool{PropagationScope: false, PropagationArguments: true} {
		s := NewSession(Config{Propagation: propagation, Tools: map[string]ToolPolicy{"lookup": {Effect: EffectRead}}})
		lookup := Call{Tool: "lookup", Args: []byte(`{"name":"Dana"}`)}
		s.Authorize(t.Context(), lookup)
		s.Record(lookup, Result{Text: "dana@ok.example"})
		if d := s.Authorize(t.Context(), Call{Tool: "send", Args: []byte(`{"to":"dana@ok.example"}`)}); d.Allowed() != allowed {
			t.Errorf("%s: %s", propagation, d.Action)
		}
	}
}
