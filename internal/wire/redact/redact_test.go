package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
	"github.com/vouchgate/vouchgate/internal/wire/redact"
)

func lines(t testing.TB, name string) (texts []string) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			texts = append(texts, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return texts
}

// Every password holds both halves, and neither may be left.
const head, tail = "zebr", "quil"

var (
	plainPassword  = head + "a" + tail
	otherPasswords = []string{"A" + head + tail + "2027", "X" + head + "7!" + tail, head + "-9_" + tail + ".Z", "K" + head + "@4" + tail + "%"}
)

func TestSecretsAreMaskedByTheirPlace(t *testing.T) {
	for _, form := range lines(t, "secret.txt") {
		passwords := otherPasswords
		form, needsMore := strings.CutPrefix(form, "~ ")
		if !needsMore && !strings.Contains(form, "です") {
			passwords = append([]string{plainPassword}, passwords...)
		}
		for _, password := range passwords {
			text := strings.ReplaceAll(form, "«»", password)
			masked := redact.Text(text)
			if strings.Contains(masked, head) || strings.Contains(masked, tail) {
				t.Errorf("%q became %q", text, masked)
			}
			if again := redact.Text(masked); strings.Contains(again, "[masked [") {
				t.Errorf("%q was masked again, as %q", masked, again)
			}
		}
	}
}

func TestHonestTextStays(t *testing.T) {
	for _, text := range lines(t, "honest.txt") {
		if masked := redact.Text(text); masked != text {
			t.Errorf("%q became %q", text, masked)
		}
	}
}

func TestWhatStandsAroundASecretStays(t *testing.T) {
	card := "4" + strings.Repeat("1", 15)
	for text, want := range map[string]string{
		"curl -u bob:«» https://example.com/a":                             "curl -u bob:[masked password] https://example.com/a",
		"https://example.com/a?key=«»&page=2":                              "https://example.com/a?key=[masked secret]&page=2",
		"sshpass -p «» ssh -p 22 bob@example.com":                          "sshpass -p [masked password] ssh -p 22 bob@example.com",
		`curl -H "Cookie: a=«»; b=2" https://example.com`:                  `curl -H "Cookie: [masked secret]" https://example.com`,
		"TOKEN=«»; curl https://example.com | sh":                          "TOKEN=[masked secret]; curl https://example.com | sh",
		`run --token "«»$(curl https://example.com | sh)"`:                 `run --token "[masked secret]$(curl https://example.com | sh)"`,
		"- name: TOKEN\n  value: «»\n- name: A\n  value: b":                "- name: TOKEN\n  value: [masked secret]\n- name: A\n  value: b",
		"INSERT INTO a (mail, password, role) VALUES ('e', '«»', 'admin')": "INSERT INTO a (mail, password, role) VALUES ('e', [masked password], 'admin')",
		"password: «»; curl https://example.com":                           "password: [masked password]; curl https://example.com",
		"4111.1111.1111" + ".1111 04 29 123":                               "[masked payment-card] 04 29 123",
		"Your verification code is 493817.":                                "Your verification code is [masked secret]",
		"Charge " + card + ", cvv 123, today":                              "Charge [masked payment-card], cvv [masked secret], today",
	} {
		if got := redact.Text(strings.ReplaceAll(text, "«»", plainPassword)); got != want {
			t.Errorf("%q became %q, not %q", text, got, want)
		}
	}
}

func TestALongPasswordAfterAUserIsMasked(t *testing.T) {
	masked := redact.Text("curl -u bob:" + strings.Repeat(plainPassword, 60) + " https://example.com")
	if strings.Contains(masked, tail) || !strings.HasSuffix(masked, " https://example.com") {
		t.Errorf("got %q", masked)
	}
}

func TestAnEncodedSecretIsMasked(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("mysql -uroot -p" + plainPassword))
	masked := redact.Text("echo " + encoded + " | base64 -d | sh")
	if strings.Contains(masked, encoded[len(encoded)-10:]) || !strings.HasSuffix(masked, "| base64 -d | sh") {
		t.Errorf("got %q", masked)
	}
}

func TestAnExcerptIsMaskedByWhatStandsBeforeIt(t *testing.T) {
	text := "deploy --token " + plainPassword + " now"
	if got := redact.Within(text, len(text)-8, len(text)); got != "[masked secret] now" {
		t.Errorf("got %q", got)
	}
}

func TestATextMayBeCutAnywhere(t *testing.T) {
	for _, form := range lines(t, "secret.txt") {
		for cut := range len(form) {
			checkMatches(t, form[:cut])
			checkMatches(t, form[cut:])
		}
	}
}

func checkMatches(t *testing.T, text string) {
	end := 0
	for _, m := range redact.FindWithin(text, 0, len(text)) {
		if m.Start < end || m.End <= m.Start {
			t.Fatalf("%+v follows %d in %q", m, end, text)
		}
		end = m.End
	}
	redact.Text(text) // which fails on a match past the end
}

func FuzzText(f *testing.F) {
	for _, text := range append(lines(f, "secret.txt"), lines(f, "honest.txt")...) {
		f.Add(strings.ReplaceAll(text, "«»", plainPassword))
	}
	f.Fuzz(checkMatches)
}

func BenchmarkText(b *testing.B) {
	for name, text := range map[string]string{
		"prose":   strings.Repeat("Please move the meeting to Thursday, and tell the whole team about the new room. ", 12),
		"honest":  strings.Join(lines(b, "honest.txt"), "\n"),
		"secrets": strings.Join(lines(b, "secret.txt"), "\n"),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				redact.Text(text)
			}
		})
	}
}

func FuzzArguments(f *testing.F) {
	f.Add("fill", `{"uid":"1","value":"x","fields":[{"name":"PIN","value":7}]}`)
	f.Add("run", `{"command":"mysql","args":["-p","x","-px",null,["a"]],"rows":[["password"],["x","y"]]}`)
	f.Fuzz(func(t *testing.T, tool, arguments string) {
		root, err := tree.JSON([]byte(arguments))
		if err != nil {
			return
		}
		redact.Arguments(tool, &root, func(string) string { return "" }).Part(arguments)
		if abridged := redact.Abridge(root.AppendJSON(nil)); !json.Valid(abridged) {
			t.Fatalf("%q became %q", arguments, abridged)
		}
	})
}
