package proxy

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// This file and responses_stream.go are for OpenAI's Responses.

// plantInInput leaves "instructions" alone, since every answer repeats them.
func plantInInput(request *jsonx.Object, line string) {
	request.Set("input", afterSystem(line, request.Items("input")))
}

func (a *answer) filterResponse(response *jsonx.Object) {
	items := response.Items("output")
	for i, raw := range items {
		items[i], _ = a.filterItem(fmt.Sprint(i), raw)
	}
	if a.changed {
		response.Set("output", jsonx.ListOf(items...)).Delete("output_text")
	}
}

// filterItem returns what the client gets for a whole item. If that is an explanation, it
// returns its text too.
func (a *answer) filterItem(key string, raw value) (_ value, explanation string) {
	item := a.Open(raw)
	switch kind := transcript.ItemKind(item); {
	case kind == "message" || kind == "reasoning":
		for _, name := range []string{"content", "summary"} {
			if parts := item.Items(name); a.settleParts(key+name, parts) {
				raw = item.Set(name, jsonx.ListOf(parts...)).Bytes()
			}
		}
	case transcript.IsCallItem(kind):
		explanation = a.decideAsHost(transcript.ReadCallItem(&a.Nest, item))
	case transcript.RanByOpenAI(kind):
		a.providerRan(transcript.WithoutImage(item))
	case transcript.IsSettingItem(kind):
		a.declareAdded(raw)
	case kind != "compaction" && !transcript.IsInertItem(kind):
		explanation = a.decideUnknown(kind)
	}
	if explanation != "" {
		raw = messageItem("msg_"+strings.ToLower(rand.Text()), "completed", textPart(explanation))
		a.noteNotice(raw, item, explanation)
	}
	return raw, explanation
}

// declareAdded tells the session of the tools that an item of the answer has given the model.
func (a *answer) declareAdded(raw value) {
	added, err := a.request.reader.Read(raw)
	a.Fail(err)
	a.conversation.spoiled = true // the next request declares them again
	if len(added.ProviderTools) > 0 {
		a.providerRan(raw)
	}
	for _, e := range added.Events {
		a.providerResults++
		if a.limitParts(a.providerResults); a.Failed() || e.Kind != transcript.Tool {
			continue
		}
		// The session refuses calls to a tool whose definition is hostile.
		if d := a.conversation.session.ReceiveTools(a.ctx, a.request.host.tool(*e.Tool))[0].Screened; d != nil {
			a.countFinding(d)
		}
	}
}

func (a *answer) settleParts(key string, parts []value) (changed bool) {
	for i, raw := range parts {
		if part := a.Open(raw); a.settlePart(fmt.Sprint(key, i), part) {
			parts[i], changed = part.Bytes(), true
		}
	}
	return changed
}

func textNameOf(part *jsonx.Object) string {
	if part.Get("refusal") != nil {
		return "refusal"
	}
	return "text"
}

func (a *answer) settlePart(key string, part *jsonx.Object) (changed bool) {
	changed = a.settleMember(key, part, textNameOf(part))
	if changed {
		dropCopies(part)
	}
	return changed
}

// dropCopies empties the lists that repeat a text of which something was withheld.
func dropCopies(holder *jsonx.Object) {
	for _, key := range []string{"annotations", "logprobs"} {
		if holder.Has(key) {
			holder.Set(key, jsonx.ListOf())
		}
	}
}

func textPart(text string) value {
	return jsonx.Compose(jsonx.Map{"type": "output_text", "text": text, "annotations": jsonx.ListOf(), "logprobs": jsonx.ListOf()})
}

func messageItem(id, status string, parts ...value) value {
	return jsonx.Compose(jsonx.Map{"type": "message", "id": id, "role": "assistant", "status": status, "content": jsonx.ListOf(parts...)})
}
