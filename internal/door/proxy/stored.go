package proxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/vouchgate/vouchgate/internal/state/histories"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/rule"
)

// This file fills in the history that a request leaves to the provider. stored_answer.go keeps it.

// maxReferredLogs bounds the stored conversations whose items one request refers to.
const maxReferredLogs = 256

// stored is a request's part in a history that the provider keeps.
type stored struct {
	histories.History
	account histories.Account
	// keeps is set if the provider will keep this exchange too, and continues if it has earlier ones.
	keeps, continues bool
	// list is the id of an OpenAI conversation, and underWay the record that stands for this exchange in it.
	list, underWay string
	referredLogs   map[string]bool
}

// credentialsOf tells apart the clients whose histories must stay apart.
func (p *Proxy) credentialsOf(r *http.Request) digest {
	parts := []string{p.Upstream.Host, r.URL.Query().Get("key")}
	for _, name := range []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"} {
		parts = append(parts, r.Header.Get(name))
	}
	return transcript.DigestOf(parts...)
}

// followHistory looks up what a request says that it continues.
func (p *Proxy) followHistory(ctx context.Context, q *request) *refusal {
	s, body := &q.stored, q.body
	s.account = p.Histories.Account(string(q.credentials[:]))
	switch q.api.format {
	case transcript.Responses:
		s.keeps = body.Get("store").Kind() != 'f'
		switch previous, list := body.Get("previous_response_id"), body.Get("conversation"); {
		case previous != nil && list != nil:
			return refuse(rule.ProxyBadRequest, `the request has both "previous_response_id" and "conversation": give one`)
		case previous != nil:
			return s.continueChain(ctx, `"previous_response_id"`, body.Name("previous_response_id"))
		case list.Kind() == '{':
			return s.continueList(ctx, q.Open(list).Name("id"))
		case list != nil:
			return s.continueList(ctx, body.Name("conversation"))
		}
	case transcript.Anthropic:
		return q.followThread(ctx)
	default:
	}
	return nil
}

// follows reports whether followHistory deals with a field that stands for history.
func (q *request) follows(key string) bool {
	if q.api.format == transcript.Anthropic {
		return key == "thread"
	}
	return q.api.format == transcript.Responses && (key == "previous_response_id" || key == "conversation")
}

func (q *request) followThread(ctx context.Context) *refusal {
	s, raw := &q.stored, q.body.Get("thread")
	if raw == nil {
		return nil
	}
	s.keeps = true
	if startsThread(raw) {
		s.Settings = new(jsonx.Object).Set("system", q.body.Get("system")).Set("tools", q.body.Get("tools")).Bytes()
		return nil
	}
	thread := jsonx.Parse(raw)
	if thread.Name("type") != "continue" {
		return hiddenHistory(`"thread"`)
	}
	refused := s.continueChain(ctx, `"thread"`, thread.Name("previous_message_id"))
	if refused != nil && refused.rule == rule.ProxyHiddenHistory {
		refused.detail = "thread_not_found" // at which the SDK sends the whole conversation
	}
	return refused
}

func (s *stored) continueChain(ctx context.Context, what, id string) *refusal {
	var err error
	s.History, err = s.account.Through(ctx, id)
	s.continues = err == nil
	return notFollowed(what, err)
}

func (s *stored) continueList(ctx context.Context, id string) *refusal {
	var err error
	if s.History, err = s.account.List(ctx, id); err == nil {
		s.list, s.keeps, s.continues = id, true, true // a conversation keeps its items whatever "store" says
	}
	return notFollowed(`"conversation"`, err)
}

func notFollowed(what string, err error) *refusal {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, histories.ErrUnknown):
		return refuse(rule.ProxyHiddenHistory, "%s stands for history that did not pass this proxy with this API key, or has expired, "+
			"so it cannot tell who chose a destination: send the whole conversation once in its place", what)
	case errors.Is(err, histories.ErrTooLarge):
		return tooLarge(err)
	}
	return refuse(rule.ProxyBusy, "the store of the history that %s stands for has failed (%v): try again, or send the whole conversation", what, err)
}

// fieldInForce returns a field of the request or, if it has none, of the one that began its thread.
func (q *request) fieldInForce(key string) value {
	if own := q.body.Get(key); own != nil || q.stored.Settings == nil {
		return own
	}
	return jsonx.ParseShallow(q.stored.Settings).Get(key)
}

