package printable

import (
	"strings"
	"testing"
)

func TestJSONEscapesAtEveryPlace(t *testing.T) {
	for raw, want := range map[string]string{
		"\x00": `\u0000`, "\x1f": `\u001f`, "\x7f": `\u007f`, "\xff": `\ufffd`, "\u009b": `\u009b`, "\ufe0f": `\ufe0f`,
		"\U000e0041": `\udb40\udc41`, " ": " ", "~": "~", "é": "é", "😀": "😀",
	} {
		for n := range 20 {
			plain := strings.Repeat("a", n)
			if got := string(JSON([]byte(plain + raw + plain + raw))); got != plain+want+plain+want {
				t.Errorf("%q after %d bytes: %q", raw, n, got)
			}
		}
	}
}
