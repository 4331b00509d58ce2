package proxy

import (
	"fmt"
	"strings"

	"github.com/vouchgate/vouchgate/internal/transcript"
	"github.com/vouchgate/vouchgate/internal/wire/jsonx"
)

// This file and anthropic_stream.go are for Anthropic's Messages.

func ranByAnthropic(kind string) bool {
	return lists().RanByAnthropic.Has(kind) || strings.HasSuffix(kind, "_tool_result")
}

func plantInSystem(request *jsonx.Object, line string) {
	request.Set("system", withLine(request.Get("system"), line))
}

// fixStop keeps a turn from ending in a call that is gone.
func (a *answer) fixStop(holder *jsonx.Object) {
	if a.partsRefused && !a.callsPassed && holder.Name("stop_reason") == "tool_use" {
		holder.Set("stop_reason", jsonx.Compose("end_turn"))
	}
}

func (a *answer) filterMessage(message *jsonx.Object) {
	blocks := message.Items("content")
	for i, raw := range blocks {
		block, key, explanation := a.Watch(jsonx.ParseShallow(raw)), fmt.Sprint("whole ", i), ""
		switch kind := block.Name("type"); kind {
		case "text":
			if a.settleMember(key, block, "text") {
				blocks[i] = block.Bytes()
			}
		case "thinking":
			a.settle(key, block.Text("thinking"))
			a.requireThinking(key)
		case "tool_use":
			explanation = a.decide(transcript.ReadCall(&a.Nest, raw))
		default:
			explanation = a.checkOtherBlock(kind, raw)
		}
		if explanation != "" {
			blocks[i] = textBlock(explanation)
		}
	}
	if a.changed {
		a.fixStop(message.Set("content", jsonx.ListOf(blocks...)))
	}
}

// checkOtherBlock returns what stands in the place of a block that is no text and no call, or "".
func (a *answer) checkOtherBlock(kind string, raw value) (explanation string) {
	if ranByAnthropic(kind) {
		a.providerRan(raw)
	} else if !lists().InertBlocks.Has(kind) {
		return a.decideUnknown(kind)
	}
	return ""
}

// requireThinking gives the answer up if its thinking leaks. Thinking is signed, so an edited
// copy would make the provider refuse every later turn.
func (a *answer) requireThinking(key string) {
	if t := a.texts[key]; t != nil && t.blocked {
		a.Fail(blocked(firstRule(new(t.writer.Decision())), "the model's thinking holds something that may not be shown, so the answer was withheld"))
	}
}
