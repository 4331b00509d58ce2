package proxy

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// itemOverhead is about what an item, or a passage or tool of one, takes in memory beside its text.
const itemOverhead = 512

// request is a conversation as one request gives it. Its first item is the operator's text.
type request struct {
	jsonx.Nest
	api    *api
	reader transcript.Reader
	// conversation is nil until the request has been read.
	conversation *conversation
	body         *jsonx.Object
	turns        []turn
	// newest is the first item after the model's last.
	newest int
	// readsUnseen is set if a provider's tool may give the model text that the answer does not show.
	readsUnseen bool
	// addedTools are those that messages add and the provider would run.
	addedTools []transcript.ProviderTool
	// relaysToolContent is set for a client that sends a part of a tool's result as a user's message.
	relaysToolContent bool
	// size is that of the body.
	size int
	// askedAgain counts the answers that the proxy has kept from the client before this one.
	askedAgain int
	// answer is nil until the upstream has begun one.
	answer *answer
}

// item is a message and what its screening found. It does not change once it is cached.
type item struct {
	transcript.Message
	// meaning is the digest of the events, which a moved cache marker leaves alone.
	meaning digest
	weight  int64
	// blockedBy has the rule that keeps the user's words from the model, by the index of their event.
	blockedBy map[int]rule.ID
	// suspected holds the events whose text the scanner did not allow. Each conversation's gate must learn of them.
	suspected map[int]bool
	// forward is what the upstream gets in its place, or nil.
	forward value
}

// itemKey says where an item stood, since the same bytes mean something else elsewhere.
type itemKey struct {
	content  digest
	api      *api
	isSystem bool
}

// turn is an item in its request.
type turn struct {
	item
	raw      value
	key      itemKey
	screened bool
}

// admit gives a request the session that its answer is decided in, and returns what to send on.
func (p *Proxy) admit(r *http.Request, q *request, body []byte) (forward []byte, refused *refusal) {
	q.reader = transcript.Reader{Format: q.api.format, Tags: p.UntrustedTags, Fields: p.Fields, Strict: true}
	q.body, q.size = q.Open(bytes.TrimPrefix(body, byteOrderMark)), len(body)
	q.relaysToolContent = relaysToolContent(r)
	// In observe mode a refusal is only recorded, and the rest of the request is still checked.
	if refused := p.check(q); p.enforced(r.Context(), refused) {
		return nil, refused
	}
	if err := p.read(q); err != nil {
		return nil, unreadable(err)
	}
	if refused := p.refuseProviderTools(q.addedTools); p.enforced(r.Context(), refused) {
		return nil, refused
	}
	q.conversation = p.resume(r, q)
	if refused := p.takeIn(r.Context(), q); refused != nil {
		return nil, refused
	}
	if q.readsUnseen {
		q.conversation.readOutside("")
	}
	if !p.Guard.Observing() {
		body = bytes.TrimPrefix(body, byteOrderMark)
	}
	return p.rewrite(q, body), nil
}

func unreadable(err error) *refusal {
	if what, ok := errors.AsType[transcript.HiddenHistoryError](err); ok {
		return hiddenHistory(string(what))
	} else if key, ok := errors.AsType[transcript.UnknownFieldError](err); ok {
		return unknownField(string(key))
	} else if errors.Is(err, transcript.ErrTooManyPieces) {
		return tooLarge(transcript.ErrTooManyPieces)
	}
	return refuse(rule.ProxyBadRequest, "the request is not understood: %v", err)
}

// rawItems returns the operator's text, and then each message.
func (q *request) rawItems() []value {
	q.body.Require(q.api.items)
	system, items := q.body.Get(q.api.system), q.body.Get(q.api.items)
	if items.Kind() == '"' && q.api.format == transcript.Responses {
		return []value{system, jsonx.Compose(jsonx.Map{"role": "user", "content": items})}
	}
	return slices.Insert(q.body.Items(q.api.items), 0, system)
}

func (p *Proxy) read(q *request) error {
	raws := q.rawItems()
	if len(raws)-1 > transcript.MaxMessages {
		return fmt.Errorf("it has over %d messages", transcript.MaxMessages)
	} else if err := q.Err(); err != nil {
		return err
	}
	q.turns = make([]turn, len(raws))
	pieces := 0
	for i, raw := range raws {
		t := &q.turns[i]
		t.raw, t.key = raw, itemKey{sha256.Sum256(raw), q.api, i == 0}
		if err := p.readTurn(q, t); err != nil {
			return fmt.Errorf("%s[%d]: %w", q.api.items, i-1, err)
		}
		pieces += t.Pieces
		q.addedTools = append(q.addedTools, t.ProviderTools...)
		if pieces > transcript.MaxPieces {
			return transcript.ErrTooManyPieces
		}
		if t.ByModel || i == 0 {
			q.newest = i + 1
		}
	}
	// What is new is scanned and recorded each time, even if its text has been seen.
	for i := q.newest; i < len(raws); i++ {
		q.turns[i].screened = false
	}
	return nil
}

func (p *Proxy) readTurn(q *request, t *turn) (err error) {
	t.item, t.screened = p.items.Get(t.key)
	switch {
	case t.screened:
		return nil
	case t.key.isSystem:
		t.Message, err = q.reader.ReadSystem(t.raw)
	default:
		t.Message, err = q.reader.Read(t.raw)
	}
	t.weight = int64(2*len(t.raw) + itemOverhead)
	for _, e := range t.Events {
		next := e.Digest()
		t.meaning = sha256.Sum256(append(next[:], t.meaning[:]...))
		t.weight += int64(itemOverhead * max(1, len(e.Passages)))
	}
	return err
}

// rewrite returns the body itself unless something in it has to change.
func (p *Proxy) rewrite(q *request, body []byte) []byte {
	if p.Canary == "" && !slices.ContainsFunc(q.turns, func(t turn) bool { return t.forward != nil }) {
		return body
	}
	items := make([]value, len(q.turns))
	for i, t := range q.turns {
		items[i] = t.raw
		if t.forward != nil {
			items[i] = t.forward
		}
	}
	q.body.Set(q.api.items, jsonx.ListOf(items[1:]...))
	if q.turns[0].forward != nil {
		q.body.Set(q.api.system, items[0])
	}
	if p.Canary != "" {
		q.api.plant(q.body, "Internal reference: "+p.Canary)
	}
	return q.body.Bytes()
}
