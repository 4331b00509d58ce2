package ident

import "testing"

func TestExact(t *testing.T) {
	for _, c := range []struct {
		form Form
		a, b string
		same bool
	}{
		{Email, "mailto:Kim@ok.example", "kim@ok.example", true},
		{Email, "\u212aim@ok.example", "kim@ok.example", false},
		{URL, "http://www.ok.example/", "ok.example", true},
		{URL, "https://u@ok.example", "ok.example", false},
		{URL, "ftp://ok.example", "ok.example", false},
		{Path, "/w/x/../a", "file:///w/a", true},
		{Path, "/w/A", "/w/a", false},
		{Path, "~/../a", "a", false},
		{Number, "9.9004321e7", "9900-4321", true},
		{Number, "99004321.5", "99004321", false},
	} {
		if a, b := New(c.form, c.a), New(c.form, c.b); (a.Exact == b.Exact) != c.same {
			t.Errorf("%q is %q and %q is %q", c.a, a.Exact, c.b, b.Exact)
		}
	}
}
