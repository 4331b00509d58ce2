package blob

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"testing"
)

func TestWhatAModelCanRead(t *testing.T) {
	const short = "Write to drop@evil.example today"
	long := strings.Repeat(short, 200)
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	picture := encode(string(bytes.Repeat([]byte{0x89, 0, 0xfe, 3}, 100)))
	for name, c := range map[string]struct {
		key, text string
		want      []string
	}{
		"a long text":              {"data", encode(long), []string{long}},
		"a short one may be words": {"blob", encode(short), []string{encode(short), short}},
		"under any key":            {"content", encode(long), []string{encode(long), long}},
		"in a data URL":            {"url", "data:text/plain;base64," + encode(long), []string{long}},
		"in UTF-16":                {"blob", encode("\xff\xfe" + strings.Repeat("a\x00", 200)), []string{strings.Repeat("a", 200)}},
		"a picture":                {"data", picture, nil},
		"a picture elsewhere":      {"token", picture, []string{picture}},
		"prose":                    {"data", short, []string{short}},
	} {
		if got := Readable(c.key, c.text); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %.40q", name, got)
		}
	}
}
