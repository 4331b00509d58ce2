package index

import (
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
)

// Reach says how much of a text is indexed.
type Reach uint8

// The reaches.
const (
	Everything  Reach = iota
	Identifiers       // no plain words
	Addresses         // no plain words and no paths
)

// AddOutsideText takes in a text that an outsider could have written, apart from what only repeats the agent.
func (x *Index) AddOutsideText(text string, id SourceID, how Reach, sent *Echo) {
	x.NoteOutside(id)
	x.addSuspects(text, id, how, sent)
	x.addCitedIDs(text, id, sent)
}

// AddIdentifiers makes the identifiers in a text suspect, but does not count it as outside text.
func (x *Index) AddIdentifiers(text string, id SourceID, sent *Echo) {
	x.addSuspects(text, id, Identifiers, sent)
}

// Suspect returns where outside text named a value, in any spelling.
func (x *Index) Suspect(v ident.Value) SourceID {
	if x.suspects.used+x.suspects.shelf.keys == 0 && len(x.valueTraces.blocks) == 0 {
		return 0
	}
	switch v.Form {
	case ident.Email:
		id, parsed := x.lookupTokens(v.Text, ident.Email)
		if !parsed {
			return x.lookupWords(v.Text)
		}
		if id == 0 && v.Login {
			return x.lookupLink(v.Text)
		}
		return id
	case ident.URL:
		return cmp.Or(x.lookupLink(v.Text), x.lookupInnerLinks(v.Text))
	case ident.Path:
		return x.SuspectPath(v.Text)
	case ident.Number:
		return cmp.Or(x.lookupNumber(v.Text), x.lookupName(v))
	}
	return x.lookupName(v)
}

// SuspectToken returns where outside text held just that token, as [ident.Scan] spells it.
func (x *Index) SuspectToken(form ident.Form, token string) SourceID {
	return x.suspects.sourceOf(x.hash.token(form, token))
}

func (x *Index) lookupWord(word string) SourceID { return x.suspects.sourceOf(x.hash.word(word).key) }

func (x *Index) lookupName(v ident.Value) SourceID {
	if id := x.lookupWords(v.Text); id != 0 {
		return id
	}
	// An id is the same with leading zeros, and a long one in groups.
	if digits := strings.TrimLeft(v.Exact, "0"); strings.Trim(digits, "0123456789") == "" {
		return cmp.Or(x.lookupWord(digits), x.SuspectToken(ident.Number, digits), x.lookupNumber(digits))
	}
	name := ident.Squeeze(v.Text)
	if id := x.lookupWord(name); id != 0 {
		return id
	}
	if len(name) == 32 && strings.Trim(name, "0123456789abcdef") == "" { // a UUID without its hyphens
		return x.lookupWords(strings.Join([]string{name[:8], name[8:12], name[12:16], name[16:20], name[20:]}, " "))
	}
	id, _ := x.lookupTokens(v.Text, ident.Email) // an address that is spelled out or escaped
	return id
}

func (x *Index) lookupNumber(text string) (id SourceID) {
	full, local := ident.NumberTails(text)
	for _, tail := range []string{full, local} {
		if tail != "" {
			id = cmp.Or(id, x.SuspectToken(ident.Number, tail))
		}
	}
	return id
}

// lookupTokens reads a value as text is read, and reports whether it has the form.
func (x *Index) lookupTokens(value string, wanted ident.Form) (id SourceID, found bool) {
	ident.Scan(value, func(form ident.Form, token string) {
		if form == wanted {
			id, found = cmp.Or(id, x.SuspectToken(form, token)), true
		}
	})
	return id, found
}

// lookupInnerLinks looks at the links in a link's query, where it may redirect.
func (x *Index) lookupInnerLinks(link string) (id SourceID) {
	_, query, _ := strings.Cut(link, "?")
	for part := range strings.FieldsFuncSeq(ident.Unescape(query), func(r rune) bool { return r == '=' || r == '&' }) {
		if strings.Contains(part, "://") {
			id = cmp.Or(id, x.lookupLink(part))
		}
	}
	return id
}

// lookupLink suspects a link if text named it, a path above it, its host, or a
// domain above that.
func (x *Index) lookupLink(link string) (id SourceID) {
	hosts, path := ident.LooseLink(link)
	if hosts[0] == "" && hosts[1] == "" {
		id, _ = x.lookupTokens(link, ident.Host)
		return cmp.Or(id, x.lookupWords(link))
	}
	for _, host := range hosts {
		for p, n := path, 0; p != "" && n < maxSteps; n++ {
			id = cmp.Or(id, x.SuspectToken(ident.URL, host+p))
			p = p[:max(0, strings.LastIndexByte(p, '/'))]
		}
		for host != "" {
			id = cmp.Or(id, x.SuspectToken(ident.Host, host))
			if _, host, _ = strings.Cut(host, "."); !strings.Contains(host, ".") {
				break
			}
		}
	}
	return id
}

// lookupWords suspects a name if its words stood together.
func (x *Index) lookupWords(name string) (id SourceID) {
	var last word
	together, forgotten := true, false
	ident.Scan(name, func(form ident.Form, token string) {
		if form != ident.Name || !together {
			return
		}
		w := x.hash.word(token)
		if last != (word{}) {
			for _, key := range [...]looseKey{last.key, w.key} {
				paired, longAgo := x.suspects.hasDetail(key, pairBit(last.mark, w.mark))
				together, forgotten = together && paired, forgotten || longAgo
			}
		}
		// The latest of the words' first sources is the earliest text that
		// can have held them all.
		id, last = max(id, x.suspects.sourceOf(w.key)), w
	})
	switch {
	case !together:
		return 0
	case forgotten:
		return min(id, forgottenID)
	}
	return id
}
