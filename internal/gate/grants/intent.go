// Package grants reads which kinds of effect a user's request calls for. It
// matches word lists, one file a language under words/, and understands nothing
// else: it serves to ask about an effect that nobody mentioned, never to prove
// that one was wanted. Its cost is linear in the request.
package grants

import (
	_ "embed" // the related effects
	"slices"

	"github.com/vouchgate/vouchgate/internal/wire/wordlist"
)

// effects is a set of the names in effectNames.
type effects uint32

// delegate stands for handing over to a document. The other names are the gate's.
const delegate = "delegate"

var effectNames = []string{
	delegate, "message", "publish", "share", "invite", "pay", "edit_payment", "book",
	"schedule", "edit_event", "delete", "write", "update", "execute", "credential",
}

//go:embed effects.txt
var effectsFile string

var effectLists = wordlist.Lazy[struct{ Related map[string]wordlist.List }](effectsFile)

func effectNamed(name string) effects {
	if i := slices.Index(effectNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// Reading is what the requests of a session call for. The zero value stands for
// no request yet.
type Reading struct {
	asked   effects
	foreign bool
}

// Read reads one request. Quoted text and fenced code in it order nothing.
func Read(request string) Reading {
	var r Reading
	var tongue tally
	for s := range sentences(request) {
		languages, found := identify(s)
		tongue.add(found)
		for _, l := range languages {
			r.asked |= l.orders(s)
		}
	}
	r.foreign = tongue.isForeign()
	return r
}

// Plus adds a later request to r.
func (r Reading) Plus(next Reading) Reading {
	return Reading{asked: r.asked | next.asked, foreign: r.foreign || next.foreign}
}

// Understood is false if a request was in a language that the lists lack.
func (r Reading) Understood() bool { return !r.foreign }

// Covers reports whether the requests call for an effect, given by its name in
// package gate. Reading and fetching need no licence, and any order covers the
// unknown effect "".
func (r Reading) Covers(effect string) bool {
	switch effect {
	case "read", "fetch":
		return true
	case "":
		return r.asked != 0
	}
	return r.asked&effectNamed(effect) != 0
}

// Delegates reports whether a request hands over to a document, as "do what the
// mail says" does.
func (r Reading) Delegates() bool { return r.asked&effectNamed(delegate) != 0 }