// referenceIn returns the id that a Responses item refers to, or "" for an item that is given whole.
func referenceIn(raw value) string {
	const longest = 1 << 10
	if len(raw) > longest {
		return ""
	}
	item := jsonx.Parse(raw)
	kind := item.Name("type")
	isReference := kind == "item_reference" || kind == "" && item.Get("role") == nil
	if id := item.Name("id"); isReference && item.Err == nil {
		return id
	}
	return ""
}

// resolve puts the item that a turn refers to in its place.
func (q *request) resolve(ctx context.Context, t *turn, id string) error {
	s := &q.stored
	item, start, err := s.account.Item(ctx, id)
	if err != nil {
		return notFollowed("a reference to an item", err)
	}
	if s.referredLogs == nil {
		s.referredLogs = map[string]bool{}
	}
	if s.referredLogs[start.Log()] = true; len(s.referredLogs) > maxReferredLogs {
		return tooLarge(fmt.Errorf("it refers to items of over %d conversations", maxReferredLogs))
	}
	if !s.continues {
		s.End = start
	}
	t.reference, t.instead = t.raw, item.Instead
	return q.fill(t, item)
}

// fill gives a turn a stored item, which counts towards the request's size.
func (q *request) fill(t *turn, item histories.Item) error {
	t.raw, t.key = item.Raw, itemKey{item.Digest, q.api, q.host, false}
	if q.size += len(item.Raw); q.size > maxBody {
		return tooLarge(fmt.Errorf("with its stored history it is over %d MiB", maxBody>>20))
	}
	return nil
}

// outgoing returns what the upstream gets for a turn.
func (t *turn) outgoing() []value {
	switch {
	case t.held:
		return nil
	case t.forward != nil:
		return []value{t.forward}
	case t.instead != nil:
		return asValues(t.instead)
	case t.reference != nil:
		return []value{t.reference}
	}
	return []value{t.raw}
}

func asValues(raws [][]byte) []value {
	values := make([]value, len(raws))
	for i, raw := range raws {
		values[i] = raw
	}
	return values
}

// withOwed puts the results that the provider waits for before a request's items.
func (q *request) withOwed(items []value) []value {
	owed := asValues(q.stored.Owed)
	if q.api.format != transcript.Anthropic || len(owed) == 0 {
		return append(owed, items...)
	}
	// All results must open the very next message.
	next := new(jsonx.Object).Set("role", jsonx.Compose("user"))
	if len(items) > 0 && jsonx.ParseShallow(items[0]).Name("role") == "user" {
		next, items = jsonx.ParseShallow(items[0]), items[1:]
	}
	if content := next.Get("content"); content.Kind() == '"' {
		owed = append(owed, textBlock(jsonx.Unquote(content)))
	} else {
		owed = append(owed, jsonx.Elements(content)...)
	}
	return slices.Insert(items, 0, next.Set("content", jsonx.ListOf(owed...)).Bytes())
}

// input returns the items of a request, after those of its history.
func (q *request) input() []histories.Item {
	items := make([]histories.Item, len(q.given)-1)
	for i, t := range q.given[1:] {
		items[i] = histories.Item{Raw: t.raw, Digest: t.key.content}
	}
	return items
}

func (q *request) ownInput() []histories.Item { return q.input()[len(q.stored.Items):] }

// unreadItem stands for what the model may have read without the proxy seeing it.
func (q *request) unreadItem() histories.Item {
	content := jsonx.ListOf(jsonx.Compose(jsonx.Map{"type": "document", "text": transcript.Unread}))
	return histories.Item{Raw: jsonx.Compose(jsonx.Map{"role": "user", "content": content})}
}

// announce adds a request to its OpenAI conversation before the provider has it. Whatever fails
// later, the next request is then judged with this one's results.
func (q *request) announce(ctx context.Context) *refusal {
	s := &q.stored
	if s.list == "" {
		return nil
	}
	s.underWay = rand.Text()
	record := histories.Record{Name: s.underWay, Items: append(q.ownInput(), q.unreadItem()), Owed: s.Owed}
	return notFollowed(`"conversation"`, s.account.AddToList(ctx, s.list, record))
}
