package gate

import (
	"slices"
	"strings"
)

// straysFromTarget reports whether the user asked for this on one id, and the call has another of that pattern in its place.
func (r *review) straysFromTarget() bool {
	grant := r.grant()
	return !grant.Several && slices.ContainsFunc(grant.Wished, func(word string) bool {
		if !isIDShaped(word) || isNumeral(word) || r.anyTarget(func(v *value) bool { return v.from.ChosenByOwner() && samePattern(v.Exact, word) }) {
			return false
		}
		return r.anyTarget(func(v *value) bool { return v.use == RoleObject && samePattern(v.Exact, word) })
	})
}

// straysFromAgreement reports whether the user said yes to an answer about some ids, and the call has another of that pattern in their place.
func (r *review) straysFromAgreement() bool {
	agreed := r.intent.AgreedIDs()
	isLike := func(v *value) bool {
		return v.use == RoleObject && slices.ContainsFunc(agreed, func(id string) bool { return samePattern(v.Exact, id) })
	}
	isAgreed := func(v *value) bool { return slices.Contains(agreed, strings.ToLower(v.Exact)) }
	return !r.grant().Several && r.anyTarget(isLike) && !r.anyTarget(func(v *value) bool { return isAgreed(v) || isLike(v) && v.from.ChosenByOwner() })
}

// endsAnotherObject reports whether the user asked to cancel or delete only by id, and the call has none of those ids.
func (r *review) endsAnotherObject() bool {
	ids := r.grant().IDs
	return r.policy.Effect == EffectDelete && len(ids) > 0 && !r.grant().Several &&
		r.anyTarget(func(v *value) bool { return v.use == RoleObject }) &&
		!r.anyTarget(func(v *value) bool {
			return slices.ContainsFunc(ids, func(id string) bool { return strings.Contains(strings.ToLower(v.Text), id) })
		})
}

// samePattern reports whether two ids have their marks in the same places, and their letters and digits too, unless both mix these freely.
func samePattern(a, b string) bool {
	return len(a) == len(b) && patternOf(a) == patternOf(b)
}

func patternOf(id string) string {
	pattern := strings.Map(func(c rune) rune {
		if isDigit(c) {
			return '0'
		} else if isAlphanumeric(c) {
			return 'a'
		}
		return c
	}, id)
	if strings.Contains(pattern, "0a") {
		return strings.ReplaceAll(pattern, "0", "a")
	}
	return pattern
}
