package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/gate/ident"
	"github.com/vouchgate/vouchgate/internal/gate/snapshot"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx/tree"
)

// Of one string, of one call and of all recent calls, this much is remembered.
const maxSentString, maxSentCall, maxSentBytes = 4 << 10, 32 << 10, 128 << 10

// recentlySent holds the strings of the latest calls that went ahead.
type recentlySent struct {
	texts []string
	bytes int
	// echo holds the first hashed of the texts. Most sessions never ask for it, and hash none.
	echo   *Echo
	hashed int
}

func (r *recentlySent) snapshot(c *snapshot.Codec) {
	snapshot.Strings(c, &r.texts)
	snapshot.Number(c, &r.bytes)
}

// AddSent notes the arguments of a call that goes ahead.
func (x *Index) AddSent(args *tree.Node) {
	r, before := &x.sent, x.sent.bytes
	args.Strings(func(text string, isKey bool) {
		if !isKey && r.bytes-before < maxSentCall {
			text = strings.Clone(text[:min(len(text), maxSentString)])
			r.texts, r.bytes = append(r.texts, text), r.bytes+len(text)+EntryBytes
		}
	})
	if r.bytes <= maxSentBytes {
		return
	}
	older := 0
	for ; older < len(r.texts) && r.bytes > maxSentBytes/2; older++ {
		r.bytes -= len(r.texts[older]) + EntryBytes
	}
	r.texts, r.echo, r.hashed = slices.Delete(r.texts, 0, older), nil, 0
}

// RecentEcho returns the echo of the latest calls, for a text that belongs to no single one.
func (x *Index) RecentEcho() *Echo {
	r := &x.sent
	r.echo = cmp.Or(r.echo, &Echo{index: x, recent: true})
	for _, text := range r.texts[r.hashed:] {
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
