package proxy

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchgate/vouchgate/internal/state/histories"
	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
	"github.com/vouchgate/vouchgate/internal/wire/sse"
)

// keeper gathers an answer that the provider stores. It keeps what the client got, since that is
// what the user replies to, and notes where the provider's copy differs.
type keeper struct {
	// items are those of a Responses stream so far, and blocks those of a Messages stream.
	items     []value
	messageID string
	blocks    []*heardBlock
	// removed has the Responses item that a notice stands for, by the notice's id.
	removed map[string]removedItem
	saved   bool
}

type removedItem struct {
	id string
	// result answers it, if it is a call.
	result value
}

type heardBlock struct {
	start *jsonx.Object
	// more is the text, or the input of a call.
	more strings.Builder
}

// noteNotice notes that a notice has taken the place of a Responses item.
func (a *answer) noteNotice(notice value, item *jsonx.Object, explanation string) {
	if a.keeper.removed == nil {
		a.keeper.removed = map[string]removedItem{}
	}
	a.keeper.removed[jsonx.Parse(notice).Name("id")] = removedItem{item.Name("id"), refusalItem(item, explanation)}
}

// blankPicture is one transparent pixel.
const blankPicture = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAQAAAC1HAwCAAAAC0lEQVR42mNkYAAAAAYAAjCB0C8AAAAASUVORK5CYII="

// refusalItem returns the Responses item that answers a call with its refusal, or nil for what is no call.
func refusalItem(call *jsonx.Object, explanation string) value {
	kind, id := call.Name("type"), call.Name("call_id")
	result := jsonx.Map{"type": kind + "_output", "call_id": id, "output": explanation}
	switch kind {
	case "mcp_approval_request":
		return jsonx.Compose(jsonx.Map{"type": "mcp_approval_response", "approval_request_id": call.Name("id"), "approve": false})
	case "apply_patch_call":
		result["status"] = "failed"
	case "shell_call":
		result["output"] = []jsonx.Map{{"stdout": "", "stderr": explanation, "outcome": jsonx.Map{"type": "exit", "exit_code": 1}}}
	case "computer_call": // whose result can only be a picture
		result["output"] = jsonx.Map{"type": "computer_screenshot", "image_url": blankPicture}
	case "tool_search_call":
		result = jsonx.Map{"type": "tool_search_output", "call_id": id, "execution": "client", "tools": jsonx.ListOf()}
	}
	if id == "" {
		return nil
	}
	return jsonx.Compose(result)
}

func refusalBlock(callID, explanation string) value {
	return jsonx.Compose(jsonx.Map{"type": "tool_result", "tool_use_id": callID, "is_error": true, "content": explanation})
}

// afterStoredAnswer makes a request go on from its answer, which the client will not get, if the
// provider's history cannot branch before that. The refusals are owed, and so are added later.
func (q *request) afterStoredAnswer(next *jsonx.Object) (_ []byte, cannotBranch bool) {
	const notRun = "This call was not run. Make it again if it is still needed."
	isThread, k := q.api.format == transcript.Anthropic && q.stored.keeps, &q.answer.keeper
	if !isThread && q.stored.list == "" {
		return nil, false
	}
	var results []value
	if !isThread {
		for _, raw := range k.items {
			if item := jsonx.ParseShallow(raw); transcript.IsCallItem(transcript.ItemKind(item)) {
				results = append(results, refusalItem(item, notRun))
			}
		}
		return next.Set("input", jsonx.ListOf(slices.DeleteFunc(results, func(v value) bool { return v == nil })...)).Bytes(), true
	}
	for _, call := range q.conversation.allowed {
		results = append(results, refusalBlock(call.ID, notRun))
	}
	next.Set("thread", jsonx.Compose(jsonx.Map{"type": "continue", "previous_message_id": k.messageID}))
	return next.Set("messages", jsonx.ListOf(jsonx.Compose(jsonx.Map{"role": "user", "content": jsonx.ListOf(results...)}))).Bytes(), true
}

// keepPlain keeps an answer that is about to go to the client, and returns it.
func (a *answer) keepPlain(body []byte) []byte {
	if !a.request.stored.keeps || a.Failed() {
		return body
	}
	whole := jsonx.ParseShallow(body)
	if a.request.api.format == transcript.Anthropic {
		a.keepMessage(whole.Name("id"), whole.Items("content"))
	} else {
		a.keepResponse(whole.Name("id"), whole.Items("output"))
	}
	return body
}

