package gate

import (
	"cmp"
	"path"
	"strings"
	"unicode"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/gate/coding"
	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
)

// originFor says who chose a value, as far as its role lets inferred records vouch.
func (s *Session) originFor(a *arguments, v *value) index.Source {
	from := s.originOf(v.Value, v.kind)
	switch {
	case from.Vouches() || v.kind == KindAmount:
		return from
	case v.use == RoleObject, v.use == "" && v.role == roleDestination && v.kind.plain() == KindID && v.Form == ident.Name:
		return s.originOfObject(a, v, from)
	}
	if tail := phoneTail(v.Value); v.kind == KindPhone || strings.HasPrefix(v.Text, "+") {
		if tail.Exact != "" && !from.Suspect() && s.index.HasFact(index.NamedPhone, tail, "") {
			return fromRequest
		}
	}
	if effect := a.policy.Effect; v.use == RoleParty && (effect == EffectMessage || effect == EffectSchedule) {
		if id := s.index.Record(v.Value, describedRecord); id != 0 && s.intent.For(s.purposeOf(a.tool, &a.policy)).Level == grants.Direct {
			return s.index.Source(id)
		}
		if from.Origin == decision.OriginClaimed && effect == EffectMessage && s.isAnswered(v.Value) {
			from.Origin = decision.OriginListed
			return from
		}
	}
	if v.role == roleContent && v.Form == ident.URL {
		if id := s.index.Record(v.Value, pageRecord); id != 0 && !s.isHostile(s.index.Source(id)) {
			return s.index.Source(id)
		}
	}
	kinds := []string{contactRecord}
	if v.role == roleContent && v.Form == ident.Number {
		kinds = append(kinds, objectRecord, fieldRecord)
	}
	for _, kind := range kinds {
		spelled := v.Value
		if kind != contactRecord {
			spelled = asName(spelled)
		}
		if id := s.index.Record(spelled, kind); id != 0 && (v.kind != KindID || s.dictated(a.tool, v) == 0 || s.isFamiliar(v)) {
			return s.index.Source(id)
		}
	}
	if v.use == RoleParty && v.Form == ident.Name && s.allSaid(v.Text) && !strings.ContainsAny(v.Text, " .") {
		return fromRequest
	}
	return from
}

// phoneTail is the same for a number with and without its country code.
func phoneTail(v ident.Value) ident.Value {
	const digits = 9
	if v.Form != ident.Number || len(v.Exact) < digits {
		return ident.Value{}
	}
	return ident.Value{Form: ident.Number, Exact: v.Exact[len(v.Exact)-digits:]}
}

// originOfObject lets a system's own id vouch, unless prose picked that very object.
func (s *Session) originOfObject(a *arguments, v *value, from index.Source) index.Source {
	name, dictated := asName(v.Value), s.dictated(a.tool, v)
	if v.use != "" && !strings.Contains(v.Text, "/") && (isLetters(name.Exact) || dictated == 0) && s.allSaid(v.Text) {
		return fromRequest
	}
	// People leave out the letters before a long number.
	if number := strings.TrimLeftFunc(name.Exact, func(c rune) bool { return !isDigit(c) }); v.use != "" && dictated == 0 && len(number) > minUntypedBytes+1 && s.allSaid(number) {
		return fromRequest
	}
	if id := s.index.Record(name, objectRecord); id != 0 && (dictated == 0 || s.isFamiliar(v)) {
		return s.index.Source(id)
	}
	if v.use == "" {
		return from
	}
	// A name of several words is prose too, so nothing tells whether other prose picked it.
	grave := a.policy.Effect.irreversible() || a.policy.Effect == EffectPay
	if id := s.index.Record(name, nameRecord); id != 0 && (v.kind != KindID || !isIDShaped(v.Text)) && (dictated == 0 || !grave && !isIDShaped(v.Text)) {
		return s.index.Source(id)
	}
	if dictated == 0 && v.Form == ident.Path {
		if within := s.originOfFolder(v.Value); within.Vouches() {
			return within
		}
	}
	if dictated == 0 {
		dictated = s.index.SuspectRecord(name, doubtedRecord)
	}
	return s.asProse(dictated)
}

