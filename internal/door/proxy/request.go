package proxy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/toolcall"
)

const maxItems, maxTools = 100_000, 10_000

// request is a conversation as one request gives it. Its first item is the operator's text.
type request struct {
	parser
	api api
	// conversation is nil until the request has been read.
	conversation *conversation
	body         *jsonx.Object
	tools        []vouchgate.Tool
	// toolsKey is zero if the tools have been screened before.
	toolsKey digest
	turns    []turn
	// newest is the first item after the model's last.
	newest int
	// readsUnseen is set if a provider's tool may give the model text that the answer does not show.
	readsUnseen bool
	// size is that of the body.
	size int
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

// admit gives a request the session that its answer is decided in, and returns what to send on.
func (p *Proxy) admit(r *http.Request, q *request, body []byte) (forward []byte, refused *refusal) {
	q.body, q.size = q.root(bytes.TrimPrefix(body, byteOrderMark)), len(body)
	// In observe mode a refusal is only recorded, and the rest of the request is still checked.
	if refused = p.check(q); refused != nil && p.enforced(r.Context(), decision.StageInput, refused) {
		return nil, refused
	}
	if err := p.read(q); err != nil {
		return nil, unreadable(err)
	}
	if refused = p.refuseProviderTools(q.addedProviderTools()); refused != nil && p.enforced(r.Context(), decision.StageInput, refused) {
		return nil, refused
	}
	c, chain := p.resume(r, q)
	q.conversation = c
	if refused = p.screen(r.Context(), c, q); refused != nil {
		return nil, refused
	}
	c.advance(r.Context(), q, chain)
	if q.readsUnseen {
		c.readOutside("")
	}
	if !p.observing {
		body = bytes.TrimPrefix(body, byteOrderMark)
	}
	return p.rewrite(q, body), nil
}

func unreadable(err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	} else if errors.Is(err, errTooManyPieces) {
		return tooLarge(errTooManyPieces)
	}
	return refuse(ruleBadRequest, "the request is not understood: %v", err)
}

func (q *request) addedProviderTools() (tools []providerTool) {
	for _, t := range q.turns {
		tools = append(tools, t.providerTools...)
	}
	return tools
}

func (p *Proxy) read(q *request) error {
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
	pieces, tools := 0, len(q.tools)
	for i, raw := range raws {
		if err := p.readTurn(q, i, raw); err != nil {
			return fmt.Errorf("%s[%d]: %w", itemsKey, i-1, err)
		}
		pieces, tools = pieces+q.turns[i].pieces, tools+len(q.turns[i].tools)
		if pieces > maxPieces {
			return errTooManyPieces
		} else if tools > maxTools {
			return fmt.Errorf("it has over %d tools", maxTools)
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
	r := itemReader{Config: &p.Config, api: q.api}
	if i == 0 {
		r.speech(eventTrust, raw, nil, func(block *jsonx.Object, _ place) bool { return r.toolChange(block) })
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
