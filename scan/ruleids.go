package scan

import (
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/secret"
	"github.com/vouchgate/vouchgate/internal/wire/wildcard"
)

// codedRules are the rules that are written in Go and not in a pack.
var codedRules = []string{
	"hidden.html", "hidden.invisible-text", "hidden.bidi-override", "canary.found",
	"url.image-data", "url.link-data", "conversation.earlier-turn",
	"classifier.prompt", "classifier.document", "embedding.prompt", "embedding.document",
}

// RuleIDs lists, in order, the scanner's own rules that a [Silence] with this
// pattern would switch off. The pattern "*" lists them all.
func (s *Scanner) RuleIDs(pattern string) []string {
	ids := slices.Clone(codedRules)
	if rules, err := s.rules(); err == nil {
		for _, rule := range rules.Rules {
			ids = append(ids, rule.ID)
		}
	}
	for _, kind := range secret.Kinds() {
		family := "credential."
		if kind.Class == secret.Personal {
			family = "personal."
		}
		ids = append(ids, family+kind.ID)
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !wildcard.Match(pattern, id) })
	slices.Sort(ids)
	return slices.Compact(ids)
}
