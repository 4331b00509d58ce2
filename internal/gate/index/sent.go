package index

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// Of one string, of one call and of all recent calls, this much is remembered.
const maxSentString, maxSentCall, maxSentBytes = 4 << 10, 32 << 10, 128 << 10

// recentlySent holds the strings of the latest calls that went ahead.
type recentlySent struct {
	texts []byte // each followed by a zero byte
	// echo holds the first hashed bytes of them. Most sessions never ask for it, and hash none.
	echo   *Echo
	hashed int
}

// AddSent notes the arguments of a call that goes ahead.
func (x *Index) AddSent(args *tree.Node) {
	texts, before := x.sent.texts, len(x.sent.texts)
	args.Strings(func(text string, isKey bool) {
		if !isKey && len(texts)-before < maxSentCall {
			texts = append(append(texts, text[:min(len(text), maxSentString)]...), 0)
		}
	})
	x.sent.texts = texts
	if len(texts) > maxSentBytes {
		_, newer, _ := bytes.Cut(texts[len(texts)/2:], []byte{0})
		x.sent = recentlySent{texts: append(texts[:0], newer...)}
	}
}

// RecentEcho returns the echo of the latest calls, for a text that belongs to no single one.
func (x *Index) RecentEcho() *Echo {
	r := &x.sent
	r.echo = cmp.Or(r.echo, &Echo{index: x, recent: true})
	for text := range strings.SplitSeq(string(r.texts[r.hashed:]), "\x00") {
		r.echo.AddText(text)
		ident.Scan(text, func(form ident.Form, token string) {
			if form == ident.Path {
				r.echo.addSteps(x.hash.tokenSteps(token))
			}
		})
		if p := x.hash.valueSteps(text); p.anchor != ident.Root && strings.ContainsAny(text, `./\`) {
			r.echo.insert(p.whole().loose, x.hash.runKey(asArgument, p.whole()))
		}
	}
	r.hashed = len(r.texts)
	return r.echo
}
