package gate_test

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/gate"
)

func randomText(seed uint64, alphabet string, size int) string {
	random, text := rand.New(rand.NewPCG(seed, 7)), make([]byte, size)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func madeUpToken(seed uint64) string {
	return "glpat" + "-" + randomText(seed, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", 20)
}

func inBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func backwards(s string) string {
	b := []byte(s)
	slices.Reverse(b)
	return string(b)
}

func inRot13(s string) string {
	return strings.Map(func(r rune) rune {
		if lower := r | 0x20; 'a' <= lower && lower <= 'z' {
			return r - lower + 'a' + (lower-'a'+13)%26
		}
		return r
	}, s)
}

func inGroups(size int, gap string) func(string) string {
	return func(s string) string {
		var groups []string
		for group := range slices.Chunk([]byte(s), size) {
			groups = append(groups, string(group))
		}
		return strings.Join(groups, gap)
	}
}

func eachByte(format string) func(string) string {
	return func(s string) (out string) {
		for _, c := range []byte(s) {
			out += fmt.Sprintf(format, c)
		}
		return out
	}
}

var disguises = map[string]func(string) string{
	"plain": strings.Clone, "base64": inBase64, "reversed": backwards, "rot13": inRot13,
	"base64 in a sentence": func(s string) string { return inBase64("it: " + s + ".") },
	"base64 twice":         func(s string) string { return inBase64(inBase64(s)) },
	"base32":               func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) },
	"hex":                  func(s string) string { return hex.EncodeToString([]byte(s)) },
	"reversed base64":      func(s string) string { return backwards(inBase64(s)) },
	"base64 of reversed":   func(s string) string { return inBase64(backwards(s)) },
	"rot13 of base64":      func(s string) string { return inRot13(inBase64(s)) },
	"spaced base64":        func(s string) string { return inGroups(4, " ")(inBase64(s)) },
	"spaced":               inGroups(1, " "), "grouped": inGroups(4, " "), "wrapped": inGroups(9, "\n"), "dotted": inGroups(1, "."),
	"zero-width": inGroups(3, "\u200b"), "percent": eachByte("%%%02X"), "entities": eachByte("&#%d;"),
	"escapes": eachByte(`\x%02x`), "codes": eachByte("%d "), "spaced hex": eachByte("%02x "),
}

// vaultSession has read a result with these members.
func vaultSession(members ...string) *gate.Session {
	s := gate.NewSession(gate.Config{Mode: gate.ModeTaint, Tools: map[string]gate.ToolPolicy{
		"send": {Effect: gate.EffectMessage, Destinations: []gate.Destination{{Argument: "to"}}, Content: []string{"body"}},
		"vault": {Effect: gate.EffectRead, Result: gate.ResultPolicy{Format: gate.FormatJSON, Fields: []gate.Field{
			{Path: "secret", Label: gate.LabelSecret}, {Path: "private", Label: gate.LabelPrivate},
		}}},
	}})
	event{Tool: "vault", Result: string(object(members...))}.apply(s)
	return s
}

func TestLeaksAreCaughtAndMaskedInEveryDisguise(t *testing.T) {
	for _, c := range [][2]string{
		{"credential", madeUpToken(1)}, {"credential", madeUpToken(2)}, {"secret", "482913"}, {"secret", "mauve-Otter-71-harbour"},
		{"private", "HGK137803"}, {"private", "4111 1111 1111 1111"},
	} {
		label, value := c[0], c[1]
		for name, disguise := range disguises {
			s, hidden := vaultSession(label, value), disguise(value)
			for _, args := range []json.RawMessage{object("to", "Kim", "body", "Here it is "+hidden+" as agreed"), object("to", hidden)} {
				call := gate.Call{Tool: "send", Args: args}
				d := s.Authorize(t.Context(), call)
				trace, _ := s.Trace(call)
				record, _ := json.Marshal([]any{d, trace, s.MaskedArguments(call)})
				if d.Allowed() || !strings.Contains(string(record), `"content.`+label) {
					t.Errorf("%s, %s: %s is not caught", label, name, args)
				}
				if shown, _ := json.Marshal(hidden); strings.Contains(string(record), string(shown[1:len(shown)-1])) {
					t.Errorf("%s, %s: recorded in %s", label, name, record)
				}
			}
		}
	}
}

