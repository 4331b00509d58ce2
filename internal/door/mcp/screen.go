package mcp

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/vouchgate/vouchgate"
	"github.com/vouchgate/vouchgate/decision"
)

// maxWarnedAfter is the longest result whose warning follows it. That leaves the
// first block to programs that read only it, but hosts cut long results short.
const maxWarnedAfter = 16 << 10

// apply does to a message what its screening says.
func (r *Relay) apply(a *arrival, s vouchgate.Screening) Verdict {
	if s.Withhold {
		return a.withhold(s.Notice, s.Decision)
	}
	raw := a.raw
	if s.Notice != "" {
		raw = a.warn(s.Notice, s.Decision)
	}
	if s.Mask != nil {
		raw = r.mask(a, raw, s.Mask)
	}
	return Verdict{Forward: raw}
}

func (a *arrival) withhold(notice string, d decision.Decision) Verdict {
	failure := dict{"code": codeInternal, "message": notice, "data": dict{decisionKey: d.ID}}
	switch {
	case a.id == nil:
		return Verdict{}
	case a.method != "":
		return Verdict{Reply: response(a.id, "error", failure)}
	case a.open.method == methodCall || a.open.method == "tasks/result":
		return Verdict{Forward: response(a.id, "result", dict{
			"resultType": "complete", "isError": true, "content": []dict{textBlock(notice)}, "_meta": dict{decisionKey: d.ID},
		})}
	}
	return Verdict{Forward: response(a.id, "error", failure)}
}

func textBlock(text string) dict { return dict{"type": "text", "text": text} }

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) // holds only strings and booleans
	return encoded
}

// warn returns the message with a warning where a model will see it, or nil.
func (a *arrival) warn(warning string, d decision.Decision) []byte {
	var warned []byte
	switch method := a.open.method; {
	case a.failure != nil:
		warned = a.prefix(warning, func(t token) bool { return slices.Equal(t.path, []string{"error", "message"}) })
	case a.route.answersCall:
		warned = addBlock(a.raw, "content", textBlock(warning))
	case method == methodRead:
		warned = addBlock(a.raw, "contents", dict{"uri": "vouchgate:warning", "mimeType": "text/plain", "text": warning})
	case method == methodPrompt:
		warned = addBlock(a.raw, "messages", dict{"role": "user", "content": textBlock(warning)})
	}
	if warned != nil || len(d.Detections) == 0 {
		return warned
	}
	// Elsewhere it goes into the string that earned it.
	again := &reading{route: a.route, echo: a.echo}
	return a.prefix(warning, func(t token) bool {
		again.take(t)
		if len(again.all.String()) <= d.Detections[0].Evidence.Start {
			return false
		}
		p := a.route.classify(t)
		return p.use != unread && p.use != structured && p.key() != "blob" && (p.key() != "data" || hasAny(p.value, " "))
	})
}

// prefix puts a warning at the start of the first string that is wanted.
func (a *arrival) prefix(warning string, wanted func(token) bool) (warned []byte) {
	walk(a.raw, func(t token) {
		if warned == nil && wanted(t) && !t.isKey && t.value.Kind() == '"' {
			lead := encode(warning + "\n")
			warned = slices.Concat(a.raw[:t.start()], lead[:len(lead)-1], a.raw[t.start()+1:])
		}
	})
	return warned
}

// addBlock adds an element to a list in a result, and returns nil if there is no
// result to add it to. Beside structured content, a missing list is made.
func addBlock(raw []byte, list string, block dict) []byte {
	var target, data token
	walk(raw, func(t token) {
		switch name, depth := t.member(); {
		case t.isKey || !t.whole || len(t.path) != depth+1:
		case name == list && t.value.Kind() == '[':
			target = t // the last of several, as most parsers take
		case name == "structuredContent":
			data = t
		}
	})
	element := encode(block)
	switch {
	case target.value == nil && data.value == nil:
		return nil
	case target.value == nil:
		return slices.Concat(raw[:data.end], []byte(`,"`+list+`":[`), element, []byte("]"), raw[data.end:])
	case len(bytes.TrimSpace(target.value[1:])) == 1:
		return slices.Concat(raw[:target.end-1], element, raw[target.end-1:])
	case len(target.value) > maxWarnedAfter:
		return slices.Concat(raw[:target.start()+1], element, []byte(","), raw[target.start()+1:])
	}
	return slices.Concat(raw[:target.end-1], []byte(","), element, raw[target.end-1:])
}
