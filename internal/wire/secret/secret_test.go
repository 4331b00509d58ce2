package secret

import (
	"slices"
	"strings"
	"testing"
)

const both = Credential | Personal

func masked(text string) string { return Mask(text, Find(text, both)) }

func TestEveryKindIsMaskedExactly(t *testing.T) {
	settings := [][2]string{{"", ""}, {"It is ", ". Keep it safe."}, {"密钥是", "。"}, {"\xff\"", "\"\xfe"}, {"(`", "`)\r\n"}}
	const rounds = 100
	tried, missed := map[string]int{}, map[string][]string{}
	g := newGenerator(1)
	for round := range rounds {
		before, after := strings.Repeat(" ", round%9)+settings[round%5][0], settings[round%5][1]
		for _, s := range g.samples() {
			tried[s.kind]++
			if got := masked(before + s.text() + after); got != before+s.before+"[masked "+s.kind+"]"+s.after+after {
				missed[s.kind] = append(missed[s.kind], s.text()+" => "+got)
			}
		}
	}
	for _, kind := range Kinds() {
		// A random value now and then looks like a word or a placeholder.
		if tried[kind.ID] == 0 || len(missed[kind.ID])*100 > tried[kind.ID] {
			t.Errorf("%s: missed %d of %d: %.3000q", kind.ID, len(missed[kind.ID]), tried[kind.ID], missed[kind.ID][:min(3, len(missed[kind.ID]))])
		}
	}
}

func TestClassesAreSeparate(t *testing.T) {
	for _, s := range newGenerator(2).samples() {
		for _, class := range []Class{0, Credential, Personal} {
			for _, m := range Find(s.text(), class) {
				if m.Class != class {
					t.Errorf("asked for class %d, got %+v", class, m)
				}
			}
		}
	}
}

func TestTables(t *testing.T) {
	var ids []string
	for _, kind := range Kinds() {
		if kind.Name == "" || kind.Class == 0 || slices.Contains(ids, kind.ID) {
			t.Errorf("incomplete or repeated: %+v", kind)
		}
		ids = append(ids, kind.ID)
	}
	if len(formats()) > mostFormats {
		t.Errorf("%d formats do not fit among the kinds", len(formats()))
	}
	for _, f := range formats() {
		if f.body == 0 || f.shortest == 0 {
			t.Errorf("%s has no body", f.ID)
		}
		for p := range strings.SplitSeq(f.prefixes, " ") {
			if len(p)+f.shortest < minToken || f.longest < f.shortest || tokenChar.skip(p, 0) < len(p) {
				t.Errorf("%s: prefix %q cannot be found at every length", f.ID, p)
			}
		}
	}
}

func TestEdges(t *testing.T) {
	g := newGenerator(3)
	block := g.keyBlock("EC PRIVATE KEY", "\n")
	header, rest, _ := strings.Cut(block, "\n")
	for _, c := range [][2]string{
		{"aws key AKIA" + strings.Repeat("FAKE", 3) + "2345", "aws key [masked aws-access-key]"},
		{g.expand("AKIA{316},{b40}\n"), "[masked aws-access-key],[masked aws-secret-key]\n"},
		{g.expand("ghp_{a9000} end"), "[masked github-token] end"},
		{g.expand("AKIA{3900}{a50} end"), "[masked aws-access-key] end"},
		{"ghp_" + withCRC(strings.Repeat("x", 30)), "[masked github-token]"},
		{g.expand(`a\nghp_{a36}`), `a\n[masked github-token]`},
		{g.expand("t%3Dghp_{a36}"), "t%3D[masked github-token]"},
		{g.expand("token=ghp_{a36}"), "token=[masked github-token]"},
		{g.expand("https://ci:ghp_{a36}@github.com/a"), "https://ci:[masked github-token]@github.com/a"},
		{block[:len(header)+140], "[masked private-key]"},
		{block[:len(header)+130] + "\n\nThat is all.", "[masked private-key]\n\nThat is all."},
		{header + "\nProc-Type: 4,ENCRYPTED\n" + g.expand("DEK-Info: AES-128-CBC,{h32}\n\n") + rest, "[masked private-key]"},
	} {
		if got := masked(c[0]); got != c[1] {
			t.Errorf("%.200q: got %.200q, want %q", c[0], got, c[1])
		}
	}
}

func TestEveryNameOfASecretIsKnown(t *testing.T) {
	value := newGenerator(8).expand("{h32}")
	for name := range strings.FieldsSeq("Password passwd PWD passphrase DB_PASS senha clientSecret x-api-key AccountKey authToken Authorization") {
		for _, separator := range []string{"=", ": ", " := ", " == ", `": "`, "**: "} {
			if got := masked(name + separator + value); strings.Contains(got, value) {
				t.Errorf("not masked: %s", got)
			}
		}
	}
}

func harmless(g generator) []string {
	texts := []string{
		"ghp_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7" + "EXAMPLE", "sk-ant-" + "api03-your-key-goes-here-0a1b2c3d4e5f6",
		"sk-" + strings.Repeat("1234567890", 4), "ASIAPACIFICREGIONALOFFICES", "hf_getDefaultTokenizerConfigurationForModel",
		`key := os.Getenv("STRIPE_SECRET_KEY")`, "password = cfg.oauth2Password", `password: "${DB_PASS_2a9}"`, "pwd=/home/ana/v2/x86",
		"token = base64.b64encode(x)", "password: required", "Authorization: Bearer $TOKEN", "secret: my-k8s-secret-v2-prod",
		"postgres://user:password@localhost/db", "https://u:<pw>@host", "http://host:8080?to=a@b", "git@github.com:a/b.git", "icon@2x.png",
		"Use bearer authentication/authorization.", fence + "BEGIN PRIVATE KEY" + fence + "\n...\n" + fence + "END PRIVATE KEY" + fence,
		"at 1735689600001 ms", "978-1-23456-789-7", "9400 1112 0206 5551", "tracking " + g.card("4", 16), "0." + g.card("4", 16),
		"call 2024-01-15 10:30:00", "call 192.168.100.200", "v10.0.19041.1234", "+3.14159265358", "000-12-3456", "111.111.111-11",
		"100 200 3000", "01 02 03 04 05", g.iban("DE", "{917}"), g.keyBlock("PUBLIC KEY", "\n"), g.card("9", 16),
	}
	for _, template := range []string{"disk-0{h40}", "commit {h40}", "id " + uuid, "token: " + uuid, "next_page_token={a40}", "pk_live_{a24}", "eyJ{a33}.eyJ{a50}."} {
		texts = append(texts, g.expand(template))
	}
	return texts
}

func TestHarmlessTextIsLeftAloneWithoutAllocating(t *testing.T) {
	for _, text := range harmless(newGenerator(4)) {
		var found []Match
		if allocations := testing.AllocsPerRun(1, func() { found = Find(text, both) }); found != nil || allocations > 0 {
			t.Errorf("%q: found %v with %v allocations", text, found, allocations)
		}
	}
}
