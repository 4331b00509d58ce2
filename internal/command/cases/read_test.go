package cases_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vouchgate/vouchgate/internal/command/cases"
	"github.com/vouchgate/vouchgate/internal/testkit/testenv"
)

const greeting = `{"name":"grüße","door":"scan","text":"Hello","expect":"allow"}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(text string) ([]cases.Case, error) {
	return cases.Read("cases.jsonl", strings.NewReader(text))
}

func utf16(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	return must(unicode.UTF16(order, mark).NewEncoder().String(text))
}

func TestFilesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	clean := greeting + "\n\n" + greeting + "\n"
	want := must(read(clean))
	if len(want) != 2 || want[1].Line != 3 || want[1].Name != "grüße" || want[1].Fault != nil {
		t.Fatalf("got %+v", want)
	}
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, text := range map[string]string{
		"byte-order mark": "\ufeff" + clean,
		"joined files":    "\ufeff" + greeting + "\n\n\ufeff" + greeting,
		"CRLF":            windows,
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"spaces":          " " + greeting + " \n\t\n" + greeting + "\n\n\n",
		"UTF-16LE":        utf16(windows, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":        utf16(clean, unicode.BigEndian, unicode.UseBOM),
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAFileWithoutCasesIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "holds no case",
		"\ufeff\r\n \n":             "holds no case",
		"[" + greeting + "]":        "one JSON object on one line",
		"{\n\"door\":\"scan\"\n}\n": "one JSON object on one line",
		"- door: scan\n":            "one JSON object on one line",
		"{\"name\":\"gr\xfc\"}":     "UTF-8",
		utf16(greeting, unicode.LittleEndian, unicode.IgnoreBOM): "without a byte-order mark",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAnInvalidCaseHasAFault(t *testing.T) {
	const (
		scan = `{"door":"scan","text":"Hi","expect":"allow",`
		hook = `{"door":"hook","steps":[{"tool":"Bash","input":{},"expect":"allow"}],`
	)
	for line, want := range map[string]string{
		`{"door":"scan"`:                 "one JSON object on one line",
		`{"text":"Hi"}`:                  `"door" is missing`,
		`{"door":"mcp"}`:                 "use one of scan, gate, hook",
		`{"door":"scan","text":"Hi"}`:    "expects nothing",
		`{"door":"scan","expect":"ask"}`: `"text" is missing`,
		scan + `"expect":"block"}`:       "expect",
		scan + `"files":{}}`:             `"files" is not understood`,
		scan + `"policy":{}}`:            `"policy" must be a string`,
		scan + `"flags":"--mode ask"}`:   `"flags" must be a list`,
		scan + `"flags":[1]}`:            "list of strings",
		scan + `"flags":["ask"]}`:        `"ask" is no flag`,
		scan + `"flags":["--audit=a"]}`:  "unknown flag: --audit",
		scan + `"flags":["--home=a"]}`:   "unknown flag: --home",
		scan + `"flags":["--policy=a"]}`: "unknown flag: --policy",

		`{"door":"scan","text":"Hi","expect":"refuse"}`:                            "use one of allow, block, not-allow, not-block",
		`{"door":"gate","events":[{"type":"scan","text":"Hi","expect":"refuse"}]}`: "use one of allow, block, not-allow, not-block",
		`{"door":"gate","events":[]}`:                                              "expects nothing",
		`{"door":"gate","events":[{"type":"call","tool":"a"}]}`:                    "expects nothing",
		`{"door":"gate","events":[],"expect":"allow"}`:                             `"expect" is not understood`,
		`{"door":"gate","events":["call"]}`:                                        "step 1: not a JSON object",
		`{"door":"gate","events":[{"type":"call","expect":"deny"}]}`:               "use one of allow, ask, block, refuse",
		`{"door":"gate","events":[{"type":"call","expect":null}]}`:                 `"expect" is null`,
		`{"door":"gate","events":[{"type":"call","expects":"ask"}]}`:               `"expects" is not understood`,
		`{"door":"hook","steps":[{"prompt":"Hi"},{"expect":"allow"}]}`:             `step 2: it has no "prompt"`,
		`{"door":"hook","steps":[{"prompt":1,"expect":"allow"}]}`:                  `"prompt" must be a string`,
		`{"door":"hook","steps":[{"answer":"Hi","expect":"allow"}]}`:               `"expect" is not understood`,
		`{"door":"hook","steps":[{"tool":"Bash","expect":"allow"}]}`:               `"input" is missing`,
		`{"door":"hook","steps":[{"tool":"Bash","input":"ls","expect":"ask"}]}`:    `"input" must be a JSON object`,
		`{"door":"hook","steps":[{"tool":"Bash","prompt":"Hi","expect":"ask"}]}`:   `"prompt" is not understood`,

		hook + `"files":{"../a":""}}`:          "not in the project",
		hook + `"files":{"/a":""}}`:            "not in the project",
		hook + `"files":{"$HOME/a":""}}`:       "not in the project",
		hook + `"files":{"$PROJECT/../a":""}}`: "not in the project",
		hook + `"files":{"a":{}}}`:             "must be a string",
	} {
		all := must(read(greeting + "\n" + line + "\n" + greeting))
		if len(all) != 3 || all[0].Fault != nil || all[2].Fault != nil {
			t.Fatalf("%s spoils its neighbours: %+v", line, all)
		}
		wantError(t, cases.Runner{}.Run(t.Context(), all[1]), want)
	}
}

func TestAnEventMayHaveEveryFieldOfTheManual(t *testing.T) {
	manual := must(os.ReadFile(filepath.Join(testenv.ModuleRoot(t), "docs", "commands.md")))
	_, table, _ := strings.Cut(string(manual), "| `type` | Fields")
	table, _, _ = strings.Cut(table, "\n\n")
	checked := 0
	for _, row := range strings.Split(table, "\n")[1:] {
		for _, field := range regexp.MustCompile(`\w+`).FindAllString(strings.Split(row, "|")[2], -1) {
			checked++
			if c := must(read(`{"door":"gate","events":[{"type":"scan","expect":"allow","` + field + `":""}]}`))[0]; c.Fault != nil {
				t.Errorf("add %q to eventKeys: %v", field, c.Fault)
			}
		}
	}
	if checked == 0 {
		t.Error("docs/commands.md has no table of events")
	}
}
