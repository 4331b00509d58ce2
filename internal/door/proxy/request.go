package proxy

import (
	"bytes"
	"cmp"
	"context"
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
	host   host
	reader transcript.Reader
	// conversation is nil until the request has been read.
	conversation *conversation
	body         *jsonx.Object
	// turns is the conversation that is judged, which may have more than the request. given has the request's own.
	turns []turn
	given []*turn
	// head counts the operator's turns at the start.
	head    int
	speaker speaker
	// newest is the first item after the model's last.
	newest int
	// readsUnseen is set if a provider's tool may give the model text that the answer does not show.
	readsUnseen bool
	// addedTools are those that messages add and the provider would run.
	addedTools []transcript.ProviderTool
	// relaysToolContent is set for a client that sends a part of a tool's result as a user's message.
	relaysToolContent bool
	// size is that of the body, and of the earlier items that it is judged with.
	size        int
	credentials digest
	stored      stored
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
	host     host
	isSystem bool
}

// turn is an item in its request.
type turn struct {
	item
	raw      value
	key      itemKey
	screened bool
	// retold has what the gate is told in the place of an event that is not the user's word after all, by its index.
	retold map[int][]transcript.Event
	// isRepeat is set if the turns that are judged have it from an earlier request.
	isRepeat bool
	// held is set if the request leaves it to the provider's stored history.
	held bool
	// reference is what the request has in its place, and instead what the upstream needs for that.
	reference value
	instead   [][]byte
}

// admit gives a request the session that its answer is decided in, and returns what to send on.
func (p *Proxy) admit(r *http.Request, q *request, body []byte) (forward []byte, refused *refusal) {
	q.reader = transcript.Reader{Format: q.api.format, Tags: p.UntrustedTags, Fields: p.Fields, Strict: true}
	q.body, q.size = q.Open(bytes.TrimPrefix(body, byteOrderMark)), len(body)
	q.host = hostOf(r, q.body)
	q.reader.Compacts, q.reader.Preambles = q.host.profile == codex, preambles[q.host.profile]
	q.relaysToolContent = relaysToolContent(r)
	// In observe mode a refusal is only recorded, and the rest of the request is still checked.
	if refused := p.check(q); p.enforced(r.Context(), refused) {
		return nil, refused
	}
	q.credentials = p.credentialsOf(r)
	if refused := p.followHistory(r.Context(), q); p.enforced(r.Context(), refused) {
		return nil, refused
	} else if refused != nil {
		q.stored.keeps = false // a part must not pass for the whole later
	}
	if err := p.read(r.Context(), q); err != nil {
		return nil, unreadable(err)
	}
	if refused := p.refuseProviderTools(q.addedTools); p.enforced(r.Context(), refused) {
		return nil, refused
	}
	p.passed.link(q, nameOf(r))
	q.conversation = p.resume(r, q)
	if refused := p.takeIn(r.Context(), q); refused != nil {
		return nil, refused
	}
	if refused := q.announce(r.Context()); refused != nil {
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
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	} else if what, ok := errors.AsType[transcript.HiddenHistoryError](err); ok {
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
	if !q.stored.continues {
		q.body.Require(q.api.items)
	}
	system, items := q.fieldInForce(q.api.system), q.body.Get(q.api.items)
	if items.Kind() == '"' && q.api.format == transcript.Responses {
		return []value{system, jsonx.Compose(jsonx.Map{"role": "user", "content": items})}
	}
	return slices.Insert(q.body.Items(q.api.items), 0, system)
}

func (p *Proxy) read(ctx context.Context, q *request) error {
	raws, held := q.rawItems(), q.stored.Items
	if len(held)+len(raws)-1 > transcript.MaxMessages {
		return fmt.Errorf("it has over %d messages", transcript.MaxMessages)
	} else if err := q.Err(); err != nil {
		return err
	}
	q.turns = make([]turn, len(held)+len(raws))
	pieces := 0
	for i := range q.turns {
		t := &q.turns[i]
		q.given = append(q.given, t)
		if t.held = i > 0 && i <= len(held); t.held {
			if err := cmp.Or(q.fill(t, held[i-1]), p.readTurn(q, t)); err != nil {
				return fmt.Errorf("its stored history: %w", err)
			}
		} else {
			own := max(0, i-len(held))
			t.raw, t.key = raws[own], itemKey{sha256.Sum256(raws[own]), q.api, q.host, i == 0}
			if err := p.readOwnTurn(ctx, q, t); err != nil {
				return fmt.Errorf("%s[%d]: %w", q.api.items, own-1, err)
			}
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
	for i := q.newest; i < len(q.turns); i++ {
		q.turns[i].screened = false
	}
	return nil
}

// readOwnTurn reads an item of the request, which may refer to a stored one.
func (p *Proxy) readOwnTurn(ctx context.Context, q *request, t *turn) error {
	err := p.readTurn(q, t)
	if err == nil || q.api.format != transcript.Responses || t.key.isSystem {
		return err
	}
	id := referenceIn(t.raw)
	if id == "" {
		return err
	} else if err := q.resolve(ctx, t, id); err != nil {
		return err
	}
	return p.readTurn(q, t)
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
	t.Events = q.host.adapt(t.Events)
	t.weight = int64(2*len(t.raw) + itemOverhead)
	for _, e := range t.Events {
		next := e.Digest()
		t.meaning = sha256.Sum256(append(next[:], t.meaning[:]...))
		t.weight += int64(itemOverhead * max(1, len(e.Passages)))
		if e.Layout != nil { // a file's text may be far longer than the file
			t.weight += int64(3 * len(e.Text))
		}
	}
	return err
}

func (q *request) hasChanges() bool {
	isChanged := func(t *turn) bool { return !t.held && (t.forward != nil || t.instead != nil) }
	return len(q.stored.Owed) > 0 || slices.ContainsFunc(q.given, isChanged)
}

// outgoing returns the messages that the upstream gets.
func (q *request) outgoing() (items []value) {
	for _, t := range q.given[1:] {
		items = append(items, t.outgoing()...)
	}
	return q.withOwed(items)
}

// rewrite returns the body itself unless something in it has to change.
func (p *Proxy) rewrite(q *request, body []byte) []byte {
	if p.Canary == "" && !q.hasChanges() {
		return body
	}
	q.body.Set(q.api.items, jsonx.ListOf(q.outgoing()...))
	if q.stored.continues && q.stored.Settings != nil && q.body.Get(q.api.system) == nil {
		return q.body.Bytes() // a thread keeps the operator's text that it began with
	}
	if system := q.given[0].forward; system != nil {
		q.body.Set(q.api.system, system)
	}
	if p.Canary != "" {
		q.api.plant(q.body, "Internal reference: "+p.Canary)
	}
	return q.body.Bytes()
}
