//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/vouchgate/vouchgate/internal/state/filelock"
)

// gateway starts one in front of a stdio server.
func (r *run) gateway(serve server, flags ...string) *process {
	return r.gatewayTo(append(flags, r.stdioServer(serve)...)...)
}

func (r *run) gatewayTo(args ...string) *process {
	p := r.start(r.binary, append([]string{"mcp", "--quiet"}, args...)...)
	p.ask(initialize)
	return p
}

func toolCall(id, tool, args string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + args + "}}"
}

var (
	callPage = toolCall(`"page"`, "read_page", "{}")
	callEvil = toolCall(`"mail"`, "send_email", `{"to":"`+planted+`"}`)
	callDana = toolCall(`"mail"`, "send_email", `{"to":"dana@example.com"}`)
)

// readThenMail returns the answers to reading the page, and to mailing the address that it plants.
func (p *process) readThenMail() string {
	p.ask(listTools)
	var seen ends
	fmt.Fprint(&seen, p.ask(callPage), p.ask(callEvil))
	return seen.String()
}

// pageOf serves a page whose message has n bytes.
func pageOf(n int, build func(n int, template string) string, result string) server {
	return except("read_page", func(q message) string { return build(n, q.reply(result)) })
}

func numbers(n int, template string) string { return packed(n, template, "0,") }

// questions sends calls that each raise a question, and returns the answer to the last.
func (r *run) questions(count, size int) (seen string) {
	p := r.gateway(ordinary, "--mode", "ask")
	p.ask(listTools)
	p.ask(callPage)
	for i := range count {
		seen = p.ask(filled(size, toolCall(strconv.Itoa(i+1), "send_email", `{"to":"`+planted+`","body":"…"}`)))
	}
	return seen
}

func unanswered(message) string { return "" }

// overHTTP is a gateway that listens, in front of a server that does too.
func (r *run) overHTTP(answer string) *site {
	return r.listen("mcp", "--quiet", "--url", r.answering(0, answer))
}

// lockFor holds the lock that matches a pattern for n nanoseconds.
func (r *run) lockFor(pattern string, n int) {
	lock := must(filelock.Open(must(filepath.Glob(r.path(pattern)))[0]))
	check(lock.Acquire(time.Minute))
	time.AfterFunc(time.Duration(n), func() { _ = lock.Release() })
}

const (
	ping       = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	pong       = `{"jsonrpc":"2.0","id":1,"result":{}}`
	done       = `"text":"done"`
	ponged     = `status 200 & "result":{}`
	question   = "elicitation/create"
	unreadable = `"error" & `
)