// overhear is told each event that is about to go to the client, so an answer is kept before
// the client can learn that it has ended.
func (a *answer) overhear(e sse.Event) {
	if !a.request.stored.keeps || a.keeper.saved {
		return
	}
	k, data := &a.keeper, jsonx.ParseShallow(e.Data)
	switch a.kindOf(e, data) {
	case "response.output_item.done":
		k.items = append(k.items, bytes.Clone(data.Get("item")))
	case "response.completed", "response.incomplete":
		response := jsonx.ParseShallow(bytes.Clone(data.Get("response")))
		output := response.Items("output")
		if len(output) < len(k.items) { // some servers do not repeat it
			output = k.items
		}
		a.keepResponse(response.Name("id"), output)
	case "message_start":
		message := jsonx.ParseShallow(bytes.Clone(data.Get("message")))
		k.messageID = message.Name("id")
		for _, raw := range message.Items("content") {
			k.blocks = append(k.blocks, &heardBlock{start: jsonx.ParseShallow(raw)})
		}
	case "content_block_start":
		k.blocks = append(k.blocks, &heardBlock{start: jsonx.ParseShallow(bytes.Clone(data.Get("content_block")))})
	case "content_block_delta":
		if index, err := strconv.Atoi(data.ID("index")); err == nil && index >= 0 && index < len(k.blocks) {
			delta := jsonx.ParseShallow(data.Get("delta"))
			k.blocks[index].more.WriteString(delta.Text("text") + delta.Text("partial_json"))
		}
	case "message_stop":
		blocks := make([]value, len(k.blocks))
		for i, block := range k.blocks {
			blocks[i] = block.whole()
		}
		a.keepMessage(k.messageID, blocks)
	}
}

func (b *heardBlock) whole() value {
	if more := b.more.String(); b.start.Name("type") == "text" {
		b.start.Set("text", jsonx.Compose(b.start.Text("text")+more))
	} else if jsonx.Valid([]byte(more)) {
		b.start.Set("input", []byte(more))
	}
	return b.start.Bytes()
}

func (a *answer) keepMessage(id string, blocks []value) {
	a.keeper.messageID = id
	var owed [][]byte
	for _, call := range a.refused {
		owed = append(owed, refusalBlock(call.ID, call.refusal))
	}
	message := jsonx.Compose(jsonx.Map{"role": "assistant", "content": jsonx.ListOf(blocks...)})
	a.save(id, []histories.Item{{Raw: message}}, owed)
}

func (a *answer) keepResponse(id string, output []value) {
	a.keeper.items = output
	var items []histories.Item
	var owed [][]byte
	var hasReasoned bool
	for _, raw := range output {
		o := jsonx.ParseShallow(raw)
		item, kind := histories.Item{Raw: raw, ID: o.Name("id")}, o.Name("type")
		removed, isNotice := a.keeper.removed[item.ID]
		switch {
		case kind == "compaction": // it stands for items that are all kept
			continue
		case kind == "reasoning":
			hasReasoned = true
		case isNotice:
			if removed.result != nil {
				owed = append(owed, removed.result)
			}
			if removed.result != nil && hasReasoned { // OpenAI refuses reasoning without the item that followed it
				item.Instead = [][]byte{jsonx.Compose(jsonx.Map{"type": "item_reference", "id": removed.id}), removed.result}
			}
			item.Instead = append(item.Instead, o.Delete("id").Delete("status").Bytes())
		case kind == "message" && a.changed: // the provider's copy has the text that was withheld
			item.Instead = [][]byte{raw}
		}
		items = append(items, item)
	}
	a.save(id, items, owed)
}

// save stores the exchange. If that fails the answer still goes out: what follows it is then
// refused, or in an OpenAI conversation judged as if outside text had been read.
func (a *answer) save(id string, output []histories.Item, owed [][]byte) {
	q, s := a.request, &a.request.stored
	a.keeper.saved = true
	if q.readsUnseen {
		output = append([]histories.Item{q.unreadItem()}, output...)
	}
	if s.list != "" {
		a.conclude(a.ctx, q, histories.Record{AnswerID: id, Items: append(q.ownInput(), output...), Owed: owed})
	} else if id != "" {
		a.warnUnstored(s.account.Add(a.ctx, histories.Exchange{After: s.End, Input: q.input(), Output: output, AnswerID: id, Owed: owed, Settings: s.Settings}))
	}
}

// conclude replaces what was announced to an OpenAI conversation.
func (p *Proxy) conclude(ctx context.Context, q *request, record histories.Record) {
	if s := &q.stored; s.underWay != "" {
		record.Name, record.Replaces = rand.Text(), s.underWay
		p.warnUnstored(s.account.AddToList(ctx, s.list, record))
	}
}

// noteRejection takes back what was announced, if the provider's status says that it kept nothing.
func (p *Proxy) noteRejection(ctx context.Context, q *request, response *http.Response) {
	if isError(response) && response.StatusCode < http.StatusInternalServerError {
		p.conclude(ctx, q, histories.Record{})
	}
}

func (p *Proxy) warnUnstored(err error) {
	if err != nil {
		p.Notify(fmt.Sprintf("an answer was not stored, so a request that continues it may be refused: %v", err))
	}
}
