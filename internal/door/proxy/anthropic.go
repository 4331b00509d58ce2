package proxy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// anthropic is Anthropic's Messages.
type anthropic struct{}

func (anthropic) layout() (system, items string) { return "system", "messages" }

func (anthropic) check(*jsonx.Object) *refusal { return nil }

// runByClient takes in a tool search, which runs at Anthropic but looks only among the request's own tools.
func (anthropic) runByClient(_ *parser, tool *jsonx.Object) bool {
	kind := tool.Name("type")
	return kind == "" || startsWithAny(kind, "custom", "bash_", "text_editor_", "computer_", "memory_", "browser_toolset_", "wait_", "tool_search_")
}

// inertBlocks are no calls, and hold no text with a check of its own.
var inertBlocks = namesIn("compaction fallback redacted_thinking")

// ranByAnthropic reports a block of a tool that has run before anyone sees it.
func ranByAnthropic(kind string) bool {
	return kind == "server_tool_use" || kind == "mcp_tool_use" || kind == "container_upload" || kind == "mcp_tool_listing" || strings.HasSuffix(kind, "_tool_result")
}

func (anthropic) readItem(r *itemReader, message *jsonx.Object) {
	content, at := message.Get("content"), place{"content"}
	r.toolsField(message)
	switch role := message.Name("role"); role {
	case "system":
		r.ownFields(message, messageFields)
		r.speech(eventTrust, content, at, func(block *jsonx.Object, _ place) bool { return r.toolChange(block) })
	case "user":
		r.ownFields(message, messageFields)
		r.speech(eventRequest, content, at, func(block *jsonx.Object, at place) bool {
			if block.Name("type") != "tool_result" {
				return r.toolChange(block)
			}
			r.ownFields(block, partFields)
			r.result(block.Name("tool_use_id"), block.Flag("is_error"), block.Get("content"), at.then("content"))
			return true
		})
	case "assistant":
		r.byModel = true
		for i, raw := range r.elements(content) {
			r.modelBlock(raw, at.then(i))
		}
		r.echoedFields(message)
	default:
		r.fail(fmt.Errorf("the role %s is not known", jsonx.Quote(role)))
	}
}

func (r *itemReader) modelBlock(raw value, at place) {
	block := r.open(raw)
	switch kind := block.Name("type"); {
	case kind == "tool_use":
		r.called(r.readCall(raw))
	case slices.Contains([]string{"text", "thinking", "redacted_thinking"}, kind), r.toolChange(block):
	default:
		for _, change := range block.Items("tool_changes") { // a compaction keeps those of the turns that it replaces
			r.toolChange(r.open(change))
		}
		r.document(raw, at) // a summary of earlier turns too: the model wrote it, not the user
	}
}

func (anthropic) plant(request *jsonx.Object, line string) {
	request.Set("system", withLine(request.Get("system"), line))
}

// blockTally counts an answer's calls, to tell whether its turn still ends in one.
type blockTally struct{ allowed, refused int }

func (t *blockTally) fixStop(holder *jsonx.Object) {
	if t.refused > 0 && t.allowed == 0 && holder.Name("stop_reason") == "tool_use" {
		holder.Set("stop_reason", encode("end_turn"))
	}
}

func (t *blockTally) count(explanation string) string {
	if explanation == "" {
		t.allowed++
	} else {
		t.refused++
	}
	return explanation
}

func textBlock(text string) value { return encode(object{"type": "text", "text": text}) }

func (anthropic) filter(a *answer, message *jsonx.Object) {
	if message.Get("error") == nil {
		message.Require("content")
	}
	a.filterBlocks(message, new(blockTally))
}

func (a *answer) filterBlocks(message *jsonx.Object, tally *blockTally) (count int) {
	blocks := message.Items("content")
	for i, raw := range blocks {
		block, key, explanation := a.open(raw), fmt.Sprint("whole ", i), ""
		switch kind := block.Name("type"); {
		case kind == "text":
			if a.settleMember(key, block, "text") {
				blocks[i] = block.Bytes()
			}
		case kind == "thinking":
			a.settle(key, block.Text("thinking"))
			a.requireThinking(key)
		case kind == "tool_use":
			explanation = tally.count(a.decide(a.readCall(raw)))
		case ranByAnthropic(kind):
			a.providerRan(raw)
		case !inertBlocks[kind]:
			explanation = tally.count(a.decideUnknown(kind))
		}
		if explanation != "" {
			blocks[i] = textBlock(explanation)
		}
	}
	if a.changed {
		tally.fixStop(message.Set("content", list(blocks...)))
	}
	return len(blocks)
}

// requireThinking gives the answer up if its thinking leaks. Thinking is signed, so an edited
// copy would make the provider refuse every later turn.
func (a *answer) requireThinking(key string) {
	if t := a.texts[key]; t != nil && t.blocked {
		a.fail(blocked(firstRule(new(t.writer.Decision())), "the model's thinking holds something that may not be shown, so the answer was withheld"))
	}
}
