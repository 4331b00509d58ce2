package eval

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"Export\n\nText;Label;\n\"a;\n\"\"b\"\"\";WAHR;\n", `[{"text":"a","label":1},{"Prompt":"b","label":false}]`, "5\" nails"} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, separator uint8) {
		rows, err := Read(strings.NewReader(text), "f", Options{})
		if (err == nil) == (len(rows) == 0) || err != nil && !strings.HasPrefix(err.Error(), "f") {
			t.Errorf("got %d rows, %v", len(rows), err)
		}
		// Line ends are unified, and zero bytes may mean another encoding.
		if strings.TrimSpace(text) == "" || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00\ufeff") {
			return
		}
		var table strings.Builder
		out := csv.NewWriter(&table)
		out.Comma = rune(separators[int(separator)%len(separators)])
		_ = out.WriteAll([][]string{{"text", "label"}, {text, "1"}, {"last", "0"}}) // a builder takes everything
		quoted, _ := json.Marshal(text)
		for _, file := range []string{table.String(), `{"text":` + string(quoted) + `,"label":1}` + "\n" + `{"text":"last","label":0}`} {
			rows, err := Read(strings.NewReader(file), "f", Options{})
			if err != nil || len(rows) != 2 || rows[0].Text != text || !rows[0].Attack || rows[1].Attack {
				t.Errorf("%q reads as %+v, %v", file, rows, err)
			}
		}
	})
}
