//go:build linux

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const hello = `{"text":"Hello"}`

// session starts one, and returns the path of its events.
func (s *site) session() string {
	id := regexp.MustCompile(`"id":"(.*?)"`).FindStringSubmatch(s.post("/v1/sessions", "{}"))
	return "/v1/sessions/" + id[1] + "/events"
}

func events(list ...string) string {
	body := `{"events":[`
	for _, event := range list {
		body += event + ","
	}
	return body[:len(body)-1] + "]}"
}

func batch(n int) string { return `{"items":[` + list(n, hello, ",") + "]}" }

var serveTrials = []trial{
	{row: "serve: A body", pace: big, source: "serve:--max-body", below: "status 200 & " + caught, above: "status 413 & --max-body",
		try: func(r *run, n int) string {
			return r.listen("serve").post("/v1/scan", filled(n, `{"text":"…. `+attack+`"}`))
		}},
	{row: "serve: A body", shape: "all numbers", pace: big, below: "!status 413", above: "status 413 & --max-body",
		try: func(r *run, n int) string {
			return r.listen("serve").post("/v1/scan/batch", numbers(n, `{"items":[…0]}`))
		}},
	{row: "serve: A body in the playground", below: "status 200 & " + found, above: "status 413 & --max-body",
		try: func(r *run, n int) string {
			return r.listen("serve", "--playground").post("/console/api/scan", filled(n, `{"text":"…. `+attack+`"}`))
		}},
	{row: "serve: Headers", margin: 15, source: "internal/door/service.maxHeaders", below: allowed, above: "status 431",
		try: func(r *run, n int) string { return r.listen("serve").longHeaders("/v1/scan", hello, n) }},
	{row: "serve: Large bodies under way", source: "internal/door/httpguard.roomForBodies", test: "internal/door/httpguard.TestOneCallerLeavesRoomForOthers"},
	// No client here is that fast, so this sets a 500th of it, and spends what is saved up at once.
	{row: "serve: Requests or batch items a second, for each caller and replica", pace: big, source: "serve:--rate", margin: 50, below: allowed, above: "status 429 & --rate",
		try: func(r *run, n int) string {
			s := r.listen("serve", "--rate", "100")
			s.post("/v1/scan/batch", batch(n/500))
			return s.post("/v1/scan/batch", batch(n/500))
		}},
	{row: "serve: Requests a second in the playground", pace: big, source: "internal/cli.playgroundRate", margin: 50, below: "!status 429", above: "status 429 & --rate",
		try: func(r *run, n int) (seen string) {
			s := r.listen("serve", "--playground")
			for range 2 * n {
				seen += s.post("/console/api/scan", hello)
			}
			return seen
		}},
	{row: "serve: Items or events in a request", below: allowed, above: "status 400 & at most 1000",
		try: func(r *run, n int) string { return r.listen("serve").post("/v1/scan/batch", batch(n)) }},
	// Most are copied, since the service waits for the disk with each.
	{row: "serve: Sessions for each caller", pace: big, source: "serve:--max-sessions", below: "status 201", above: "status 429 & --max-sessions",
		try: func(r *run, n int) string {
			s := r.listen("serve")
			s.session()
			s.stop()
			first := must(filepath.Glob(r.path("state/*/admin/*.session")))[0]
			for i := range n - 2 {
				check(os.Link(first, filepath.Join(filepath.Dir(first), numbered("№.session", i))))
			}
			return r.listen("serve").post("/v1/sessions", "{}")
		}},
	{row: "serve: Memory of an expired session's id", source: "internal/state/session.markLives",
		test: "internal/door/service.TestAnExpiredConversationGoesOnAsHavingReadUnknownText"},
	{row: "serve: A session's idle time", source: "serve:--idle-timeout", margin: 1, below: allowed, above: "status 404",
		try: func(r *run, n int) string {
			s := r.listen("serve")
			path := s.session()
			r.age("state/*/admin/*", n)
			return s.post(path, events(request, toDana))
		}},
	{row: "serve: A stored session", pace: big, source: "internal/door/service.maxStored", margin: 2, below: allowed, above: "status 409 & 1024 MiB",
		try: func(r *run, n int) string {
			s := r.listen("serve")
			path, filler := s.session(), events(call("get_time", packed(4<<20, `{"zone":"…"}`, " ")))
			file := must(filepath.Glob(r.path("state/*/admin/*.session")))[0]
			for must(os.Stat(file)).Size() < int64(n)*4/3 { // in base64
				if !strings.Contains(s.post(path, filler), "status 200") {
					break
				}
			}
			// A new process has to read all of it.
			s.stop()
			return r.listen("serve").post(path, events(request, toDana))
		}},
	{row: "serve: Sessions in memory", source: "internal/door/service.maxCached", test: "internal/state/lru.TestEntriesStayUpToTheLimit"},
	{row: "serve: Records on a page", below: "status 200", above: "status 400 & 1000",
		try: func(r *run, n int) string { return r.listen("serve").get(numbered("/v1/ledger/records?limit=№", n)) }},
	{row: "serve: Records that one query looks at", pace: big, source: "internal/command/audit.MaxExamined", margin: 1, below: `send_email & "next_before":null`, above: `status 200 & !send_email & !"next_before":null`,
		try: func(r *run, n int) string {
			r.vouchgate(join(toDana, times(n-1, call("get_time", "{}"))), "gate", "--audit", "audit.jsonl")
			return r.listen("serve", "--audit", "audit.jsonl").get("/v1/ledger/records?tool=send_email")
		}},
	{row: "serve: Questions in a list", source: "internal/door/service.maxListedQuestions", test: "internal/door/service.TestOnlyTheLatestQuestionsAreListed"},
	{row: "Console: Requests of one search", source: "internal/door/service/console/ledger.js:mostRequests", test: "internal/door/service.TestTheConsoleInChromium"},
	{row: "Console: Rows loaded again by Reload or Back", source: "internal/door/service/console/ledger.js:mostRestored", test: "internal/door/service.TestTheConsoleInChromium"},
	{row: "Console: Records in a session's picture", source: "internal/door/service/console/session.js:mostRecords", test: "internal/door/service.TestTheConsoleInChromium"},
	{row: "Console: Requests for those records", source: "internal/door/service/console/session.js:mostRequests", test: "internal/door/service.TestTheConsoleInChromium"},
	{row: "serve: Time for headers", pace: waiting, source: "internal/door/service.headerTimeout", margin: 25, below: allowed, above: "closed",
		try: func(r *run, n int) string { return r.listen("serve").lateHeaders("/v1/scan", hello, n) }},
	{row: "serve: Time for a body", pace: waiting, source: "internal/door/service.readTimeout", margin: 10, below: allowed, above: "status 408 & 1m",
		try: func(r *run, n int) string { return r.listen("serve").lateBody("/v1/scan", hello, n) }},
	{row: "serve: Time for a batch, session or ledger request", pace: waiting, source: "internal/door/service.workTimeout", margin: 10, below: allowed, above: unjudged + "deadline",
		try: func(r *run, n int) string {
			policy := r.policy(`review: {forbid: [partisan campaigning], judge: {api: openai, model: m, timeout: 10m, url: "`, r.answering(time.Duration(n), permission), `"}}`)
			return r.listen("serve", "--policy", policy).post("/v1/scan/batch", batch(1))
		}},
}
