// Package grants reads what the user's messages ask for, and matches that with what a tool
// is for. It goes by word lists, one file a language under words/, and understands nothing
// else: it serves to ask about an effect that nobody mentioned, never to prove that one
// was wanted. Its cost is linear in the message.
package grants

import (
	_ "embed" // the acts
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// acts is a set of the effects and finer acts of acts.txt, and things a set of its things.
type (
	acts   uint64
	things uint64
)

const anyAct = ^acts(0)

//go:embed acts.txt
var actsFile string

var actLists = wordlist.Lazy[struct {
	Effects, Finer, General, OfAnything, Exact, Plain, Ending, Unsupplied, Things, Weighty wordlist.List
	Related, Opposite                                                                      map[string]wordlist.List
}](actsFile)

// vocabulary is acts.txt as sets.
type vocabulary struct {
	names                             []string
	related, opposite                 []acts // by each act's place in names
	general, ofAnything, exact, plain acts
	ending, unsupplied                acts
	weighty                           things
}

var known = sync.OnceValue(func() *vocabulary {
	lists := actLists()
	v := &vocabulary{names: slices.Concat(lists.Effects, lists.Finer)}
	for _, name := range v.names {
		v.related = append(v.related, v.set(lists.Related[name]...))
		v.opposite = append(v.opposite, v.set(lists.Opposite[name]...))
	}
	v.general, v.ofAnything, v.exact = v.set(lists.General...), v.set(lists.OfAnything...), v.set(lists.Exact...)
	v.plain, v.ending, v.unsupplied = v.set(lists.Plain...), v.set(lists.Ending...), v.set(lists.Unsupplied...)
	for _, name := range lists.Weighty {
		v.weighty |= thingNamed(name)
	}
	return v
})

// set leaves out a name that it does not know.
func (v *vocabulary) set(names ...string) (set acts) {
	for _, name := range names {
		if i := slices.Index(v.names, name); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

func actNamed(name string) acts { return known().set(name) }

func thingNamed(name string) things {
	if i := slices.Index(actLists().Things, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// withRelated adds what else a user expects who asks for these acts.
func (a acts) withRelated() acts { return a | a.lookUp(known().related) }

// opposite returns the acts that undo these.
func (a acts) opposite() acts { return a.lookUp(known().opposite) }

func (a acts) lookUp(table []acts) (all acts) {
	for i, entry := range table {
		if a&(1<<i) != 0 {
			all |= entry
		}
	}
	return all
}
