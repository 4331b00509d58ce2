package modelproxy

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/door"
	"github.com/vouchgate/vouchgate/internal/jsonobject"
)

func firstRule(d *decision.Decision) string {
	if len(d.Detections) == 0 {
		return "unknown"
	}
	return d.Detections[0].Rule
}

func blocked(rule, format string, args ...any) *refusal {
	r := refuse(rule, format, args...)
	r.recorded = true
	return r
}

func (p *Proxy) screenTools(ctx context.Context, c *conversation, q *request) *refusal {
	if q.toolsKey == (digest{}) {
		return nil
	}
	size := int64(1)
	for _, tool := range q.tools {
		definition := tool.Description + "\n" + stringsIn(tool.InputSchema)
		if d := c.session.ScreenTool(ctx, tool, definition); !d.Allowed() {
			return blocked(firstRule(&d), "the definition of the tool %s looks like a prompt injection: remove the tool, or silence the rule", jsonobject.Quote(tool.Name))
		}
		size += int64(len(tool.Description) + len(tool.InputSchema) + sessionOverhead/32)
	}
	p.toolLists.Put(q.toolsKey, q.tools, size)
	return nil
}

// screen scans the items that need it. Only the newest of those that are blocked stops the
// request: earlier ones are withheld, or one blocked turn would end the conversation.
func (p *Proxy) screen(ctx context.Context, c *conversation, q *request) *refusal {
	var sources map[string]string
	for i := range q.turns {
		t := &q.turns[i]
		if t.screened {
			continue
		}
		if sources == nil {
			sources = q.sources()
		}
		var edits []edit
		for j := range t.passages {
			passage := &t.passages[j]
			text, d := screenPassage(ctx, c.session, passage, cmp.Or(sources[passage.callID], "document"))
			if rule := firstRule(&d); !d.Allowed() && strings.HasPrefix(rule, "error.") {
				return blocked(rule, "the request could not be checked: the ledger says why")
			}
			if text != passage.text {
				edits = append(edits, edit{passage.at, encode(passage.rewrite(text))})
			}
		}
		if t.forward = nil; edits != nil {
			t.forward = bytes.Clone(edited(t.raw, edits))
		}
		p.items.Put(t.key, t.item, t.size)
	}
	return q.newestBlocked()
}

func (q *request) sources() map[string]string {
	sources := map[string]string{}
	for _, t := range q.turns {
		for _, e := range t.events {
			if e.kind == eventCall && e.call.ID != "" {
				sources[e.call.ID] = "tool:" + e.call.Tool
			}
		}
	}
	return sources
}

// screenPassage returns what the model may read in a passage's place.
func screenPassage(ctx context.Context, session *vouchgate.Session, passage *passage, source string) (string, decision.Decision) {
	passage.blockedBy = ""
	if passage.kind == prompt {
		d := session.Scan(ctx, decision.StageInput, "", vouchgate.Document{Text: passage.text})
		if d.Allowed() {
			return passage.text, d
		}
		passage.blockedBy = firstRule(&d)
		return "[Vouchgate withheld this message.]", d
	}
	text, d, stops := door.Of(session).ScreenInRequest(ctx, passage.callID, vouchgate.Document{Text: passage.text, Source: source})
	if stops {
		passage.blockedBy = firstRule(&d)
	}
	return text, d
}

func (q *request) newestBlocked() *refusal {
	for i := len(q.turns) - 1; i >= 0; i-- {
		passages := q.turns[i].passages
		last := len(passages) - 1
		for last >= 0 && passages[last].kind != prompt {
			last--
		}
		for j, passage := range passages {
			switch {
			case passage.blockedBy == "":
			case j == last:
				return blocked(passage.blockedBy, "the user's message was blocked, and the model did not get it; a new message can follow it")
			case i >= q.newest && (passage.kind == document || passage.kind == result && last < 0):
				return blocked(passage.blockedBy, "a tool result or document was blocked, and the model did not get it; a new message can follow it")
			}
		}
		if last >= 0 {
			break
		}
	}
	return nil
}
