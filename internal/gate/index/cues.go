package index

import (
	_ "embed" // the cues
	"maps"
	"slices"
	"sync"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

//go:embed cues.txt
var cuesFile string

var cueLists = wordlist.Lazy[struct {
	Common, Extensions, Places, Codes, OtherCodes wordlist.List
	Verbs                                         map[string]wordlist.List
}](cuesFile)

// cue is a set of the lists that a word may be on. Above cueCode is a bit for each family of verbs.
type cue uint16

const (
	cueCommon cue = 1 << iota
	cuePlace
	cueCode
	firstFamily
)

// Verbs is a set of families of verbs, such as those of sending. The empty set stands for any or none.
type Verbs uint16

const anyVerb = ^Verbs(firstFamily - 1)

func (c cue) verbs() Verbs { return Verbs(c) & anyVerb }

// cueTable is keyed by the top bits of a word's mark. A word that shares them is taken for a cue too.
type cueTable [1 << 15]cue

func (t *cueTable) at(mark uint32) *cue { return &t[mark>>17] }

func (t *cueTable) of(word string) *cue {
	var unseeded hasher
	return t.at(unseeded.word(word).mark)
}

var cues = sync.OnceValue(func() *cueTable {
	table, lists := new(cueTable), cueLists()
	add := func(kind cue, list wordlist.List) {
		for _, word := range list {
			*table.of(ident.Squeeze(word)) |= kind
		}
	}
	add(cueCommon, lists.Common)
	add(cueCommon, lists.Extensions)
	add(cuePlace, lists.Places)
	add(cueCode, lists.Codes)
	for i, family := range slices.Sorted(maps.Keys(lists.Verbs)) {
		add(firstFamily<<i, lists.Verbs[family])
	}
	return table
})

// VerbsOf returns the families of the first verb among some words in lower case.
func VerbsOf(words ...string) Verbs {
	for _, word := range words {
		if verbs := cues().of(word).verbs(); verbs != 0 {
			return verbs
		}
	}
	return 0
}

// IsCommonExtension reports whether [Index.Before] knows of the names that stood before an extension.
func IsCommonExtension(extension string) bool { return cueLists().Extensions.Has(extension) }
