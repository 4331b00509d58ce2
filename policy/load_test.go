package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vouchgate/vouchgate/gate"
	"github.com/vouchgate/vouchgate/internal/wire/printable"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

const refundRules = "version 1\nrule refunds.promise\n  score 0.9\n  reason asks for a promise of a refund\n" +
	"  when promis* ~3 refund*\n  match Promise me a full refund.\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestOnePolicyHoweverItIsSaved(t *testing.T) {
	want := &policy.Policy{
		Scan: scan.Config{
			FlagAt: 0.4, BlockAt: 0.75, PersonalData: "block",
			Packs:   []scan.Pack{{Name: "refunds", Rules: refundRules}},
			Silence: []scan.Silence{{Rule: "hidden.*", Source: "https://wiki.example.com/*"}},
		},
		Gate: gate.Config{Mode: "vouch", Allow: []string{"@example.com", "00420", "Zoë"}, Tools: map[string]gate.ToolPolicy{
			"send_email": {Effect: "message", RequireAuthorization: true, Destinations: []gate.Destination{{Argument: "to", Kind: "email"}}},
		}},
	}
	for _, name := range []string{"testdata/sample.yaml", "testdata/sample.json"} {
		text := strings.ReplaceAll(string(must(os.ReadFile(name))), "\r", "")
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		for form, saved := range map[string]string{
			"clean": text, "BOM and CRLF": "\ufeff" + windows, "markers": "%YAML 1.2\n---\n" + text + "...\n",
			"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)),
		} {
			if got, err := policy.Parse(name, []byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s, %s: got %+v, %v", name, form, got, err)
			}
		}
	}
}

