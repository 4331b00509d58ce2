package secret

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"
)

func randomBase64(seed byte, encoding *base64.Encoding, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return encoding.EncodeToString(data)
}

func wrapped(text string, width int) string {
	var lines strings.Builder
	for ; len(text) > width; text = text[width:] {
		lines.WriteString(text[:width] + "\r\n")
	}
	return lines.String()
}

func TestPicturesHoldNoCredentials(t *testing.T) {
	for seed := range byte(24) {
		standard := randomBase64(seed, base64.StdEncoding, 1<<20)
		for name, text := range map[string]string{
			"standard": standard, "for URLs": randomBase64(seed, base64.URLEncoding, 1<<20), "in a mail": wrapped(standard, 76),
		} {
			for _, m := range Find(text, Credential) {
				t.Errorf("picture %d, %s: %s at %d", seed, name, m.Kind, m.Start)
			}
		}
	}
}

func TestAKeyBesideDataIsStillFound(t *testing.T) {
	g := newGenerator(3)
	data := randomBase64(1, base64.StdEncoding, 900)
	short := "AI" + "za" + strings.NewReplacer("+", "a", "/", "B").Replace(data[:35])
	texts := []string{"https://example.com/" + data + "/" + short, data[:200] + "/" + short + "/" + data[:200], short + data, data + " " + short, "https://example.com/v1/projects/" + strings.Repeat("shop/", 30) + short}
	for _, s := range g.samples() {
		if s.kind == "aws-access-key" || s.kind == "anthropic-key" || s.kind == "stripe-key" {
			texts = append(texts, data+"/"+s.secret+"/"+data)
		}
	}
	for _, text := range texts {
		if len(Find(text, Credential)) == 0 {
			t.Errorf("nothing was found in %q", text)
		}
	}
}