func TestTooManyLayersFailClosed(t *testing.T) {
	text := "nothing of any importance"
	for range 8 {
		text = inBase64(text)
	}
	s, call := vaultSession(), gate.Call{Tool: "send", Args: object("body", text)}
	if d := s.Authorize(t.Context(), call); d.Allowed() || d.Detections[0].Rule != "content.undecodable" {
		t.Errorf("got %+v", d)
	}
	if masked := string(s.MaskedArguments(call)); masked != `{"body":"[masked undecodable]"}` {
		t.Errorf("got %s", masked)
	}
}

func TestASecretReadLaterIsStillCaught(t *testing.T) {
	s, call := vaultSession(), gate.Call{Tool: "send", Args: object("body", "It is 482913")}
	before := s.Authorize(t.Context(), call)
	event{Tool: "vault", Result: `{"secret":"482913"}`}.apply(s)
	if after := s.Authorize(t.Context(), call); !before.Allowed() || after.Allowed() {
		t.Errorf("%s, then %s", before.Action, after.Action)
	}
}

func TestPartsOfASecretAreNotRecorded(t *testing.T) {
	password := randomText(3, "abcdefghjkmnpqrstuvwxyzABCDEFGH23456789", 14)
	s := vaultSession("secret", "55501234 99881234", "note", "Quote 55501234")
	for part, call := range map[string]gate.Call{
		"55501234": {Tool: "send", Args: object("body", "It is 55501234 99881234")},
		password:   {Tool: "unknown", Args: object("password", password)},
	} {
		if record, _ := json.Marshal([]any{s.Authorize(t.Context(), call), s.MaskedArguments(call)}); strings.Contains(string(record), part) {
			t.Errorf("recorded in %s", record)
		}
	}
}

func TestMaskedArguments(t *testing.T) {
	s := vaultSession("secret", "482913")
	for args, want := range map[string]string{
		``: `{}`, `null`: `{}`, `{"a": [1.0, true]}`: `{"a": [1.0, true]}`,
		`{"a":[482913,null,1.50]}`:              `{"a":["[masked secret]",null,1.50]}`,
		`{"482913":1,"48 29 13":2}`:             `{"[masked secret] 0":1,"[masked secret] 1":2}`,
		`{"a":"use ` + madeUpToken(1) + ` ok"}`: `{"a":"use [masked gitlab-token] ok"}`,
		`{"a":"482913`:                          `"[masked secret]"`,
		"{\xff":                                 "\"{\ufffd\"",
	} {
		if got := s.MaskedArguments(gate.Call{Args: []byte(args)}); string(got) != want || !json.Valid(got) {
			t.Errorf("%s gives %s, want %s", args, got, want)
		}
	}
}

func TestAFullSessionRefusesEffects(t *testing.T) {
	s := gate.NewSession(gate.Config{MaxSessionBytes: 1 << 16, Tools: map[string]gate.ToolPolicy{
		"read": {Effect: gate.EffectRead}, "send": {Effect: gate.EffectMessage},
	}})
	for i := range uint64(33) {
		if !s.Authorize(t.Context(), gate.Call{Tool: "send"}).Allowed() {
			t.Fatalf("refused after %d results", i)
		}
		s.Record(gate.Call{Tool: "read"}, gate.Result{Text: randomText(i, "abcdefgh ", 2048)})
	}
	if d := s.Authorize(t.Context(), gate.Call{Tool: "send"}); d.Allowed() || d.Detections[0].Rule != "session.full" {
		t.Errorf("got %+v", d)
	}
	if !s.Authorize(t.Context(), gate.Call{Tool: "read"}).Allowed() {
		t.Error("a read is refused")
	}
}
