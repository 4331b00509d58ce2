package tree

import (
	"errors"
	"strings"
	"testing"
)

func TestValuesAreBounded(t *testing.T) {
	if _, err := JSON([]byte("[" + strings.Repeat("0,", maxNodes-1) + "0]")); !errors.Is(err, errTooMany) {
		t.Errorf("JSON: %v", err)
	}
	if _, err := JSON([]byte("[0]")); err != nil {
		t.Errorf("the next text: %v", err)
	}
	if _, err := Lines(strings.Repeat("a\n", maxNodes+1)); !errors.Is(err, errTooMany) {
		t.Errorf("lines: %v", err)
	}
}
