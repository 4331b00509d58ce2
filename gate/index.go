package gate

import (
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
)

// Kinds of key besides those of [ident.Form].
const (
	keyTail     key = 16 + iota // the end of a path that does not start in the working folder
	keyFamiliar                 // a folder that the agent used before any text named it
	keyNamed                    // a path as the user spelled it
	keyArgument                 // in an echo: a whole argument that may be a relative path
	keySent                     // in an echo: a path as the agent spelled it, or its start
)

func looseKey(form ident.Form, text string) key { return hash(text).then(key(form)) }

// suspects is the index of everything that outside text names. It holds hashes
// and none of the text.
type suspects struct{ table }

// reach says how much of a text is indexed.
type reach uint8

const (
	everything  reach = iota
	identifiers       // no plain words
	addresses         // no plain words and no paths
)

// add indexes a text, apart from what only repeats the call behind it.
func (x *suspects) add(text string, id index.SourceID, how reach, sent *echo) {
	x.textBytes += len(text)
	in, _ := indexers.Get().(*indexer)
	in.into, in.sent, in.id, in.how, in.chained = x, sent, id, how, false
	in.batcher.Scan(text, in)
	in.flush()
	in.into, in.sent = nil, nil
	indexers.Put(in)
}

// lookup returns where outside text named a value, in any spelling.
func (x *suspects) lookup(v ident.Value) index.SourceID {
	if x.used == 0 {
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
		return x.lookupPath(v.Text)
	case ident.Number:
		return cmp.Or(x.lookupNumber(v.Text), x.lookupName(v))
	}
	return x.lookupName(v)
}

func (x *suspects) lookupName(v ident.Value) index.SourceID {
	if id := x.lookupWords(v.Text); id != 0 {
		return id
	}
	// An id is the same with leading zeros, and a long one in groups.
	if digits := strings.TrimLeft(v.Exact, "0"); strings.Trim(digits, "0123456789") == "" {
		return cmp.Or(x.sourceOf(wordKey(digits)), x.sourceOf(looseKey(ident.Number, digits)), x.lookupNumber(digits))
	}
	name := ident.Squeeze(v.Text)
	if id := x.sourceOf(wordKey(name)); id != 0 {
		return id
	}
	if len(name) == 32 && strings.Trim(name, "0123456789abcdef") == "" { // a UUID without its hyphens
		return x.lookupWords(strings.Join([]string{name[:8], name[8:12], name[12:16], name[16:20], name[20:]}, " "))
	}
	id, _ := x.lookupTokens(v.Text, ident.Email) // an address that is spelled out or escaped
	return id
}

func (x *suspects) lookupNumber(text string) (id index.SourceID) {
	full, local := ident.NumberTails(text)
	for _, tail := range []string{full, local} {
		if tail != "" {
			id = cmp.Or(id, x.sourceOf(looseKey(ident.Number, tail)))
		}
	}
	return id
}

// lookupTokens reads a value as text is read, and reports whether it has the form.
func (x *suspects) lookupTokens(value string, wanted ident.Form) (id index.SourceID, found bool) {
	ident.Scan(value, func(form ident.Form, token string) {
		if form == wanted {
			id, found = cmp.Or(id, x.sourceOf(looseKey(form, token))), true
		}
	})
	return id, found
}

// lookupInnerLinks looks at the links in a link's query, where it may redirect.
func (x *suspects) lookupInnerLinks(link string) (id index.SourceID) {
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
func (x *suspects) lookupLink(link string) (id index.SourceID) {
	hosts, path := ident.LooseLink(link)
	if hosts[0] == "" && hosts[1] == "" {
		id, _ = x.lookupTokens(link, ident.Host)
		return cmp.Or(id, x.lookupWords(link))
	}
	for _, host := range hosts {
		for p, n := path, 0; p != "" && n < maxSteps; n++ {
			id = cmp.Or(id, x.sourceOf(looseKey(ident.URL, host+p)))
			p = p[:max(0, strings.LastIndexByte(p, '/'))]
		}
		for host != "" {
			id = cmp.Or(id, x.sourceOf(looseKey(ident.Host, host)))
			if _, host, _ = strings.Cut(host, "."); !strings.Contains(host, ".") {
				break
			}
		}
	}
	return id
}

// lookupWords suspects a name if its words stood together.
func (x *suspects) lookupWords(name string) (id index.SourceID) {
	var last uint32
	var lastSlot *slot
	together := true
	ident.Scan(name, func(form ident.Form, token string) {
		if form != ident.Name || !together {
			return
		}
		w := wordOf(token)
		current := x.find(w.key)
		together = current != nil && (lastSlot == nil || lastSlot.pairs&current.pairs&pairBit(last, w.mark) != 0)
		if together {
			// The latest of the words' first sources is the earliest text that
			// can have held them all.
			id, last, lastSlot = max(id, current.sourceOf()), w.mark, current
		}
	})
	if !together {
		return 0
	}
	return id
}
