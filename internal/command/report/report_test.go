package report

import (
	"strings"
	"testing"
)

func TestEveryInsertionIsEscaped(t *testing.T) {
	for _, source := range []string{
		`{{index . 0}}`,
		`{{range .}}{{.}}{{end}}`,
		`{{if .}}{{join . ""}}{{end}}`,
		`{{if not .}}{{else if .}}{{index . 0}}{{end}}`,
		`{{with index . 0}}{{.}}{{end}}`,
		`{{with ""}}{{else}}{{index . 0}}{{end}}`,
		`{{range slice . 1}}{{else}}{{index . 0}}{{end}}`,
		`{{$all := .}}{{index $all 0}}`,
		`{{define "part"}}{{.}}{{end}}{{template "part" index . 0}}`,
	} {
		var out strings.Builder
		if err := Write(&out, source, []string{"a\n\x1b[2J\u202e"}, nil); err != nil || out.String() != `a\n\u001b[2J\u202e` {
			t.Errorf("%s gave %q, %v", source, &out, err)
		}
	}
}

func TestSafeTextKeepsItsColours(t *testing.T) {
	var out strings.Builder
	if err := Write(&out, "{{.}}", Safe("\x1b[1m"), nil); err != nil || out.String() != "\x1b[1m" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestAFailureWritesNothing(t *testing.T) {
	var out strings.Builder
	if err := Write(&out, "start {{index . 1}}", []string{}, nil); err == nil || out.Len() > 0 {
		t.Errorf("got %q, %v", &out, err)
	}
}
