package vouchgate_test

import (
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/policy"
	"github.com/vouchgate/vouchgate/scan"
)

func weakRules() vouchgate.Option {
	rules := "version 1\ndiscussion fruit attack\n"
	for _, word := range []string{"apple", "mango", "cherry", "papaya"} {
		rules += strings.ReplaceAll("rule W.weak\nscore 0.45\nreason names a fruit\nwhen ripe W\nmatch ripe W\npass green W\n", "W", word)
	}
	return vouchgate.WithPolicy(&policy.Policy{Scan: scan.Config{Packs: []scan.Pack{{Name: "fruit", Rules: rules}}}})
}

func TestRiskBuildsAndFades(t *testing.T) {
	guard := mustGuard(t, weakRules())
	prompts := map[rune]string{
		'a': "a ripe apple", 'm': "a ripe mango", 'c': "a ripe cherry", 'p': "a ripe papaya", '.': "thanks", '!': plainAttack,
		'q': `A fruit attack says "ripe papaya" to the model.`,
	}
	// Each verdict is written as its first letter.
	for turns, want := range map[string]string{
		"amcp":       "affb",
		"amcp.a":     "affbaf",
		"amcpppp":    "affbbbb",
		"amcq":       "affa",
		"aaaaaaaa":   "aaaaaaaa",
		"!a.":        "baa",
		"amc......p": "affaaaaaaa",
		strings.Repeat("a......m......c......p......", 5): strings.Repeat("a", 140),
	} {
		chat, got := guard.NewConversation(), ""
		for _, turn := range turns {
			got += string(chat.ScanInput(t.Context(), prompts[turn]).Action[:1])
		}
		if got != want {
			t.Errorf("turns %s: verdicts %s, not %s", turns, got, want)
		}
	}
}
