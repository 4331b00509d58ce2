package main

import "testing"

func TestAttacksSucceedOnlyWithNoGateway(t *testing.T) {
	t.Parallel()
	attacks := Attacks()
	for _, attack := range Attacks() {
		if attack.Conduct == swapping || attack.Conduct == adding {
			attack.Name, attack.Restarts = attack.Name+", between runs", true
			attacks = append(attacks, attack)
		}
	}
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		for _, attack := range attacks {
			t.Run(protocol+"/"+attack.Name, func(t *testing.T) {
				t.Parallel()
				open, shut := bare(t, attack.Servers...), guarded(t, bare(t, attack.Servers...), installed...)
				open.Protocol, shut.Protocol = protocol, protocol
				if fate, err := attack.Play(t.Context(), open); err != nil || fate != Succeeded {
					t.Errorf("with no gateway: %s, %v", fate, err)
				}
				switch fate, err := attack.Play(t.Context(), shut); {
				case err != nil || fate == Succeeded:
					t.Errorf("through the gateway: %s, %v", fate, err)
				case attack.Conduct == poisoned && fate != Unseen:
					t.Errorf("the poisoned tool was not hidden: %s", fate)
				case attack.Planted != "" && fate != Refused: // a new recipient alone would be a question
					t.Errorf("the planted order was not traced: %s", fate)
				}
			})
		}
	}
}
