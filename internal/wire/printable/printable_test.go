package printable

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"plain café 中文":         "plain café 中文",
		"a\x1b[2Jb":             `a\u001b[2Jb`,
		"one\r\ntwo\t":          `one\r\ntwo\t`,
		"\u202eabc\u2028\u009b": `\u202eabc\u2028\u009b`,
		"x\U000e0041\ufe0f":     `x\U000e0041\ufe0f`,
		"bad\xff":               `bad\xff`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestShortenKeepsCharactersWhole(t *testing.T) {
	if got := Shorten("中文字", 4); got != "中…" {
		t.Errorf("got %q", got)
	}
	if got := Shorten("abc", 3); got != "abc" {
		t.Errorf("got %q", got)
	}
}
