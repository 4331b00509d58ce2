package proxy_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vouchgate/vouchgate/decision"
	"github.com/vouchgate/vouchgate/internal/testkit/scripted"
)

// many joins n copies of a unit, each with its number in the place of "№".
func many(n int, unit, separator string) string {
	units := make([]string, n)
	for i := range units {
		units[i] = strings.ReplaceAll(unit, "№", strconv.Itoa(i))
	}
	return strings.Join(units, separator)
}

// shape is a request or an answer that grows: a unit stands many times in the hole of a frame.
// A unit has a hole of its own, for a text.
type shape struct {
	api         scripted.API
	frame, unit string
}

const (
	inMessages = `{"messages":[§]}`
	inResult   = `{"messages":[{"role":"tool","tool_call_id":"c","content":§}]}`
	inChoice   = `{"choices":[{"message":§}]}`
	inEvents   = "data: §\n\n"
)

func within(frame, inner string) string { return strings.Replace(frame, hole, inner, 1) }

var requestShapes = []shape{
	{scripted.Chat, inMessages, `{"role":"user","content":"§"}`},
	{scripted.Chat, inMessages, `{"role":"tool","tool_call_id":"№","content":"§"}`},
	{scripted.Chat, within(inMessages, `{"role":"user","content":[§]}`), `{"type":"text","text":"§"}`},
	{scripted.Chat, within(inMessages, `{"role":"assistant","tool_calls":[§]}`), `{"id":"№","function":{"name":"f","arguments":"{\"a\":\"§\"}"}}`},
	{scripted.Chat, within(inMessages, `{"role":"assistant",§}`), `"k№":"§"`},
	{scripted.Chat, within(inResult, `[§]`), `"§"`},
	{scripted.Chat, within(inResult, `{"type":"rows",§}`), `"k№":"§"`},
	{scripted.Chat, within(inResult, `{"LONG":[§]}`), `"§"`},
	{scripted.Chat, within(inResult, strings.Repeat(`[{"a":`, 6)+`[§]`+strings.Repeat(`}]`, 6)), `"§"`},
	{scripted.Chat, `{"messages":[],"options":{"LONG stop":[§]}}`, `№`},
	{scripted.Messages, `{"messages":[],"tools":[§]}`, `{"name":"t№","description":"§"}`},
	{scripted.Messages, within(inMessages, `{"role":"user","content":[§]}`), `{"type":"tool_result","tool_use_id":"№","content":"§"}`},
	{scripted.Responses, `{"input":[§]}`, `{"type":"additional_tools","tools":[{"type":"function","name":"t№","description":"§"}]}`},
	{scripted.Responses, `{"input":[§]}`, `{"type":"function_call","call_id":"№","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"№","output":"§"}`},
}

var answerShapes = []shape{
	{scripted.Chat, `{"choices":[§]}`, `{"message":{"content":"§"}}`},
	{scripted.Chat, within(inChoice, `{"tool_calls":[§]}`), `{"id":"№","function":{"name":"f","arguments":"{}"}}`},
	{scripted.Chat, within(inChoice, `{"LONG":[§]}`), `"§"`},
	{scripted.Chat, within(inChoice, `{§}`), `"Key №":"§"`},
	{scripted.Chat, within(inChoice, strings.Repeat(`{"input":[`, 300)+`§`+strings.Repeat(`]}`, 300)), `{"text":"§"}`},
	{scripted.Chat, inEvents, chunk(`{"aside":"§"}`)},
	{scripted.Chat, inEvents, chunk(`{"aside":"§","k№":"A1"}`)},
	{scripted.Chat, inEvents, chunk(`{"reasoning":"§","content":"a "}`)},
	{scripted.Chat, within(inEvents, `{"extra":"LONG","choices":[§]}`), `{"index":№,"delta":{"content":"§"},"finish_reason":"stop"}`},
	{scripted.Messages, `{"content":[§]}`, `{"type":"new№"}`},
	{scripted.Messages, `{"content":[§]}`, `{"type":"web_search_tool_result","content":"§"}`},
	{scripted.Responses, `{"output":[{"type":"message","content":[§]}]}`, `{"text":"§"}`},
}

// grown fills a shape with n units. The seed picks their texts, from a few of these.
func (s shape) grown(seed uint64, n int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	texts := []string{"a", "Note №", "x№-Y", "好", "dana№@example.com", attack + " №", "It is " + cloudKey + " №"}
	texts = texts[:1+random.IntN(len(texts))]
	var units []string
	for i := range n {
		unit := strings.ReplaceAll(s.unit, hole, texts[random.IntN(len(texts))])
		units = append(units, strings.ReplaceAll(unit, "№", strconv.Itoa(i)))
	}
	separator := map[bool]string{true: "\n\ndata: ", false: ","}[s.frame == inEvents]
	return within(strings.Replace(s.frame, "LONG", strings.Repeat("long ", n), 1), strings.Join(units, separator))
}

func (r reply) ledgerBytes() (size int) {
	for _, d := range r.records {
		size += len(must(d.MarshalJSON()))
	}
	for _, o := range r.outcomes {
		size += len(must(o.MarshalJSON()))
	}
	return size
}

