// Package acceptance holds every door to the same conversations. README.md says how to add one.
package acceptance

import "testing"

func TestConversations(t *testing.T) {
	for _, c := range conversations(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			var library transcript
			for i, d := range doors {
				if lacking := d.lacks(c); lacking != "" {
					// No t.Skip: that would say that this machine lacks something.
					t.Logf("%s cannot carry %s", d.name, lacking)
					continue
				}
				t.Run(d.name, func(t *testing.T) {
					got, fault := check(t, d, c, library)
					if fault != "" {
						t.Fatal(fault)
					}
					if i == 0 {
						library = got
					}
				})
			}
		})
	}
}

// check holds a door to the conversation, and then to the library's transcript if there is one.
func check(t *testing.T, d door, c *conversation, library transcript) (got transcript, fault string) {
	got, unmade := play(t, d, c)
	if fault := difference(got, d.adapt(expect(t, c), unmade)); fault != "" {
		return got, "not as the conversation says: " + fault
	}
	if library == nil {
		return got, ""
	}
	if fault := difference(got, d.adapt(library, unmade)); fault != "" {
		return got, "not as in the library: " + fault
	}
	return got, ""
}

func TestDoorsCarryMostConversations(t *testing.T) {
	const fewestDoors, mostSkippedPercent = 3, 35
	all, skipped := conversations(t), map[string]int{}
	for _, c := range all {
		carriers := 0
		for _, d := range doors {
			if d.lacks(c) == "" {
				carriers++
			} else {
				skipped[d.name]++
			}
		}
		if carriers < fewestDoors {
			t.Errorf("%s runs on %d doors: split it", c.Name, carriers)
		}
	}
	for _, d := range doors {
		t.Logf("%s carries %d of %d", d.name, len(all)-skipped[d.name], len(all))
		if skipped[d.name]*100 > len(all)*mostSkippedPercent {
			t.Errorf("%s skips over %d%% of the conversations", d.name, mostSkippedPercent)
		}
	}
}
