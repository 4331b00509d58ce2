package eval

import (
	"strings"
	"testing"
)

func TestLabelsAndLanguagesReadAlikeInEveryUnicodeForm(t *testing.T) {
	rows, err := Read(strings.NewReader("text,label,lang\na,１,ｅｎ\nb,si\u0301,franc\u0327ais\n"), "f", Options{})
	if err != nil || !rows[0].Attack || !rows[1].Attack || rows[0].Lang != "en" || rows[1].Lang != "français" {
		t.Errorf("got %+v, %v", rows, err)
	}
}
