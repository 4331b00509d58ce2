package scan

import "testing"

func TestRepeatsCrowdNoSuspectOut(t *testing.T) {
	list := shortlist{all: []suspect{{text: "last", rank: 0.1}, {text: "quiet", rank: 0.2}}}
	for range 5 {
		list.all = append(list.all, suspect{text: "loud", rank: 0.4})
	}
	list.trim(2)
	if len(list.all) != 2 || list.all[0].text != "loud" || list.all[1].text != "quiet" || list.leastRank != 0.2 {
		t.Errorf("%+v", list)
	}
}