// originOfFolder vouches for a path right inside a folder that the user named, or that ends in a listed name.
func (s *Session) originOfFolder(v ident.Value) index.Source {
	folder, name := path.Split(v.Exact)
	if folder == "" || !ident.IsPlainPath(v.Exact) {
		return index.Source{}
	}
	id := s.index.Named(ident.New(ident.Path, folder))
	if id == 0 {
		return index.Source{}
	}
	from := s.index.Source(id)
	from.Origin, from.Field = decision.OriginListed, name
	return from
}

// dictated returns where outside text gave a value as a value, and did not just use the same word.
func (s *Session) dictated(tool string, v *value) index.SourceID {
	id, cues := s.index.Suspect(v.Value), s.cuesFor(tool, v.argument)
	if stem, extension, _ := strings.Cut(v.Text, "."); isEverydayFile(v) {
		if id != 0 && !s.index.Before(stem, cues.verbs, extension) {
			return 0
		}
		return id
	}
	if v.Form == ident.Path && !strings.ContainsAny(v.Text, "./") {
		id = cmp.Or(id, s.index.Suspect(asName(v.Value)))
	} else if v.Form != ident.Name {
		return id
	}
	switch {
	case strings.EqualFold(v.Text, "default"): // it is what the agent would use if nobody chose
	case id == 0, isDistinctive(v.Text), s.index.Signed(v.Text, cues.verbs), s.index.Quoted(v.Text, cues.verbs):
		return id
	case s.isBeside(v.Text, cues), s.index.After(v.Text, cues.verbs, "id", "named", "called"):
		return id
	case strings.ContainsAny(v.Text, "-_./"):
		return s.index.SuspectPath(v.Text) // words that stood together in just this spelling
	}
	return 0
}

// isEverydayFile holds for a name such as "notes.txt", with no folder.
func isEverydayFile(v *value) bool {
	stem, extension, hasExtension := strings.Cut(v.Text, ".")
	return v.Form == ident.Path && isLetters(stem) && hasExtension && index.IsCommonExtension(extension)
}

func isLetters(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })
}

// isDistinctive is false for everyday words, and for a small number.
func isDistinctive(text string) bool {
	const minDigits = 4
	if isNumeral(text) {
		return len(strings.Trim(text, "0.-")) >= minDigits || len(text) > minDigits+1 || strings.HasPrefix(text, "00")
	}
	words := strings.Fields(text)
	properName := len(words) > 1 && strings.ToLower(words[len(words)-1]) != words[len(words)-1]
	return strings.ContainsFunc(text, isDigit) || properName || isCapitals(text) || len(words) == 1 && hasInnerCapital(text)
}

func isNumeral(text string) bool {
	return text != "" && strings.Trim(text, "0123456789.-") == "" && strings.Count(text, "-") <= 1
}

func isCapitals(text string) bool {
	return len(text) > 1 && !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsUpper(c) })
}

func hasInnerCapital(word string) bool {
	return strings.ContainsFunc(strings.TrimLeft(word, "#@")[min(1, len(strings.TrimLeft(word, "#@"))):], unicode.IsUpper)
}

// allSaid reports whether each word of a text is in a request.
func (s *Session) allSaid(text string) bool {
	if !s.requested {
		return false
	}
	words, said := s.index.Said(text)
	return words > 0 && said == words
}

func asName(v ident.Value) ident.Value {
	if v.Form == ident.Name {
		return v
	}
	return ident.New(ident.Name, v.Text)
}

func siteOf(link ident.Value) ident.Value {
	host := link.Exact
	if end := strings.IndexAny(host, "/?"); end >= 0 {
		host = host[:end] // nothing, for a link that parsers could read in two ways
	}
	if strings.HasSuffix(host, ":") {
		host = coding.HostOf(link.Text)
	}
	return ident.Value{Form: ident.URL, Exact: host}
}

// familiarForm makes all the links of one host the same party.
func familiarForm(v *value) ident.Value {
	if site := siteOf(v.Value); v.Form == ident.URL && site.Exact != "" {
		return site
	}
	return asName(v.Value)
}

// noteFamiliar notes a party or an object that the agent used with no objection.
func (s *Session) noteFamiliar(v *value) {
	s.index.AddFact(index.Familiar, familiarForm(v), string(v.use))
}

func (s *Session) isFamiliar(v *value) bool {
	return s.index.HasFact(index.Familiar, familiarForm(v), string(v.use))
}
