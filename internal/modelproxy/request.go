package modelproxy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/internal/jsonobject"
	"github.com/vouchgate/vouchgate/toolcall"
)

const maxItems = 100_000

// request is a conversation as one request gives it. Its first item is the operator's text.
type request struct {
	parser
	api   api
	body  *jsonobject.Object
	tools []vouchgate.Tool
	// toolsKey is zero if the tools have been screened before.
	toolsKey digest
	turns    []turn
	// newest is the first item after the model's last.
	newest int
}

// itemKey says where an item stood, since the same bytes mean something else elsewhere.
type itemKey struct {
	content  digest
	api      api
	isSystem bool
}

// turn is an item in its request.
type turn struct {
	*item
	raw      value
	key      itemKey
	screened bool
}

// admit returns the session that a request's answer is decided in, and what to send on.
func (p *Proxy) admit(r *http.Request, api api, body []byte) (c *conversation, forward []byte, refused *refusal) {
	q := &request{api: api}
	q.body = q.root(body)
	if err := p.read(q); err != nil {
		if refused, ok := errors.AsType[*refusal](err); ok {
			return nil, nil, refused
		}
		return nil, nil, refuse(ruleBadRequest, "the request is not understood: %v", err)
	}
	c, chain := p.resume(r, q)
	if refused = p.screenTools(r.Context(), c, q); refused == nil {
		refused = p.screen(r.Context(), c, q)
	}
	if refused != nil {
		return c, nil, refused
	}
	c.advance(r.Context(), q, chain)
	return c, p.rewrite(q, body), nil
}

func (p *Proxy) read(q *request) error {
	providerTools, refused := q.api.check(&q.parser, q.body)
	if refused != nil {
		return refused
	}
	for _, kind := range providerTools {
		if !startsWithAny(kind, p.ProviderTools...) {
			return refuse("proxy.provider-tool", "the provider would run the tool %s before the proxy could decide: remove it, or accept that with --allow-provider-tool", jsonobject.Quote(kind))
		}
	}
	systemKey, itemsKey := q.api.layout()
	q.body.Require(itemsKey)
	raws := []value{q.body.Get(systemKey)}
	if items := q.body.Get(itemsKey); items.Kind() == '"' && q.api == (responses{}) {
		raws = append(raws, encode(object{"role": "user", "content": items}))
	} else if raws = append(raws, q.body.Items(itemsKey)...); len(raws)-1 > maxItems { // the first is the operator's text
		return fmt.Errorf("it has over %d messages", maxItems)
	}
	if err := cmp.Or(p.readTools(q), q.err()); err != nil {
		return err
	}
	q.turns = make([]turn, len(raws))
	for i, raw := range raws {
		if err := p.readTurn(q, i, raw); err != nil {
			return fmt.Errorf("%s[%d]: %w", itemsKey, i-1, err)
		}
		if q.turns[i].byModel || i == 0 {
			q.newest = i + 1
		}
	}
	// What is new is scanned and recorded each time, even if its text has been seen.
	for i := q.newest; i < len(raws); i++ {
		if t := &q.turns[i]; t.screened {
			t.item, t.screened = new(*t.item), false
			t.passages = slices.Clone(t.passages)
		}
	}
	return nil
}

func (p *Proxy) readTurn(q *request, i int, raw value) (err error) {
	t := &q.turns[i]
	t.raw, t.key = raw, itemKey{sha256.Sum256(raw), q.api, i == 0}
	if t.item, t.screened = p.items.Get(t.key); t.screened {
		return nil
	}
	r := itemReader{tags: p.UntrustedTags}
	if i == 0 {
		r.speech(eventTrust, raw, nil, nil)
	} else {
		q.api.readItem(&r, r.open(raw))
	}
	t.item, err = r.finish(len(raw))
	return err
}

func (p *Proxy) readTools(q *request) (err error) {
	lists := []value{q.body.Typed("tools", "[", "a list"), q.body.Typed("functions", "[", "a list")}
	key := digestOf(string(lists[0]), string(lists[1]))
	var known bool
	if q.tools, known = p.toolLists.Get(key); known {
		return nil
	}
	q.toolsKey = key
	for _, tools := range lists {
		if tools != nil && err == nil {
			var more []vouchgate.Tool
			more, err = toolcall.ReadTools(tools)
			q.tools = append(q.tools, more...)
		}
	}
	return err
}

// rewrite returns the body itself unless something in it has to change.
func (p *Proxy) rewrite(q *request, body []byte) []byte {
	if p.Canary == "" && !slices.ContainsFunc(q.turns, func(t turn) bool { return t.forward != nil }) {
		return body
	}
	systemKey, itemsKey := q.api.layout()
	items := make([]value, len(q.turns))
	for i, t := range q.turns {
		if items[i] = t.raw; t.forward != nil {
			items[i] = t.forward
		}
	}
	if q.body.Set(itemsKey, list(items[1:]...)); q.turns[0].forward != nil {
		q.body.Set(systemKey, items[0])
	}
	if p.Canary != "" {
		q.api.plant(q.body, "Internal reference: "+p.Canary)
	}
	return q.body.Bytes()
}
