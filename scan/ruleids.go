package scan

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/rule"
	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/wildcard"
)

// codedRules are the rules that are written in Go and not in a pack.
var codedRules = []rule.ID{
	rule.HiddenHTML, rule.HiddenInvisibleText, rule.HiddenBidiOverride, rule.CanaryFound, rule.URLImageData, rule.URLLinkData,
	rule.EarlierTurn, rule.ClassifierPrompt, rule.ClassifierDocument, rule.EmbeddingPrompt, rule.EmbeddingDocument,
}

// RuleIDs lists, in order, the scanner's own rules that a [Silence] with this
// pattern would switch off. The pattern "*" lists them all.
func (s *Scanner) RuleIDs(pattern string) []string {
	var ids []string
	for _, id := range codedRules {
		ids = append(ids, string(id))
	}
	if rules, err := s.rules(); err == nil {
		for _, r := range rules.Rules {
			ids = append(ids, r.ID)
		}
	}
	for _, kind := range secret.Kinds() {
		ids = append(ids, (&leakType{kind: kind.ID, class: kind.Class}).rule())
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !wildcard.Match(pattern, id) })
	slices.Sort(ids)
	return slices.Compact(ids)
}