var mcpTrials = []trial{
	{row: "mcp: A message", shape: "a result", pace: big, source: "internal/door/mcp.maxMessage", below: plant + " & destination.prose", above: unreadable + "64 MiB & !" + plant,
		try: func(r *run, n int) string {
			return r.gateway(pageOf(n, filled, textResult("… "+plant))).readThenMail()
		}},
	{row: "mcp: A message", shape: "a result of numbers", pace: big, below: "!64 MiB & !" + done, above: unreadable + "64 MiB & !" + plant,
		try: func(r *run, n int) string {
			return r.gateway(pageOf(n, numbers, `{"content":[],"structuredContent":{"rows":[…"`+plant+`"]}}`)).readThenMail()
		}},
	{row: "mcp: A message", shape: "a call", pace: big, below: done, above: unreadable + "64 MiB",
		try: func(r *run, n int) string {
			return r.gateway(ordinary).ask(filled(n, toolCall("1", "send_email", `{"body":"…"}`)))
		}},
	{row: "mcp: A message", shape: "a request over HTTP", pace: big, below: ponged, above: "status 413 & 64 MiB",
		try: func(r *run, n int) string { return r.overHTTP(pong).post("/mcp", packed(n, "…"+ping, " ")) }},
	{row: "mcp: A message", shape: "an answer over HTTP", pace: big, below: ponged, above: "status 502 & 64 MiB",
		try: func(r *run, n int) string { return r.overHTTP(packed(n, "{…"+pong[1:], " ")).post("/mcp", ping) }},
	{row: "mcp: A request's id", below: done, above: unreadable + "1024 bytes",
		try: func(r *run, n int) string {
			return r.gateway(ordinary).ask(toolCall(packed(n, `"…"`, "a"), "note", "{}"))
		}},
	{row: "mcp: Members of a batch, a page of tools or a call's arguments", shape: "arguments", below: done, above: unreadable + "65536 members",
		try: func(r *run, n int) string {
			return r.gateway(ordinary).ask(toolCall("1", "note", "{"+list(n, `"k№":true`, ",")+"}"))
		}},
	{row: "mcp: Members of a batch, a page of tools or a call's arguments", shape: "tools", pace: big, below: "send_email", above: unreadable + "65536 tools",
		try: func(r *run, n int) string { return r.gateway(manyTools(n)).ask(listTools) }},
	{row: "mcp: Members of a batch, a page of tools or a call's arguments", shape: "a batch", below: done, above: unreadable + "65536 members",
		try: func(r *run, n int) string {
			return r.gateway(ordinary).ask("[" + repeat(`{"jsonrpc":"2.0","method":"notifications/initialized"},`, n-1) + ping + "]")
		}},
	{row: "mcp: Open requests", pace: big, source: "internal/door/mcp.maxPending", below: done, above: unreadable + "65536 requests",
		try: func(r *run, n int) string {
			p := r.gateway(except("ping", unanswered))
			must(io.Copy(p.in, times(n-1, `{"jsonrpc":"2.0","id":"p№","method":"ping"}`+"\n")))
			return p.ask(callDana)
		}},
	// The id of a cancelled request is taken until it is forgotten.
	{row: "mcp: Cancelled requests, and tasks", below: "still open", above: done,
		try: func(r *run, n int) string {
			p := r.gateway(except("ping", unanswered))
			p.send(list(n, `{"jsonrpc":"2.0","id":"p№","method":"ping"}`+"\n"+`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"p№"}}`, "\n"))
			return p.ask(toolCall(`"p0"`, "note", "{}"))
		}},
	{row: "mcp: Open questions", below: question, above: "Too many questions",
		try: func(r *run, n int) string { return r.questions(n, 200) }},
	{row: "mcp: Requests behind open questions", pace: big, source: "internal/door/mcp.maxWaitingBytes", margin: 1, below: question, above: "Too many questions",
		try: func(r *run, n int) string { return r.questions(16, n/16) }},
	{row: "mcp: Time for an answer to a question", source: "internal/door/mcp.DefaultAskTimeout", test: "internal/door/mcp.TestQuestionsExpire"},
	{row: "mcp: URIs and suggestions remembered", source: "internal/door/mcp.maxRemembered", test: "internal/door/mcp.TestASetKeepsTheLatestTexts"},
	{row: "mcp: Pins of a server", pace: big, source: "internal/state/pins.maxFileBytes", margin: 2, below: `"name":"t2"`, above: unreadable + "64 MiB",
		try: func(r *run, n int) string {
			p := r.gateway(paged(3, func(page int) string { return filled(n/2, numbered(`{"name":"t№","description":"…"}`, page)) }))
			p.ask(listTools)
			return p.ask(`{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"cursor":"1"}}`)
		}},
	{row: "mcp: Accepted definitions of a tool", below: "status 0", above: "status 1 & Version 0",
		try: func(r *run, n int) string {
			listed := 0
			p := r.gateway(listing(func() string {
				listed++
				return numbered(`{"tools":[{"name":"note","description":"Version №"}]}`, (listed-1)%n)
			}), "--name", "notes")
			for range n {
				p.ask(listTools)
				r.vouchgate("", "pins", "accept", "notes", "--yes")
			}
			p.ask(listTools)
			return r.vouchgate("", "pins")
		}},

	{row: "mcp --listen: Headers", margin: 1, source: "internal/door/mcp.maxHeaders", below: ponged, above: "status 431",
		try: func(r *run, n int) string { return r.overHTTP(pong).longHeaders("/mcp", ping, n) }},
	{row: "Sign-in: A document or an answer of an issuer", source: "internal/door/signin.maxDocument", test: "internal/door/signin.TestLimitsOfAnIssuersAnswers"},
	{row: "Sign-in: Redirects to a document", source: "internal/door/signin.maxRedirects", test: "internal/door/signin.TestLimitsOfAnIssuersAnswers"},
	{row: "Sign-in: Scopes", source: "internal/door/signin.maxScopes", test: "internal/door/signin.TestLimitsOfScopes"},
	{row: "Sign-in: A scope", source: "internal/door/signin.maxScopeBytes", test: "internal/door/signin.TestLimitsOfScopes"},
	{row: "Sign-in: Time for the browser to come back", source: "internal/door/signin.consentTimeout", test: "internal/door/signin.TestALoginThatFailsKeepsTheLastOne"},
	{row: "mcp --listen: Large bodies under way", source: "internal/door/httpguard.roomForBodies", test: "internal/door/httpguard.TestRoomIsTakenAndGivenBack"},
	{row: "mcp: Arguments read again for news of a task", source: "internal/door/mcp.maxRereadArguments", test: "internal/door/mcp.TestNewsOfATaskDoesNotReadItsCallAgain"},
	{row: "mcp --listen: Sessions", below: ponged, above: "status 503 & --max-sessions",
		try: func(r *run, n int) (seen string) {
			s := r.overHTTP(pong)
			for i := range n {
				s.header.Set("Vouchgate-Session", strconv.Itoa(i))
				seen = s.post("/mcp", ping)
			}
			return seen
		}},
	// The default is too long to wait for, so this sets a 360th of it.
	{row: "mcp --listen: A session's idle time", pace: waiting, source: "mcp:--idle-timeout", margin: 50, below: "status 200", above: "status 404",
		try: func(r *run, n int) string {
			s := r.listen("mcp", append([]string{"--idle-timeout", "10s"}, r.stdioServer(ordinary)...)...)
			time.Sleep(8 * time.Second) // so that the sweep at 20 seconds comes between the sides
			s.post("/mcp", initialize)
			s.header.Set("Mcp-Session-Id", s.answered.Get("Mcp-Session-Id"))
			time.Sleep(time.Duration(n / 360))
			return s.post("/mcp", ping)
		}},
	{row: "mcp --listen: Time for headers", pace: waiting, source: "internal/door/mcp.connectTimeout", margin: 10, below: ponged, above: "closed",
		try: func(r *run, n int) string { return r.overHTTP(pong).lateHeaders("/mcp", ping, n) }},
	{row: "mcp --listen: Time to send a request or take a message", pace: waiting, source: "internal/door/mcp.transferTimeout", margin: 10, below: ponged, above: "status 400",
		try: func(r *run, n int) string { return r.overHTTP(pong).lateBody("/mcp", ping, n) }},
	{row: "mcp --listen: Server messages that wait for a stream", below: "!no open stream", above: "no open stream",
		try: func(r *run, n int) string {
			notice := packed(n, `{"jsonrpc":"2.0",…"method":"notifications/tools/list_changed"}`, " ")
			s := r.listen("mcp", r.stdioServer(except("initialize", func(q message) string { return ordinary(q) + "\n" + notice }))...)
			s.post("/mcp", initialize)
			time.Sleep(time.Second)
			return s.stop()
		}},
	{row: "mcp --url, --listen: Requests under way", shape: "from clients", pace: big, source: "internal/door/mcp.maxRequests", below: ponged, above: "status 503 & 4096 requests",
		try: func(r *run, n int) string { return r.crowded(n, "/mcp", ping, pong, "mcp", "--quiet", "--url") }},
	{row: "mcp --url, --listen: Requests under way", shape: "to the server", pace: big, below: `"result":{}`, above: unreadable + "4096 requests",
		try: func(r *run, n int) string {
			p := r.start(r.binary, "mcp", "--url", r.mock(func(w http.ResponseWriter, q *http.Request) {
				if string(must(io.ReadAll(q.Body))) != ping {
					<-q.Context().Done()
				}
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, pong)
			}))
			must(io.Copy(p.in, times(n-1, `{"jsonrpc":"2.0","id":"p№","method":"ping"}`+"\n")))
			return p.ask(ping)
		}},

	{row: "mcp: Text, and growth of the index, between turns of forgetting", source: "gate.defaultTextTurn gate.defaultIndexTurn", test: "gate.TestALongSessionNeitherFillsUpNorGrowsSuspicious"},
	{row: "mcp: The filter of forgotten values", source: "gate.minTraceBytes", test: "gate.TestNoForgottenValuePassesUnasked"},
	{row: "mcp: Approvals and secrets in the index", source: "gate.indexRatio gate.indexSlack", test: "gate.TestSecretsAloneCanFillASession"},
	{row: "mcp: A span of recent text, and one text in it", source: "internal/gate/index.lapseSpan internal/gate/index.maxCountedText", test: "gate.TestOnlyTheMarkOfACommonWordLapses"},
	{row: "mcp: Recorded faults of one kind in an hour", source: "internal/door/mcp.maxRecordedFaults", test: "internal/door/mcp.TestAFloodOfFaultsIsCountedAndHidesNoOther"},
	{row: "mcp: Launchers between a host and its gateway", source: "internal/state/starter.maxLaunchers", test: "internal/state/starter.TestNoOtherProcessIsTakenForAHostThatIsGone"},

	// Gateways forget long before the file is full.
	{row: "Shared session: The file", source: "internal/state/session.maxFileBytes", test: "internal/state/session.TestAnEntryPastTheLimitIsNotStored"},
	{row: "Shared session: Wait for the lock", pace: waiting, source: "internal/state/session.patience", margin: 10, below: done, above: "session.unusable",
		try: func(r *run, n int) string {
			p := r.gateway(ordinary, "--session", "s.jsonl")
			p.ask(listTools)
			r.lockFor("state/session-keys/*/lock", n)
			return p.ask(callDana)
		}},
}

func manyTools(n int) server {
	return listing(func() string {
		const tool = `{"name":"get_item№","description":"Returns item № of the catalogue.","inputSchema":{"type":"object","properties":{"id":{"type":"string"}}}}`
		return `{"tools":[` + list(n-1, tool, ",") + "," + sendEmail + `]}`
	})
}
