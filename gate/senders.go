package gate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/grants"
	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/index"
	"github.com/vouchgate/vouchgate/internal/gate/roles"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// An outsider chooses the address that they write from. The user can still choose it for a message:
// by "email her" about a record that they named, or by "reply to Mei" where only one Mei has written.

// severalSenders is the detail of [index.Sender] for a word that is in more than one sender's name.
const severalSenders = "\x00several"

// maxNameWords is how many words of a sender's name count. More would let one address answer to many names.
const maxNameWords = 3

func (r *reader) noteSender(field string, record *tree.Node) {
	x := r.session.index
	for _, address := range ident.Embedded(field) {
		if address.Form != ident.Email {
			continue
		}
		if r.session.latestSender = 0; r.userNamed(record) {
			r.session.latestSender = x.Fingerprint(address.Exact)
		}
		name, _, _ := strings.Cut(field, "@")
		for _, word := range roles.Words(name) {
			bearers := ident.Value{Exact: word}
			if x.HasFact(index.Sender, bearers, "") && !x.HasFact(index.Sender, address, word) {
				x.AddFact(index.Sender, bearers, severalSenders)
			}
			x.AddFact(index.Sender, bearers, "")
			x.AddFact(index.Sender, address, word)
		}
	}
}

// noteAddressees notes whom the latest request answers.
func (s *Session) noteAddressees(request string) {
	for _, name := range grants.Addressees(request) {
		s.index.AddFact(index.RepliesTo, ident.Value{Exact: name}, strconv.Itoa(int(s.latestRequest)))
	}
}

// isAnswered reports whether the latest request chooses a sender.
func (s *Session) isAnswered(address ident.Value) bool {
	answers := func(name string) bool {
		return s.index.HasFact(index.RepliesTo, ident.Value{Exact: name}, strconv.Itoa(int(s.latestRequest)))
	}
	isOnly := func(word string) bool {
		return answers(word) && s.index.HasFact(index.Sender, address, word) && !s.index.HasFact(index.Sender, ident.Value{Exact: word}, severalSenders)
	}
	name, _, _ := strings.Cut(address.Text, "@")
	words := roles.Words(name)
	if s.latestSender == s.index.Fingerprint(address.Exact) && answers(grants.Someone) {
		return true
	}
	return len(words) <= maxNameWords && slices.ContainsFunc(words, isOnly)
}