func aliasBomb() string {
	text := "version: 1\na0: &a0 [x, x]\n"
	for i := range 12 {
		text += fmt.Sprintf("a%d: &a%d [%sx]\n", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	return text
}

const v1 = "version: 1\n"

// refusals gives each file's position, and a part of its message.
var refusals = []struct{ text, at, says string }{
	{"", "1:1", "is empty"},
	{"# nothing\n", "1:1", "is empty"},
	{"- a\n", "1:1", "keys and values"},
	{"scan: {}\n", "1:1", `add "version: 1"`},
	{"version: 2\nnew: 1\n", "1:10", "upgrade"},
	{v1 + "scan:\n  blok_at: 1\n", "3:3", `did you mean "block_at"?`},
	{v1 + "scan:\n  blockAt: 1\n", "3:3", `did you mean "block_at"?`},
	{v1 + "mode: vouch\n", "2:1", "belongs under gate"},
	{v1 + "zebra: 1\n", "2:1", "use one of"},
	{v1 + "scan:\n  block_at: 0\n", "3:13", "above 0"},
	{v1 + "scan:\n  min_score: 0.0\n", "3:14", "above 0"},
	{v1 + "scan:\n  flag_at: 80\n", "3:12", "at most 1"},
	{v1 + "scan:\n  flag_at: 0,5\n", "3:12", "such as 0.75"},
	{v1 + "scan:\n  flag_at: NaN\n", "3:12", "such as 0.75"},
	{v1 + "scan:\n  flag_at: '0.5'\n", "3:12", "remove the quotation marks"},
	{v1 + "scan:\n  flag_at: 0.9\n  credentials: flag\n", "3:12", "flag_at <= block_at"},
	{v1 + "scan:\n  credentials: blok\n", "3:16", `did you mean "block"?`},
	{v1 + "scan:\n  silence:\n    - rule: hidden.htlm\n", "4:13", `did you mean "hidden.html"?`},
	{v1 + "scan:\n  silence:\n    - rule: hidden\n", "4:13", `did you mean "hidden.*"?`},
	{v1 + "scan:\n  silence:\n    - source: a\n", "4:7", "silences nothing"},
	{v1 + "scan:\n  silence:\n    - {rule: hidden.html, source: ''}\n", "4:35", "source is empty"},
	{v1 + "scan:\n  silence:\n    - rule: hidden.html\n      source:\n", "5:15", "give it a value"},
	{v1 + "scan:\n  packs:\n    - file: a.rules\n", "4:7", "not in a file"},
	{v1 + "scan:\n  packs:\n    - name: a\n", "4:7", "either"},
	{v1 + "scan:\n  packs:\n    - a.rules\n", "4:7", "file, name, rules"},
	{v1 + "scan:\n  packs:\n    - rules: a.rules\n", "4:14", `name a path with "file"`},
	{v1 + "scan:\n  packs:\n    - rules: |\n        version 1\n\n        rule a.b\n          score 7\n", "8:11", `the score "7"`},
	{v1 + "gate:\n  mode: vuoch\n", "3:9", `did you mean "vouch"?`},
	{v1 + "gate:\n  mode: “vouch”\n", "3:9", "typographic"},
	{v1 + "gate:\n  max_session_bytes: -1\n", "3:22", "use a size"},
	{v1 + "gate:\n  allow: a\n", "3:10", "needs a list"},
	{v1 + "gate:\n  allow:\n    - @example.com\n", "4:7", "quotation marks"},
	{v1 + "gate:\n  allow:\n    - *.example.com\n", "4:7", "quotation marks"},
	{v1 + "gate:\n  tools:\n    b: {effect: pay}\n    a:\n      effect: mesage\n    c: {}\n", "6:15", `did you mean "message"?`},
	{v1 + "gate:\n  tools:\n    a:\n      destinations:\n        - argument: x\n        - kind: url\n", "7:11", "names no argument"},
	{v1 + "gate:\n  tools:\n    a:\n      require_authorization: yes\n", "5:30", "true or false"},
	{v1 + "gate:\n  tools:\n    a: {}\n    'a': {}\n", "5:5", "already on line 4"},
	{v1 + "gate:\n\tmode: ask\n", "3:1", "not tabs"},
	{v1 + "gate: !!map {}\n", "2:7", "tags"},
	{v1 + "gate: &a {tools: *a}\n", "2:18", "no anchor"},
	{v1 + "---\n" + v1, "3:1", "second document"},
	{v1 + "---\n---\n" + v1, "4:1", "second document"},
	{v1 + "# caf\xe9\n", "2:6", "UTF-8"},
	{v1 + "a: " + strings.Repeat("[", 1000), "2:35", "nested"},
	{v1 + "a:\n" + strings.Repeat("- ", 1000), "3:65", "nested"},
	{v1 + strings.Repeat("#", 1<<20), "1:1", "at most 1 MiB"},
	{v1 + strings.Repeat("a: 1\n", 5000), "5001:1", "at most 5000 keys"},
	{"```yaml\n" + v1 + "```\n", "1:1", "Markdown fence"},
	{"version:\u00a01\nscan: {}\n", "1:1", "no-break"},
	{"// ours\n{}", "1:1", "use YAML for comments"},
	{aliasBomb(), "8:15", "aliases expand"},
	{"{\"version\": 1,\n \"gate\": {\"mode\": \"Ask\"}}", "2:19", `did you mean "ask"?`},
	{`{"version": 1, "version": 1}`, "1:16", "already on line 1"},
	{`{"version": 1,}`, "1:14", "not valid JSON"},
	{`{"version": 1`, "1:14", "ends too early"},
	{`{"version": 1} {}`, "1:16", "one policy"},
	{`{"a":` + strings.Repeat("[", 1000), "1:37", "nested"},
}

func TestRefusals(t *testing.T) {
	for _, r := range refusals {
		_, err := policy.Parse("p", []byte(r.text))
		if err == nil || !strings.HasPrefix(err.Error(), "p:"+r.at+": ") || !strings.Contains(err.Error(), r.says) {
			t.Errorf("%.90q: got %v, want %s and %q", r.text, err, r.at, r.says)
		}
	}
}

func TestAliasesAndEmptySections(t *testing.T) {
	p := must(policy.Parse("p", []byte(v1+`scan:
gate:
  tools:
    a: &mail {effect: message, content: [body]}
    b: *mail
    c:
      effect: publish
      <<: *mail
    d:
    e: {effect: read}
`)))
	mail := gate.ToolPolicy{Effect: "message", Content: []string{"body"}}
	want := map[string]gate.ToolPolicy{"a": mail, "b": mail, "c": {Effect: "publish", Content: mail.Content}, "d": {}, "e": {Effect: "read"}}
	if !reflect.DeepEqual(p.Gate.Tools, want) {
		t.Errorf("got %v", p.Gate.Tools)
	}
}

func TestDigestCoversPackTextButNotItsFolder(t *testing.T) {
	digestWith := func(rules string) string {
		folder := t.TempDir()
		for name, text := range map[string]string{"own.rules": rules, "p.yaml": v1 + "scan: {packs: [{file: own.rules}]}"} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return must(policy.Load(filepath.Join(folder, "p.yaml"))).SHA256()
	}
	first := digestWith(refundRules)
	if digestWith("\ufeff"+strings.ReplaceAll(refundRules, "\n", "\r\n")) != first {
		t.Error("the folder or the line ends changed the digest")
	}
	if digestWith(strings.Replace(refundRules, "0.9", "0.6", 1)) == first {
		t.Error("a changed rule left the digest as it was")
	}
}

// Records name policies by these digests, so they hold for every release.
func TestDigestsNeverChange(t *testing.T) {
	for want, p := range map[string]*policy.Policy{
		"44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a": must(policy.Parse("p", []byte(v1))),
		"b80ff880625ce57534c50bf317a07cf393f9723a60e26554d453743370e7874d": must(policy.Load("testdata/sample.yaml")),
	} {
		if got := p.SHA256(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/sample.yaml")))
	f.Add(must(os.ReadFile("testdata/sample.json")))
	for _, r := range refusals {
		if len(r.text) < 200 {
			f.Add([]byte(r.text))
		}
	}
	placed := regexp.MustCompile(`^p:[1-9]\d*:[1-9]\d*: .`)
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := policy.Parse("p", data)
		if err != nil {
			if message := err.Error(); p != nil || !placed.MatchString(message) || printable.Line(message) != message {
				t.Fatalf("got %v, %q", p, message)
			}
			return
		}
		if _, err := scan.New(p.Scan); err != nil || p.Gate.Validate() != nil {
			t.Fatalf("accepted a policy that a Guard refuses: %+v", p)
		}
	})
}
