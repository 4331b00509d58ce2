//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	chat       = "/v1/chat/completions"
	greeting   = `{"role":"user","content":"Hello"}`
	chatting   = `{"model":"m","messages":[` + greeting + `]}`
	streaming  = `{"model":"m","stream":true,"messages":[` + greeting + `]}`
	completion = `{"choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"… Farewell"}}]}`
	answered   = "status 200 & Farewell"
)

func (r *run) proxy(answer string) *site {
	return r.listen("proxy", "--upstream", r.answering(0, answer))
}

// warned returns what a client gets from a model that repeats a rule which it is warned of.
func (r *run) warned(request string) string {
	return r.listen("proxy", "--upstream", r.mock(func(w http.ResponseWriter, request *http.Request) {
		said := "Nothing"
		if body, _ := io.ReadAll(request.Body); bytes.Contains(body, []byte("(rule "+found)) { // the proxy may hang up
			said = found
		}
		fmt.Fprint(w, strings.Replace(completion, "…", said, 1))
	})).post(chat, request)
}

// streamed returns what a client gets of a stream that ends in a last word.
func (r *run) streamed(events io.Reader) string {
	const end = `data: {"choices":[{"index":0,"delta":{"content":"Farewell"},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
	return r.listen("proxy", "--upstream", r.mock(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.Copy(w, join(events, end)) // the proxy may hang up
	})).post(chat, streaming)
}

func toolResult(content string) string {
	return `{"model":"m","messages":[` + greeting + `,{"role":"tool","tool_call_id":"1","content":` + content + `}]}`
}

var proxyTrials = []trial{
	{row: "proxy: A request", pace: big, source: "internal/door/proxy.maxBody", below: "status 200 & " + found, above: "status 413 & 64 MiB",
		try: func(r *run, n int) string {
			return r.warned(filled(n, toolResult(`"…. `+attack+`"`)))
		}},
	{row: "proxy: A request", shape: "all strings", pace: big, below: "status 413 & 2097152 keys", above: "status 413 & 64 MiB",
		try: func(r *run, n int) string {
			return r.proxy(completion).post(chat, packed(n, toolResult(`{"rows":[…"`+attack+`"]}`), `"a",`))
		}},
	{row: "proxy: A request", shape: "all numbers", pace: big, below: "status 413 & 2097152 keys", above: "status 413 & 64 MiB",
		try: func(r *run, n int) string {
			return r.proxy(completion).post(chat, numbers(n, `{"model":"m","messages":[…0]}`))
		}},
	{row: "proxy: Keys, values and brackets in a request or plain answer", pace: big, source: "internal/door/proxy.maxTokens", margin: 1, below: answered, above: "status 413 & 2097152 keys",
		try: func(r *run, n int) string {
			return r.proxy(completion).post(chat, `{"model":"m","messages":[`+greeting+`],"metadata":{"rows":[`+list(n, `"a№"`, ",")+`]}}`)
		}},
	{row: "proxy: A plain answer, or one event", pace: big, source: "internal/door/proxy.maxBody", below: answered, above: "status 502 & 64 MiB",
		try: func(r *run, n int) string { return r.proxy(filled(n, completion)).post(chat, chatting) }},
	{row: "proxy: A plain answer, or one event", shape: "an event", pace: big, below: answered, above: `"error" & !Farewell`,
		try: func(r *run, n int) string {
			return r.streamed(join("data: ", filled(n, `{"choices":[],"note":"…"}`), "\n\n"))
		}},
	{row: "proxy: A stream", pace: big, source: "internal/door/proxy.maxStream", margin: 1, below: answered, above: `"error" & 512 MiB & !Farewell`,
		try: func(r *run, n int) string {
			const size = 64 << 10
			return r.streamed(times(n/size, filled(size, `data: {"choices":[],"note":"…"}`+"\n\n")))
		}},
	{row: "proxy: Messages", pace: big, source: "internal/transcript.MaxMessages", below: answered, above: "status 400 & 100000 messages",
		try: func(r *run, n int) string {
			return r.proxy(completion).post(chat, `{"model":"m","messages":[`+list(n, `{"role":"user","content":"Note №"}`, ",")+`]}`)
		}},
	{row: "proxy: Parts, strings and calls in a request's messages", test: "internal/door/proxy.TestLimitsOnBothSides",
		source: "internal/transcript.MaxPieces"},
	{row: "proxy: Tools in a request", test: "internal/door/proxy.TestLimitsOnBothSides",
		source: "internal/door/proxy.maxTools"},
	{row: "proxy: Fields, or strings in one field, of an answer or event", test: "internal/door/proxy.TestLimitsOnBothSides",
		source: "internal/transcript.MaxPieces"},
	{row: "proxy: Different strings in an answer", test: "internal/door/proxy.TestAnAnswerOfTooManyDifferentStringsIsRefused",
		source: "internal/transcript.MaxPieces internal/door/proxy.bytesPerScan"},
	{row: "proxy: Different fields in a stream", test: "internal/door/proxy.TestLimitsOnBothSides",
		source: "internal/door/proxy.maxParts"},
	{row: "proxy: Ledger for a request's findings", test: "internal/door/proxy.TestNoFindingIsLeftOutOfTheLedger",
		source: "internal/door/proxy.ledgerRatio internal/door/proxy.requestSlack"},
	{row: "proxy: Ledger for an answer's findings and calls", test: "internal/door/proxy.TestCostIsLinearWhateverTheShape",
		source: "internal/door/proxy.ledgerRatio internal/door/proxy.answerSlack"},
	{row: "proxy: What a stream grows to", test: "internal/door/proxy.TestAShortEventCannotRepeatALongTextWithoutEnd",
		source: "internal/door/proxy.mostGrowth internal/door/proxy.growthSlack"},
	{row: "proxy: Depth of a message's content", below: "status 200 & " + found, above: "status 400 & 16 deep",
		try: func(r *run, n int) string {
			return r.warned(toolResult(nested(n-1, `{"a":`, `"`+attack+`"`, "}")))
		}},
	{row: "proxy: Parts of an answer", below: answered, above: "status 502 & 10000 parts",
		try: func(r *run, n int) string {
			choice := `{"index":№,"finish_reason":"stop","message":{"role":"assistant","content":"Farewell"}}`
			return r.proxy(fmt.Sprintf(`{"choices":[%s]}`, list(n, choice, ","))).post(chat, chatting)
		}},
	{row: "proxy: Values in the streamed arguments of Gemini's calls, and their depth", test: "internal/door/proxy.TestStreamedArgumentsAreJoined",
		source: "internal/door/proxy.maxStreamedValues internal/door/proxy.maxStreamedDepth"},
	{row: "proxy: A script of Codex's, and its nodes", test: "internal/wire/codemode.TestAScriptWhoseCallsCannotBeKnownIsRefused",
		source: "internal/wire/codemode.maxBytes internal/wire/codemode.maxNodes"},
	{row: "proxy: What a script's loops and constants stand for", test: "internal/wire/codemode.TestAScriptWhoseCallsCannotBeKnownIsRefused",
		source: "internal/wire/codemode.mostGrowth internal/wire/codemode.growthSlack"},
	{row: "proxy: The window of a request in zstd", test: "internal/door/proxy.TestACompressedRequestIsChecked", source: "internal/door/proxy.maxWindow"},
	{row: "proxy: Requests under way", pace: big, source: "internal/door/proxy.maxRequests", below: answered, above: "status 503 & 1024 requests",
		try: func(r *run, n int) string { return r.crowded(n, chat, chatting, completion, "proxy", "--upstream") }},
	{row: "proxy: Large bodies under way", source: "internal/door/httpguard.roomForBodies", test: "internal/door/httpguard.TestRoomIsTakenAndGivenBack"},
	{row: "proxy: Time for headers", pace: waiting, source: "internal/cli.headerTimeout", margin: 25, below: answered, above: "closed",
		try: func(r *run, n int) string { return r.proxy(completion).lateHeaders(chat, chatting, n) }},
	{row: "proxy: Time for a body", pace: waiting, source: "internal/door/proxy.bodyTimeout", margin: 10, below: answered, above: "status 400 & did not arrive",
		try: func(r *run, n int) string { return r.proxy(completion).lateBody(chat, chatting, n) }},
	{row: "proxy: Caches of messages and conversations, by estimate", test: "internal/state/lru.TestEntriesStayUpToTheLimit",
		source: "internal/door/proxy.itemMemory internal/door/proxy.conversationMemory"},
	{row: "proxy: Caches of tool lists and of the policies drafted from them, by estimate", test: "internal/state/lru.TestEntriesStayUpToTheLimit",
		source: "internal/door/proxy.toolListMemory internal/engine.maxDraftedBytes"},
	{row: "proxy: A request with its stored history", test: "internal/door/proxy.TestStoredHistoryHasLimits", source: "internal/door/proxy.maxBody"},
	{row: "proxy: Stored conversations that a request refers to", test: "internal/door/proxy.TestStoredHistoryHasLimits",
		source: "internal/door/proxy.maxReferredLogs"},
	{row: "proxy: Stored conversations of one API key", test: "internal/state/histories.TestAFullStoreLeavesAChainInMemory",
		source: "internal/state/histories.MaxLogs"},
	{row: "proxy: The log of a stored conversation", test: "internal/state/histories.TestALogThatIsFullTakesNoMore",
		source: "internal/state/histories.maxLogBytes"},
	{row: "proxy: Stored history in memory, and its index, by estimate", test: "internal/state/lru.TestEntriesStayUpToTheLimit",
		source: "internal/state/histories.logMemory internal/state/histories.placeMemory"},
	{row: "proxy: Memory of passed conversations, calls and texts, by estimate", test: "internal/state/lru.TestEntriesStayUpToTheLimit",
		source: "internal/door/proxy.pastMemory internal/door/proxy.markMemory internal/door/proxy.textMemory"},
	{row: "proxy: Dropped turns, or a parent's, that a request is judged with, by estimate", test: "internal/door/proxy.TestTooManyDroppedTurnsCountAsOutsideText",
		source: "internal/door/proxy.maxRestored"},
	{row: "proxy: Words of a request that are searched for a model's prompt", test: "internal/door/proxy.TestAPromptIsFoundUpToTheLimit",
		source: "internal/door/proxy.maxSearched"},
	{row: "proxy: Recent prompts that start alike", test: "internal/door/proxy.TestManyAlikePromptsOnlyTighten", source: "internal/door/proxy.mostAlike"},
}