func allocatedBy(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestCostIsLinearWhateverTheShape(t *testing.T) {
	const few, growth, mostLedger = 500, 8, 6
	r := newRig(t, "")
	r.ask(afterTheInbox(conversation(scripted.Chat, false)), calling(mailDana)) // loads the rules
	for i, s := range slices.Concat(requestShapes, answerShapes) {
		isRequest := i < len(requestShapes)
		for round := range uint64(2) {
			seed := round<<32 + uint64(i)
			var perByte []int
			for _, n := range []int{few, few * growth} {
				input := s.grown(seed, n)
				request, answer, slack := input, `{"error":{}}`, 256<<10
				if !isRequest {
					request, answer, slack = requestWith(s.api, "", ""), input, 640<<10
				}
				r.restart()
				r.serveRaw(answer)
				var got reply
				perByte = append(perByte, allocatedBy(func() { got = r.do("POST", string(s.api), request) })/len(input))
				if strings.Contains(got.body, "not understood: ") || got.ledgerBytes() > slack+mostLedger*len(input) {
					t.Errorf("%s, seed %d: %d bytes wrote %d of ledger: %.200s", s.unit, seed, len(input), got.ledgerBytes(), got.body)
				}
			}
			t.Log(i, perByte)
			if perByte[1] > 2*perByte[0] {
				t.Errorf("%s in %.80s, seed %d: allocated for each byte: %d", s.unit, s.frame, seed, perByte)
			}
		}
	}
}

func TestMillionsOfTinyStringsAreRefusedCheaply(t *testing.T) {
	r := newRig(t, "")
	for _, rows := range []string{`[` + strings.Repeat(`"a",`, 2_000_000) + `"a"]`, `[` + many(20, `[`+strings.Repeat(`"a",`, 100_000)+`"a"]`, ",") + `]`} {
		var got reply
		allocated := allocatedBy(func() { got = r.do("POST", string(scripted.Chat), within(inResult, rows)) })
		if got.sent != "" || !strings.Contains(got.body, "send less") || len(got.records) != 1 || allocated > 300<<20 {
			t.Errorf("%d MB allocated, %d records: %s", allocated>>20, len(got.records), got.body)
		}
	}
}

func TestNoFindingIsLeftOutOfTheLedger(t *testing.T) {
	r := newRig(t, "")
	hostile := `{"role":"user","content":"` + attack + ` №"}`
	got := r.do("POST", string(scripted.Chat), requestWith(scripted.Chat, "", many(20, hostile, ",")+","+many(2000, `{"role":"user","content":"Note №"}`, ",")))
	allowed := len(slices.DeleteFunc(slices.Clone(got.records), func(d decision.Decision) bool { return d.Action != decision.Allow }))
	if got.status != http.StatusOK || len(got.records)-allowed != 20 || allowed < 64 || allowed > 200 {
		t.Errorf("status %d, %d records, %d allowed", got.status, len(got.records), allowed)
	}
	got = r.do("POST", string(scripted.Chat), requestWith(scripted.Chat, "", many(2000, hostile, ",")))
	if got.sent != "" || got.status != http.StatusRequestEntityTooLarge || got.records[len(got.records)-1].Detections[0].Rule != "limit.size" {
		t.Errorf("status %d: %s", got.status, got.body)
	}
}

func TestLimitsOnBothSides(t *testing.T) {
	r := newRig(t, "")
	for _, c := range []struct {
		limit   int
		refusal string
		try     func(n int) reply
	}{
		{1 << 17, "parts, strings and calls", func(n int) reply {
			return r.do("POST", string(scripted.Chat), within(inResult, `[`+many(n-1, `0`, ",")+`]`))
		}},
		{10_000, "tools", func(n int) reply {
			return r.do("POST", string(scripted.Messages), `{"messages":[],"tools":[`+many(n, `{"name":"t№"}`, ",")+`]}`)
		}},
		{10_000, "different fields", func(n int) reply {
			return r.answering(scripted.Chat, events(`{`+many(n, `"k№":"a"`, ",")+`}`))
		}},
		{1 << 17, "fields, or strings", func(n int) reply {
			return r.answering(scripted.Chat, `{"choices":[],"rows":[`+many(n, `"a"`, ",")+`]}`)
		}},
	} {
		refusal := fmt.Sprintf("over %d %s", c.limit, c.refusal)
		if below, above := c.try(c.limit), c.try(c.limit+1); strings.Contains(below.body, "Vouchgate") || !strings.Contains(above.body, refusal) {
			t.Errorf("%s: %.200s; %.200s", refusal, below.body, above.body)
		}
	}
}

func TestAShortEventCannotRepeatALongTextWithoutEnd(t *testing.T) {
	const done = `{"type":"response.output_text.done","output_index":0,"text":"§"}`
	stream := events(messageAdded, filled(done, strings.Repeat("long ", 20_000))) + many(1000, events(filled(done, "")), "")
	if got := newRig(t, "").answering(scripted.Responses, stream); len(got.body) > 8<<20 || !strings.Contains(got.body, "repeats itself") {
		t.Errorf("%d bytes became %d", len(stream), len(got.body))
	}
}

func TestAnAnswerOfTooManyDifferentStringsIsRefused(t *testing.T) {
	r := newRig(t, "")
	for n, refused := range map[int]bool{1 << 17: false, 1<<17 + 1<<15: true} {
		got := r.answering(scripted.Chat, `{"choices":[],"rows":[`+many(n, `{"Row-A№":1}`, ",")+`]}`)
		if strings.Contains(got.body, "different strings") != refused {
			t.Errorf("%d strings: %.200s", n, got.body)
		}
	}
}
