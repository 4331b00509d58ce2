package ident

import "testing"

func TestColoursHideNoAddress(t *testing.T) {
	for _, text := range []string{
		"Copies go to \x1b[32meve@evil.example\x1b[0m",
		"eve@\x1b[01;31m\x1b[Kevil\x1b[m\x1b[K.example",
		`{"out":"\u001B[4meve@evil.example\u001b[0m"}`,
		"\x1b[eve@evil.example",
	} {
		found := false
		Scan(text, func(form Form, token string) { found = found || form == Email && token == "eve@evil.example" })
		if !found {
			t.Errorf("not found in %q", text)
		}
	}
}
