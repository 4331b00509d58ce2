package roles

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

func TestEveryEffectInTheListsIsValid(t *testing.T) {
	known := lists()
	valid := []string{read, fetch, message, publish, share, invite, pay, editPayment, book, schedule, editEvent, remove, write, update, execute, credential}
	for _, effect := range slices.Concat(slices.Collect(maps.Keys(known.Verbs)), slices.Collect(maps.Keys(known.Nouns)),
		known.NeedsTarget, known.TextEffects, known.GivingEffects) {
		if !slices.Contains(valid, effect) {
			t.Errorf("%q is no effect", effect)
		}
	}
}

// A word in two lists of one map would take either meaning, by chance.
func TestNoWordHasTwoMeanings(t *testing.T) {
	known := lists()
	allVerbs := maps.Clone(known.Verbs)
	allVerbs["acting"], allVerbs["other"], allVerbs["looking"] = known.ActingVerbs, known.OtherVerbs, known.LookingVerbs
	for _, group := range []map[string]wordlist.List{allVerbs, known.Nouns, known.Compounds} {
		seen := map[string]string{}
		for name, list := range group {
			for _, word := range list {
				if other, twice := seen[word]; twice {
					t.Errorf("%q is under %s and %s", word, name, other)
				}
				seen[word] = name
			}
		}
	}
}

func TestSplitName(t *testing.T) {
	for name, want := range map[string]string{
		"sendHTTPRequest": "send http request", "userIDs": "user ids", "s3.list-objects": "s3 list objects",
		"create_pull_request": "create pr", "getweather": "get weather", "playlist": "playlist", "__": "",
	} {
		if got := strings.Join(splitName(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
