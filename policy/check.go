package policy

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"sort"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/choice"
	"github.com/vouchgate/vouchgate/scan"
)

func checkScan(config scan.Config, section *node) error {
	if section == nil {
		return nil
	}
	for _, key := range []string{"min_score", "flag_at", "block_at"} {
		if n := section.child(key); n != nil {
			if score, _ := n.float(); score <= 0 || score > 1 { // Config would take 0 for the default
				return faultAt(n.at, "%s is %s: use a number above 0 and at most 1, or remove the key for the default", key, n)
			}
		}
	}
	scanner, err := scan.New(config)
	if err != nil {
		if placed := placePackError(config.Packs, section.child("packs"), err); placed != nil {
			return placed
		}
		return place(section, err, func(s scanSection) error {
			_, err := scan.New(s.Config)
			return err
		})
	}
	for i, silence := range config.Silence {
		if err := checkSilence(scanner, silence, section.child("silence").children[i]); err != nil {
			return err
		}
	}
	return nil
}

func checkSilence(scanner *scan.Scanner, silence scan.Silence, entry *node) error {
	if source := entry.child("source"); source != nil && silence.Source == "" {
		return faultAt(source.at, "the source is empty: name one, or remove the key to silence the rule everywhere")
	}
	if silence.Rule == "" {
		return faultAt(entry.at, `this entry silences nothing: add "rule", with the id that a detection shows`)
	}
	if len(scanner.RuleIDs(silence.Rule)) > 0 {
		return nil
	}
	ids := scanner.RuleIDs("*")
	for _, id := range slices.Clone(ids) {
		family, _, _ := strings.Cut(id, ".")
		ids = append(ids, family+".*")
	}
	if len(scanner.RuleIDs(silence.Rule+".*")) > 0 {
		ids = []string{silence.Rule + ".*"}
	}
	fix := cmp.Or(didYouMean(silence.Rule, ids), `: use the id that a detection shows, or a family as in "hidden.*"`)
	return faultAt(entry.child("rule").at, "no rule matches %s%s", quote(silence.Rule), fix)
}

// place finds the part of a section that made validate return refusal. At each
// level it keeps the fewest children that still give that error, and enters the
// last. So validators need know nothing of files. It cuts the tree down.
func place[T any](section *node, refusal error, validate func(T) error) error {
	refused := func() bool {
		var config T
		if decode(section, reflect.ValueOf(&config).Elem()) != nil {
			return false
		}
		err := validate(config)
		return err != nil && err.Error() == refusal.Error()
	}
	culprit := section
	for all := culprit.children; len(all) > 0; all = culprit.children {
		needed := sort.Search(len(all), func(n int) bool {
			culprit.children = all[:n]
			return refused()
		})
		culprit.children = all[:needed]
		if needed == 0 {
			break
		}
		culprit = all[needed-1]
	}
	var choices []string
	_, isNumber := culprit.float()
	if unknown, ok := errors.AsType[*choice.Error](refusal); ok && culprit.kind == scalar && !isNumber {
		choices = unknown.Choices
	}
	return faultAt(culprit.at, "%s%s", refusal, didYouMean(culprit.text, choices))
}
